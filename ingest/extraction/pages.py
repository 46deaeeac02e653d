"""Replace a page's HTML by its text."""

import html
import re

from zlib_ng import zlib_ng

from glothouse.ingest.events import Document, is_too_large
from glothouse.ingest.extraction.guard import guarded

_TITLE = re.compile(rb"(?i)<title(?:\s[^<>]{0,500})?>([^<]{0,2000})")


class Extraction:
    """Of one slice's pages. Identical ones are extracted once."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._known: dict[tuple[str, int, int], tuple[bytes, bytes, str | None]] = {}

    def apply(self, document: Document) -> Document:
        if not document.extractor:
            return document
        page = document.payload.encode() if isinstance(document.payload, str) else bytes(document.payload)
        key = document.extractor, len(page), zlib_ng.crc32(page)
        earlier, text, failure = self._known.get(key, (None, b"", None))
        if earlier != page:
            text, failure = guarded(document.extractor).extract(page, self._seconds)
            text, failure = (b"", "extraction_failed") if is_too_large(text) else (text, failure)
            self._known[key] = page, text, failure
        return document._replace(payload=text, failure=failure, title=document.title or _title(page))


def _title(page: bytes) -> str | None:
    match = _TITLE.search(page)
    return (" ".join(html.unescape(match[1].decode(errors="replace")).split()) or None) if match else None
