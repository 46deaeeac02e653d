"""A file's content in chunks, with the stretches that do not decompress as problems."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from zlib_ng import zlib_ng

from glothouse.ingest.events import Problem

GZIP_MAGIC = b"\x1f\x8b\x08"
_READ = 1 << 20
_FEED = 1 << 14  # the decompressor copies what it leaves unused, and most members are small
_HOLD = 8 << 20  # a member's output waits for its checksum, up to this size


class Chunk(NamedTuple):
    data: bytes
    offset: int  # in the file: of the data itself, or of the compressed member that holds it
    is_compressed: bool


def chunks(file: BinaryIO) -> Iterator[Chunk | Problem]:
    source = _Source(file)
    if source.view(0, len(GZIP_MAGIC)) == GZIP_MAGIC:
        yield from _gzip_members(source)
        return
    offset = 0
    while data := bytes(source.view(offset, _READ)):
        yield Chunk(data, offset, False)
        offset += len(data)


class _Source:
    """Reads by position, without a system call for each small member."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._start, self._block = file, 0, memoryview(b"")

    def view(self, offset: int, most: int) -> memoryview:
        """Empty only at the end of the file."""
        if not 0 <= offset - self._start < len(self._block):
            self._file.seek(offset)
            self._start, self._block = offset, memoryview(self._file.read(_READ))
        return self._block[offset - self._start : offset - self._start + most]

    def find(self, magic: bytes, offset: int) -> int | None:
        tail = b""
        while block := self.view(offset, _FEED):
            joined = tail + block
            if (found := joined.find(magic)) >= 0:
                return offset - len(tail) + found
            offset, tail = offset + len(block), joined[1 - len(magic) :]
        return None

    def is_padding(self, offset: int) -> bool:
        while block := bytes(self.view(offset, _READ)):
            if block.strip(b"\0\r\n"):
                return False
            offset += len(block)
        return True


def _gzip_members(source: _Source) -> Iterator[Chunk | Problem]:
    start: int | None = 0
    in_gap = False
    while start is not None and source.view(start, 1):
        decompressor, at, size, is_corrupt = zlib_ng.decompressobj(31), start, 0, False
        held: list[bytes] = []
        try:
            while not decompressor.eof and (piece := source.view(at, _FEED if held else _FEED // 4)):
                held.append(decompressor.decompress(piece))  # deflate expands 1,032-fold at most
                at += len(piece) - len(decompressor.unused_data)
                size += len(held[-1])
                if size > _HOLD:
                    yield Chunk(b"".join(held), start, True)
                    held, in_gap = [], False
        except zlib_ng.error:
            is_corrupt = True
        if decompressor.eof:
            yield Chunk(b"".join(held), start, True)
            start, in_gap = at, False
            continue
        if source.is_padding(start):
            return
        following = _next_member(source, start + 1)
        if not is_corrupt and following is None:
            yield Chunk(b"".join(held), start, True)
            yield Problem(at, "cut_short", f"ends inside a record at byte {at:,}")
        elif not in_gap:
            message = f"is corrupt from byte {start:,} to {f'byte {following:,}' if following else 'its end'}"
            doubt = "; text already read from that stretch may be garbled" if size > _HOLD else ""
            yield Problem(start, "corrupt", message + doubt)
        start, in_gap = following, True


def _next_member(source: _Source, offset: int) -> int | None:
    """Compressed data holds the magic bytes by chance every 16 MB, so see that what follows inflates."""
    while (found := source.find(GZIP_MAGIC, offset)) is not None:
        decompressor, offset = zlib_ng.decompressobj(31), found + 1
        try:
            first = source.view(found, _FEED)
            if decompressor.decompress(bytes(first) + source.view(found + len(first), _FEED)):
                return found
        except zlib_ng.error:
            continue
    return None
