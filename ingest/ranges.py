"""A pseudo-crawl: the records that rows of Common Crawl's index point to, each by a range request."""

import io
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from glothouse.ingest import archive, compression, remote, responses, rows
from glothouse.ingest.events import MAX_DOCUMENT_BYTES, Document, Event, Options, Problem, too_large
from glothouse.ingest.stream import Stream

COMMON_CRAWL = "https://data.commoncrawl.org"
# As the columnar index names them, and as the CDX server does.
_NAMES = (("warc_filename", "filename"), ("warc_record_offset", "offset"), ("warc_record_length", "length"))
_AT_ONCE = 8


def columns(row: Mapping[str, Any]) -> list[str] | None:
    """The row's file, offset and length columns, if it has all three."""
    found = [path[0] for names in _NAMES if (path := rows.find(row, names))]
    return found if len(found) == len(_NAMES) else None


def address(name: str, base: str | None) -> str:
    """A listing or an index is data: it can name a place on the web or under the base, but no other local file."""
    if name.startswith(("https://", "http://", "s3://")):
        return name
    return "/".join([(base or COMMON_CRAWL).rstrip("/"), *(part for part in name.split("/") if part not in ("", ".."))])


def documents(index: Iterable[rows.Row | Problem], options: Options) -> Iterator[Event]:
    waiting: deque[Future[list[Event]]] = deque()
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        for item in index:
            waiting.append(threads.submit(_fetch, item, options))
            if len(waiting) > 2 * _AT_ONCE:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()


def _fetch(item: rows.Row | Problem, options: Options) -> list[Event]:
    if isinstance(item, Problem):
        return [item]
    offset, row = item
    try:
        name, start, length = (row[column] for column in columns(row) or ())
        url, start, length = address(str(name), options.base_url), int(start), int(length)
    except (TypeError, ValueError):
        start = length = -1
    if start < 0 or length <= 0:
        return [Problem(offset, "bad_row", f"has a row with no sound file, offset and length at offset {offset:,}")]
    if length > MAX_DOCUMENT_BYTES:
        return [too_large(offset)]
    try:
        with remote.open_file(url, start + length) as file:
            file.seek(start)
            data = file.read(length)
    except (remote.MissingError, FileNotFoundError):
        data = b""
    stream, where = Stream(compression.chunks(io.BytesIO(data))), f"points to {url} at byte {start:,}"
    stream.need(archive.ARC.longest_start)
    dialect = archive.ARC if archive.ARC.start.match(stream.buffer) else archive.WARC
    return [
        Problem(offset, event.kind, f"{where}, a range that {event.message}")
        if isinstance(event, Problem)
        else event._replace(source_offset=offset, fields=rows.encode(row).decode())
        if isinstance(event, Document)
        else event
        for event in responses.documents(stream, dialect, options)
    ] or [Problem(offset, "missing", f"{where}, where there is nothing")]
