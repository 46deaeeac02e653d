"""A web archive's records as documents: HTTP responses that are pages or plain text, and WET conversions."""

import io
import re
from collections.abc import Iterator

from zlib_ng import zlib_ng

from glothouse.ingest import archive, compression
from glothouse.ingest.events import MAX_DOCUMENT_BYTES, Document, Event, Options, Problem, Skipped, too_large
from glothouse.ingest.stream import Stream

_HTML, _TEXT = ("text/html", "application/xhtml+xml"), ("text/plain", "text/markdown")
_LOOKS_LIKE_HTML = re.compile(rb"(?i)<(!doctype html|html|head|body|title)\b")
_IDENTIFIED_TYPE = re.compile(r"(?i)\nwarc-identified-payload-type:[ \t]*(\S+)")
_CHUNK_SIZE = re.compile(rb"(?:\A|\r?\n)([0-9a-fA-F]{1,8}) *(?:;[^\r\n]{0,99})?(?:\r?\n|\Z)")
_BINARY = re.compile(rb"[\0-\x08\x0e-\x1a]")


def documents(stream: Stream, dialect: archive.Dialect, options: Options) -> Iterator[Event]:
    for record in archive.records(stream, dialect):
        if isinstance(record, Problem):
            yield record
        elif (header := record.header).kind == "response":
            yield _response(record, options)
        elif header.kind != "conversion":
            yield Skipped(header.kind)
        elif record.is_whole:
            yield Document(record.offset, record.block, header.url, header.date, header.text)
        else:
            yield too_large(record.offset)


def _response(record: archive.Record, options: Options) -> Event:
    from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

    header, reader = record.header, io.BytesIO(record.block)
    if (header.url or "").lower().startswith(("dns:", "whois:")):
        return Skipped(f"response ({(header.url or '').partition(':')[0]})")
    http = StatusAndHeaders("200", [])  # HTTP/0.9 and FTP have a body only
    if record.block[:5].upper() == b"HTTP/":
        http = StatusAndHeadersParser([], verify=False).parse(reader)
    code, content_type = http.get_statuscode(), http.get_header("content-type", "")
    status = int(code) if re.fullmatch("[0-9]{3}", code) else None
    media_type = re.split("[;, ]", content_type.strip().lower())[0][:100]
    if not media_type and (identified := _IDENTIFIED_TYPE.search(header.text or "")):
        media_type = identified[1].lower()[:100]
    if media_type and media_type not in _HTML + _TEXT:
        return Skipped(f"response ({media_type})")

    body: bytes | None = reader.read()
    if body and "chunked" in http.get_header("transfer-encoding", "").lower():
        body = _without_chunk_sizes(body)
    for coding in reversed(re.findall("[a-z]+", http.get_header("content-encoding", "").lower())):
        body = body and _decoded(body, coding)
    if not media_type and not _LOOKS_LIKE_HTML.search(body or b"", 0, 2048):
        return Skipped("response (no media type)")
    page = Document(record.offset, b"", header.url, header.date, header.text, None, status, media_type or _HTML[0])
    if status is None or not 200 <= status < 300:
        return page._replace(failure="http_error")
    if not record.is_whole or len(body or b"") > MAX_DOCUMENT_BYTES:
        return too_large(record.offset)
    if body is None:
        return page._replace(failure="undecodable_body")
    return with_text(page, as_text(body, content_type), options.extractor if page.media_type in _HTML else None)


def with_text(document: Document, payload: str | bytes, extractor: str | None) -> Document:
    if not payload or payload.isspace():
        return document._replace(failure="no_text")
    return document._replace(payload=payload, extractor=extractor)


def as_text(body: bytes, content_type: str) -> str | bytes:
    """By a byte order mark, the declared charset, or a `<meta>`; a guess comes last. UTF-8 can stay as it is."""
    from resiliparse.parse.encoding import detect_encoding
    from w3lib import encoding

    declared = encoding.http_content_type_encoding(content_type) or encoding.html_body_declared_encoding(body)
    if declared == "utf-8" and not encoding.read_bom(body)[0]:
        return body
    return encoding.html_to_unicode(content_type if declared else f"text/html; charset={detect_encoding(body)}", body)[
        1
    ]


def _without_chunk_sizes(body: bytes) -> bytes:
    """Archives hold bodies that were joined already, or cut short, or whose sizes are wrong."""
    pieces, size_line = [], _CHUNK_SIZE.match(body)
    if not size_line or (size_line.end() == len(body) and int(size_line[1], 16)):
        return body
    while size_line and (size := int(size_line[1], 16)):
        start = size_line.end()
        size_line = _CHUNK_SIZE.match(body, start + size) or _CHUNK_SIZE.search(body, start)
        pieces.append(body[start : size_line.start() if size_line else len(body)])
    return b"".join(pieces)


def _decoded(body: bytes, coding: str) -> bytes | None:
    """At most a byte over the size limit. Crawlers often store a body decoded and leave the header as it was."""
    import brotli

    most = MAX_DOCUMENT_BYTES + 1
    has_magic = body.startswith((compression.GZIP_MAGIC, compression.ZSTD_MAGIC))
    if not has_magic and (coding not in ("br", "deflate") or (len(body) > 64 and _is_text(body))):
        return body if coding not in ("gzip", "zstd", "compress") or _is_text(body) else None
    try:
        if body.startswith(compression.ZSTD_MAGIC):
            return compression.unzstd(body, most)
        if coding == "br" and not has_magic:
            decoded = bytes(brotli.Decompressor().process(body, output_buffer_limit=most))
        else:
            is_bare = not has_magic and int.from_bytes(body[:2]) % 31 != 0
            decoded = bytes(zlib_ng.decompressobj(-15 if is_bare else 47).decompress(body, most))
    except (brotli.error, *compression.ERRORS):
        decoded = None
    return body if not decoded and not has_magic and _is_text(body) else decoded


def _is_text(body: bytes) -> bool:
    return not _BINARY.search(body, 0, 1024)
