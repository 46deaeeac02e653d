"""Replace the HTML in a batch by its text."""

import hashlib
import html
import re

import pyarrow as pa

from glothouse.ingest.events import is_too_large
from glothouse.ingest.extraction.guard import guarded

Known = dict[tuple[str, bytes], tuple[bytes, str | None]]

_TITLE = re.compile(rb"(?i)<title(?:\s[^<>]{0,500})?>([^<]{0,2000})")


def extract(batch: pa.RecordBatch, seconds: float, known: Known) -> pa.RecordBatch:
    """`known` holds the results so far, so that identical pages are extracted once."""
    columns = {name: batch[name].to_pylist() for name in ("payload", "title", "failure")}
    for row, extractor in enumerate(batch["extractor"].to_pylist()):
        if extractor:
            page = columns["payload"][row].encode()
            if (key := (extractor, hashlib.sha256(page).digest())) not in known:
                text, failure = guarded(extractor).extract(page, seconds)
                known[key] = (b"", "extraction_failed") if is_too_large(text) else (text, failure)
            columns["payload"][row], columns["failure"][row] = known[key]
            columns["title"][row] = columns["title"][row] or _title(page)
    for name, values in columns.items():
        batch = batch.set_column(batch.schema.get_field_index(name), name, pa.array(values, batch[name].type))
    return batch


def _title(page: bytes) -> str | None:
    match = _TITLE.search(page)
    return (" ".join(html.unescape(match[1].decode(errors="replace")).split()) or None) if match else None
