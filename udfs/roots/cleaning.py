"""ROOTS' cleaning: uniform spaces, and no tokens that are addresses or too long."""

import numpy as np
import pyarrow as pa
from numpy import uint64

from glothouse.udfs.buffers import Array, string_buffers, strings
from glothouse.udfs.declare import udf
from glothouse.udfs.machine import copy_bytes, helper, kernel, load_u32
from glothouse.udfs.roots import classes
from glothouse.udfs.roots.classes import BECOMES_SPACE, SPECIAL, SPLITS, TRIMMED
from glothouse.udfs.utf8 import decode
from glothouse.udfs.web.lines import trimmed

_HTTP, _WWW, _COM, _HREF, _SLASHES = (
    int.from_bytes(part, "little") for part in (b"http", b"www", b".com", b"href", b"//")
)
_SPACE, _TAB, _LF = _SEPARATORS = b" \t\n"
_BLOCK = 32  # bytes

_COUNTS, _PARTS, _DOUBTFUL = 1, 2, 4
_PAIRS = np.full((256, 256), _COUNTS, np.uint8)  # what a byte is, by the next one and itself
_PAIRS[:, 0x80:0xC0], _PAIRS[:, list(_SEPARATORS)] = 0, _PARTS
_PAIRS[np.ix_(list(_SEPARATORS), list(_SEPARATORS))] |= _DOUBTFUL
_PAIRS[list(b"pwcr/"), list(b"tw.h/")] |= _DOUBTFUL  # tp, ww, .c, hr and //
_BY_TWO_BYTES = _PAIRS.ravel()


@udf(["TEXT", "BIGINT"], "TEXT", arrow=True)
def clean_text(texts: pa.Array, longest_words: pa.Array) -> pa.Array:
    """Trimmed, with plain spaces. Unless `longest_word` is 0, also without addresses, longer words and blank lines."""
    data, offsets = string_buffers(texts)
    spaced, output = (
        np.empty(size + 2 * _BLOCK, np.uint8) for size in (np.diff(offsets).max(), offsets[-1] - offsets[0])
    )
    bounds = np.zeros(len(texts) + 1, np.int32)
    _clean(data, offsets, longest_words.to_numpy(), classes.table(), spaced, output, bounds)
    return strings(output, bounds)


@kernel
def _clean(
    data: Array, offsets: Array, longest: Array, table: Array, spaced: Array, output: Array, bounds: Array
) -> None:
    for text in range(len(longest)):
        own = output[bounds[text] :]
        if longest[text]:
            size = _uniform(data, offsets[text], offsets[text + 1], table, spaced)
            bounds[text + 1] = bounds[text] + _without_bad_tokens(spaced, size, longest[text], table, own)
        else:
            bounds[text + 1] = bounds[text] + _uniform(data, offsets[text], offsets[text + 1], table, own)


@kernel
def _uniform(data: Array, start: int, stop: int, table: Array, output: Array) -> int:
    (at, stop), size = trimmed(data, table, start, stop, TRIMMED), 0
    while at < stop:
        if at + _BLOCK <= stop and not _may_have_wide_space(data, at):
            copy_bytes(data, at, _BLOCK, output, size)
            at, size = at + _BLOCK, size + _BLOCK
            continue
        block_end = min(at + _BLOCK, stop)
        while at < block_end:
            code, following = decode(data, at) if _may_open_space(data[uint64(at)]) else (0, at + 1)
            is_space = table[uint64(code)] & BECOMES_SPACE
            output[uint64(size)] = _SPACE if is_space else data[uint64(at)]
            at, size = following if is_space else at + 1, size + 1
    return size


@helper
def _may_open_space(byte: int) -> bool:
    return (byte == 0xC2) | (byte == 0xE2) | (byte == 0xE3) | (byte == 0xEF)


@helper
def _may_have_wide_space(data: Array, start: int) -> bool:
    found = False
    for place in range(_BLOCK):
        found |= _may_open_space(data[uint64(start + place)])
    return found


@kernel
def _without_bad_tokens(data: Array, stop: int, longest: int, table: Array, output: Array) -> int:
    """Between two tokens that stay goes the strongest separator that stood there: LF, then tab, then space."""
    at, size, separator = 0, 0, _SPACE
    while at < stop:
        if data[uint64(at)] < 128 and table[data[uint64(at)]] & SPLITS:
            separator = _LF if separator == _LF or data[at] == _LF else min(separator, data[at])
            at += 1
            continue
        sound = _end_of_sound_tokens(data, at, stop, longest)
        if sound > at:
            size = _append(data, at, sound, separator, output, size)
            at, separator = sound, _SPACE
            continue
        first, chars, core_start, core_stop, chars_before, core_chars = at, 0, -1, -1, 0, 0
        while at < stop:
            code, following = decode(data, at)
            if table[uint64(code)] & SPLITS:
                break
            chars += 1
            if not table[uint64(code)] & SPECIAL:
                core_start, chars_before = (at, chars - 1) if core_start < 0 else (core_start, chars_before)
                core_stop, core_chars = following, chars - chars_before
            at = following
        if (chars <= longest or 0 < core_chars <= longest) and not _is_address(data, core_start, core_stop):
            size = _append(data, first, at, separator, output, size)
            separator = _SPACE
    return size


@helper
def _append(data: Array, start: int, stop: int, separator: int, output: Array, size: int) -> int:
    output[size] = separator
    size += size > 0
    copy_bytes(data, start, stop - start, output, size)
    return size + stop - start


@kernel
def _end_of_sound_tokens(data: Array, start: int, stop: int, longest: int) -> int:
    """Nearly all tokens are short, follow one separator, and have no two bytes in a row that mark an address."""
    sound, chars = start, 0
    for at in range(start, stop):
        kind = _BY_TWO_BYTES[load_u32(data, at) & 0xFFFF]
        sound, chars = (at, 0) if kind & _PARTS else (sound, chars + (kind & _COUNTS))
        if (kind >= _DOUBTFUL) | (chars > longest):
            break
    return sound


@helper
def _is_address(data: Array, start: int, stop: int) -> bool:
    found = False
    for at in range(start, stop - 1):
        four, left = load_u32(data, at), stop - at
        found |= ((four == _HTTP) | (four == _COM) | (four == _HREF)) & (left >= 4)
        found |= ((four & 0xFFFFFF == _WWW) & (left >= 3)) | (four & 0xFFFF == _SLASHES)
    return found
