"""Cut a web archive into records, and find the next one after damage.

FastWARC and warcio both take a cut-short file for a whole one, so the framing is checked here.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from glothouse.ingest.events import MAX_DOCUMENT_BYTES, Problem
from glothouse.ingest.stream import Stream

WARC_START = re.compile(rb"WARC/\d\.\d\d?\r?\n(?=[\w-]{1,64}:)")
_LONGEST_START = 80
_LONGEST_HEADER = 128 << 10
_HEADER_END = re.compile(rb"\n\r?\n")
_FIELD = re.compile(r"\n(content-length|warc-type|warc-target-uri|warc-date)[ \t]*:([^\n]*)", re.I | re.A)
_NOT_BLANK = re.compile(rb"[^\r\n]")
_LOOSE_TRAILER = re.compile(rb"[\r\n]*(WARC/\d|\Z)")
_MESSAGES = {
    "not_a_record": "has bytes that belong to no record at byte {:,}",
    "bad_header": "has a record with a broken header at byte {:,}",
    "wrong_length": "has a record at byte {:,} that does not end where its length says",
}


class Record(NamedTuple):
    offset: int
    kind: str
    url: str | None
    date: str | None
    header: str
    block: bytearray
    is_whole: bool  # False if it is over the size limit; `block` is then only its start


def records(stream: Stream) -> Iterator[Record | Problem]:
    while True:
        if stream.buffer or not stream.more() or not stream.buffer.startswith(b"W"):
            stream.skip_to(_NOT_BLANK, 0)
        if stream.buffer:
            yield _record(stream)
        elif gap := stream.cross_gap():
            yield gap
        else:
            return


def _record(stream: Stream) -> Record | Problem:
    offset = stream.offset()
    stream.need(_LONGEST_START)
    if not WARC_START.match(stream.buffer):
        is_cut = len(stream.buffer) < _LONGEST_START and b"WARC/".startswith(stream.buffer[:5])
        return _recover(stream, offset, "not_a_record", is_cut)
    ending = stream.search(_HEADER_END, _LONGEST_HEADER)
    start = ending.end() if ending else 0
    header = stream.buffer[:start].decode(errors="replace")
    fields = {name.lower(): value.strip() for name, value in _FIELD.findall(header)}
    length = fields.get("content-length", "")
    is_sound = length.isascii() and length.isdigit() and len(length) < 19 and "warc-type" in fields
    if not is_sound or WARC_START.search(stream.buffer, 1, start):
        return _recover(stream, offset, "bad_header", not ending)
    end, is_whole = start + int(length), int(length) <= MAX_DOCUMENT_BYTES
    if is_whole:
        if not _ends_at(stream, end):
            return _recover(stream, offset, "wrong_length", len(stream.buffer) < end)
        block = stream.buffer[start:end]
        stream.drop(end + 4 * stream.buffer.startswith(b"\r\n\r\n", end))
    else:
        stream.need(start + _LONGEST_HEADER)
        block = stream.buffer[start : start + _LONGEST_HEADER]
        stream.drop(start)
        excess = stream.skip_to(WARC_START, _LONGEST_START) - int(length)
        if not 0 <= excess <= 4:
            return _damage(stream, offset, "wrong_length", excess < 0)
    url = fields.get("warc-target-uri")
    if url and url[0] == "<" and url[-1] == ">":  # as WARC 1.0's grammar, by mistake, asked
        url = url[1:-1]
    return Record(offset, fields["warc-type"].lower(), url, fields.get("warc-date"), header, block, is_whole)


def _ends_at(stream: Stream, end: int) -> bool:
    """Two CRLFs follow a block. Writers that get this wrong still put the next record right after."""
    if stream.need(end + 4) and stream.buffer.startswith(b"\r\n\r\n", end):
        return True
    stream.need(end + _LONGEST_START)
    return len(stream.buffer) >= end and bool(_LOOSE_TRAILER.match(stream.buffer, end))


def _recover(stream: Stream, offset: int, kind: str, could_be_cut: bool) -> Problem:
    stream.drop(1)
    stream.skip_to(WARC_START, _LONGEST_START)
    return _damage(stream, offset, kind, could_be_cut)


def _damage(stream: Stream, offset: int, kind: str, could_be_cut: bool) -> Problem:
    if could_be_cut and not stream.buffer:
        return stream.cross_gap() or Problem(offset, "cut_short", f"ends inside the record at byte {offset:,}")
    return Problem(offset, kind, _MESSAGES[kind].format(offset))
