"""What a reader makes of each record: a document, a problem, or something skipped."""

from typing import NamedTuple

MAX_DOCUMENT_BYTES = 64 << 20
MAX_DOCUMENT_LINES = 2_000_000


class Document(NamedTuple):
    source_offset: int
    payload: bytes | bytearray  # the text, as UTF-8 that may be invalid
    url: str | None = None
    date: str | None = None
    header: str | None = None  # an archive record's header, as it stood
    title: str | None = None
    status: int | None = None
    media_type: str | None = None
    fields: str | None = None  # JSON
    failure: str | None = None  # why there is no text


class Problem(NamedTuple):
    offset: int
    kind: str
    message: str


class Skipped(NamedTuple):
    """A sound record that is no document."""

    kind: str


Event = Document | Problem | Skipped


class InputError(Exception):
    """A file cannot be read at all. The message is one line."""


def too_large(offset: int) -> Problem:
    limit = f"{MAX_DOCUMENT_BYTES >> 20} MiB or {MAX_DOCUMENT_LINES:,} lines"
    return Problem(offset, "too_large", f"has a record at byte {offset:,} over the limit of {limit}")
