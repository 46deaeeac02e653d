"""Where words start in the scripts that are written without spaces, by ICU's dictionaries."""

import hashlib
import itertools
import operator
import unicodedata
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy import uint64

from glothouse.udfs import characters
from glothouse.udfs.buffers import Array, string_buffers, strings
from glothouse.udfs.declare import forgetters, udf
from glothouse.udfs.equivalence import composed_text
from glothouse.udfs.machine import kernel, load_u64, store
from glothouse.udfs.utf8 import HIGH_BITS, decode

_LOWEST_LEAD = 0xE0  # the first byte of each of their characters is at least this
_LINE_FEED = ord("\n")
_TSHEGS = "་༌"
_BY_DICTIONARY, _TIBETAN, _TSHEG = 1, 2, 3
_MEMO_BYTES, _ENTRY_BYTES = 32 << 20, 250


def is_unspaced(character: str) -> bool:
    """Whether it is a letter or a mark of such a script."""
    return character in characters.listed("unspaced") and unicodedata.category(character)[0] in "LM"


@characters.tabulated(np.uint8)
def _kinds() -> Iterator[int]:
    """ICU has no dictionary of Tibetan, and would make each tsheg a word. There a syllable is a word."""
    for character in characters.every():
        kind = _TIBETAN if "\u0f00" <= character <= "\u0fff" else _BY_DICTIONARY
        yield _TSHEG if character in _TSHEGS else kind * is_unspaced(character)


def word_starts(texts: pa.Array) -> Array:
    """For each byte of `string_buffers(texts)`: whether a word of such a script starts there."""
    data, offsets = string_buffers(texts)
    starts, room = np.zeros(len(data), np.bool_), offsets[-1] - offsets[0] + 1
    runs, places, bounds = np.empty(room, np.uint16), np.empty(room, np.int32), np.zeros(len(offsets), np.int64)
    _gather_runs(data, offsets, _kinds(), runs, places, bounds, starts)
    for start, stop in itertools.pairwise(np.unique(bounds).tolist()):
        starts[places[start:stop][_memo.firsts(runs[start:stop])]] = True
    return starts


class _Memo:
    """Where the words start in a text's runs. Several models ask that of a shard's texts, and ICU is slow."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._known, self._bytes = dict[bytes, Array](), 0

    def firsts(self, runs: Array) -> Array:
        from icu4py.breakers import WordBreaker

        if (found := self._known.get(key := hashlib.sha256(runs.data).digest())) is None:
            segments = WordBreaker(str(runs.data, "utf-16-le"), "und").segments()
            found = np.fromiter(map(operator.itemgetter(0), segments), np.int32)
            found = found[runs[found] != _LINE_FEED]
            if (held := self._bytes + found.nbytes + _ENTRY_BYTES) < _MEMO_BYTES:
                self._known[key], self._bytes = found, held
        return found


_memo = _Memo()
forgetters.append(_memo.forget)


def continues_word(texts: pa.Array, places: Array) -> Array:
    """For some bytes of `string_buffers(texts)`: whether the character there is of such a word, and not its first."""
    kinds = np.empty(len(places), np.uint8)
    _look_up(string_buffers(texts)[0], places, _kinds(), kinds)
    return np.asarray((kinds != 0) & ~word_starts(texts)[places])


@kernel
def _look_up(data: Array, places: Array, table: Array, found: Array) -> None:
    for index in range(len(places)):
        found[index] = table[uint64(decode(data, places[index])[0])]


@udf(["TEXT"], "TEXT", arrow=True)
def spaced_words(texts: pa.Array) -> pa.Array:
    """The text in normal form C, with a space before each word of a script that is written without."""
    texts = composed_text(texts)
    (data, offsets), starts = string_buffers(texts), word_starts(texts)
    if not (count := np.count_nonzero(starts)):
        return texts
    spaced, bounds = np.empty(offsets[-1] - offsets[0] + count + 8, np.uint8), np.zeros(len(offsets), np.int32)
    _space(data, offsets, starts, spaced, bounds)
    return strings(spaced, bounds)


@kernel
def _space(data: Array, offsets: Array, starts: Array, spaced: Array, bounds: Array) -> None:
    size = 0
    for text in range(len(offsets) - 1):
        at, stop = offsets[text], offsets[text + 1]
        while at < stop:
            if at + 8 <= stop and not load_u64(starts, at):
                store(spaced, size, load_u64(data, at))
                at, size = at + 8, size + 8
            else:
                spaced[uint64(size)] = ord(" ")
                size += starts[uint64(at)]
                spaced[uint64(size)] = data[uint64(at)]
                at, size = at + 1, size + 1
        bounds[text + 1] = size


@kernel
def _gather_runs(
    data: Array, offsets: Array, kinds: Array, runs: Array, places: Array, bounds: Array, starts: Array
) -> None:
    """Write each run that needs a dictionary as a line of UTF-16, in which ICU counts, and where each unit was."""
    size = 0
    for text in range(len(offsets) - 1):
        at, before = offsets[text], 0
        while at < offsets[text + 1]:
            if at + 8 <= offsets[text + 1]:
                word = load_u64(data, at)
                if not word & word << uint64(1) & word << uint64(2) & HIGH_BITS:
                    at, before = at + 8, 0
                    continue
            if data[uint64(at)] < _LOWEST_LEAD:
                at, before = at + 1, 0
                continue
            code, following = decode(data, at)
            kind = kinds[uint64(code)]
            if kind == _BY_DICTIONARY:
                if before != kind:
                    runs[size], size = _LINE_FEED, size + 1
                places[size] = at
                size = _write_units(code, runs, size)
            starts[at] = kind == _TIBETAN and before != kind
            at, before = following, kind
        bounds[text + 1] = size


@kernel
def _write_units(code: int, units: Array, at: int) -> int:
    if code < 0x10000:
        units[at] = code
        return at + 1
    units[at], units[at + 1] = 0xD800 | (code - 0x10000) >> 10, 0xDC00 | code & 0x3FF
    return at + 2
