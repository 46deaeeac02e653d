"""Choose a file's reader by its content."""

from collections.abc import Iterator
from typing import BinaryIO

from glothouse.ingest import archive
from glothouse.ingest.events import Document, Event, InputError, Problem, Skipped, too_large
from glothouse.ingest.stream import Stream


def read(file: BinaryIO, name: str) -> Iterator[Event]:
    stream = Stream(file)
    if not stream.search(archive.WARC_START, 1 << 20) and ".wet" not in name.lower():
        raise InputError(f"{name} is not a WET file.")
    for record in archive.records(stream):
        if isinstance(record, Problem):
            yield record
        elif record.kind != "conversion":
            yield Skipped(record.kind)
        elif not record.is_whole:
            yield too_large(record.offset)
        else:
            yield Document(record.offset, record.block, record.url, record.date, record.header)
