"""Hashes of runs of words, one by one and as a SimHash."""

import numpy as np
import pyarrow as pa
from numpy import uint64

from glothouse.udfs import units
from glothouse.udfs.arguments import with_settings
from glothouse.udfs.buffers import Array, string_buffers
from glothouse.udfs.declare import udf
from glothouse.udfs.equivalence import composed_text
from glothouse.udfs.machine import kernel
from glothouse.udfs.scanning import find_byte

_LOW_BITS = uint64(0x0101010101010101)
_PART = 1 << 14  # bytes


@udf(["TEXT", "TEXT", "BIGINT"], "UBIGINT[]", arrow=True)
@with_settings
def shingle_hashes(texts: pa.Array, style: str, size: int) -> pa.Array:
    """A hash for each run of so many words, in order."""
    data, offsets = units.buffers_for(texts, style)
    hashes, bounds = np.empty(offsets[-1] - offsets[0] + 2, uint64), np.zeros(len(texts) + 1, np.int32)
    _list_shingles(data, offsets, units.table(style), size, hashes, units.room(offsets, np.int32), bounds)
    return pa.ListArray.from_arrays(bounds, hashes[: bounds[-1]])


@kernel
def _list_shingles(
    data: Array, offsets: Array, folds: Array, size: int, hashes: Array, starts: Array, bounds: Array
) -> None:
    for text in range(len(offsets) - 1):
        own = hashes[bounds[text] :]
        count = units.hash_units(data, offsets[text], offsets[text + 1], folds, own, starts)
        bounds[text + 1] = bounds[text] + units.hash_windows(own, count, size)


@udf(["TEXT", "TEXT", "BIGINT", "BIGINT"], "TEXT", arrow=True)
def word_span(texts: pa.Array, styles: pa.Array, firsts: pa.Array, counts: pa.Array) -> pa.Array:
    """So many of a text's words, from the given one (counted from 1), with what stands between them."""
    data, offsets = string_buffers(composed_text(texts))
    hashes, starts, spans = units.room(offsets), units.room(offsets, np.int32), []
    for text, (style, first, count) in enumerate(
        zip(*(one.to_pylist() for one in (styles, firsts, counts)), strict=True)
    ):
        found = units.hash_units(data, offsets[text], offsets[text + 1], units.table(style), hashes, starts)
        starts[found] = offsets[text + 1]
        start, stop = (starts[min(max(word, 0), found)] for word in (first - 1, first - 1 + count))
        spans.append(data[start:stop].tobytes().decode().strip())
    return pa.array(spans, pa.string())


@udf(["TEXT", "TEXT", "BIGINT"], "UBIGINT", arrow=True)
@with_settings
def simhash(texts: pa.Array, style: str, size: int) -> pa.Array:
    """A bit is set if most runs of so many units have it in their hash. Null if there is no unit."""
    data, offsets = units.buffers_for(texts, style)
    prints, is_empty = np.zeros(len(texts), uint64), np.empty(len(texts), np.bool_)
    scratch = units.room(offsets), units.room(offsets, np.int32), np.empty(64, np.int64)
    _fingerprint(data, offsets, units.table(style), size, *scratch, prints, is_empty)
    return pa.array(prints, mask=is_empty)


@kernel
def _fingerprint(
    data: Array, offsets: Array, folds: Array, size: int, hashes: Array, starts: Array, ones: Array,
    prints: Array, is_empty: Array,
) -> None:  # fmt: skip
    for text in range(len(prints)):
        at, stop, kept, runs = offsets[text], offsets[text + 1], 0, 0
        ones[:] = 0
        while at < stop:  # a long text goes in parts that end before a space, and each begins with the last units
            first, at = at, find_byte(data, min(at + _PART, stop), stop, ord(" "))
            found = kept + units.hash_units(data, first, at, folds, hashes[kept:], starts)
            is_whole = at == stop and not runs
            count = units.hash_windows(hashes, found, min(size, found) if is_whole else size)  # a short text is one run
            _count_ones(hashes, count, ones)
            kept, runs = found - count, runs + count
            for index in range(kept):
                hashes[index] = hashes[count + index]
        is_empty[text] = runs == 0
        for bit in range(64):
            prints[text] |= uint64(2 * ones[bit] > runs) << uint64(bit)


@kernel
def _count_ones(hashes: Array, count: int, ones: Array) -> None:
    for first in range(0, count, 255):  # eight bits are counted at once, each in a byte
        block = hashes[first : min(first + 255, count)]
        for shift in range(8):
            packed = uint64(0)
            for index in range(len(block)):
                packed += (block[index] >> uint64(shift)) & _LOW_BITS
            for byte in range(8):
                ones[8 * byte + shift] += np.int64((packed >> uint64(8 * byte)) & uint64(255))
