"""Take the texts out of many JSON lines at once, unescaped and cut into lines, without a Python string for any.

It does not parse JSON. It leaves a mark in each text's place, and is right if a parser then finds the mark there.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel, load_u64, popcount, store
from glothouse.udfs.utf8 import HIGH_BITS, ONES, decode

_LF, _CR, _SPACE, _QUOTE, _COLON, _BACKSLASH, _U = b'\n\r ":\\u'
_PADDING = np.full(16, _LF, np.uint8)
_ESCAPED = np.zeros(256, np.int64) - 1
_ESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_HEX = np.zeros(256, np.int64) - (1 << 20)
_HEX[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])  # none lies higher


class Taken(NamedTuple):
    row_starts: Array  # in the input
    rests: Array  # the rows with the mark for their text, each ending with an LF
    first_lines: Array  # of each row, and then the number of lines; a blank text has none
    text: Array  # the lines without their endings
    line_bounds: Array
    endings: Array  # 1 for an LF, plus 2 for a CR


def take(rows: bytearray, name: bytes, mark: bytes) -> Taken | None:
    """From valid UTF-8, each row's first string under a name, which is given with its quotes.

    None if some row has no such string, or has anything odd: half an emoji, a control character, a stray CR.
    """
    data, most_rows = np.concatenate([np.frombuffer(rows, np.uint8), _PADDING]), len(rows) // len(name) + 2
    taken = Taken(
        np.empty(most_rows, np.int64),
        np.empty(len(data) + most_rows * len(mark), np.uint8),
        np.empty(most_rows, np.int32),
        np.empty(len(data), np.uint8),
        np.empty(len(data) // 2, np.int32),
        np.empty(len(data) // 2, np.int32),
    )
    count, rest_bytes = _take(data, len(rows), np.frombuffer(name, np.uint8), np.frombuffer(mark, np.uint8), taken)
    if count < 0:
        return None
    lines = taken.first_lines[count]
    for array, size in zip(
        taken, (count, rest_bytes, count + 1, taken.line_bounds[lines], lines + 1, lines), strict=True
    ):
        array.resize(size, refcheck=False)
    return taken


@kernel
def _take(data: Array, size: int, name: Array, mark: Array, taken: Taken) -> tuple[int, int]:
    """The number of rows, or -1, and the bytes of their rests."""
    at = rows = rest = lines = 0
    taken.first_lines[0] = taken.line_bounds[0] = 0
    while at < size:
        taken.row_starts[rows], text_start = at, _string_after(data, at, name)
        if text_start < 0:
            return -1, 0
        rest = _copy(data, at, text_start, taken.rests, rest)
        at, lines = _unescape(data, text_start, taken, lines)
        if at < 0 or rest < 0:
            return -1, 0
        end = at
        while data[uint64(end)] != _LF:
            end += 1
        rest = _copy(data, at, end + 1, taken.rests, _copy(mark, 0, len(mark), taken.rests, rest))
        if rest < 0:
            return -1, 0
        at, rows = end + 1, rows + 1
        taken.first_lines[rows] = lines
    return rows, rest


@helper
def _copy(data: Array, start: int, stop: int, target: Array, at: int) -> int:
    """Where it ends in the target, or -1 for a CR that does not end the row."""
    for place in range(start, stop):
        if data[uint64(place)] == _CR and data[uint64(place + 1)] != _LF:
            return -1
        target[uint64(at + place - start)] = data[uint64(place)]
    return at + stop - start


@helper
def _string_after(data: Array, at: int, name: Array) -> int:
    """Where the string starts that follows the name and a colon in this row, or -1."""
    while data[uint64(at)] != _LF:
        same = 0
        while same < len(name) and data[uint64(at + same)] == name[uint64(same)]:
            same += 1
        if same == len(name):
            colon = at + same + (data[at + same] == _SPACE)
            quote = colon + 1 + (data[colon + 1] == _SPACE)
            if data[colon] == _COLON and data[quote] == _QUOTE:
                return int(quote + 1)
        at += 1
    return -1


@helper
def _special_bytes(eight: uint64) -> uint64:
    """Its lowest bit that is set lies in the first quote, backslash or control character."""
    quotes, backslashes = eight ^ (ONES * uint64(_QUOTE)), eight ^ (ONES * uint64(_BACKSLASH))
    return ((quotes - ONES) | (backslashes - ONES) | (eight - ONES * uint64(_SPACE))) & ~eight & HIGH_BITS


@kernel
def _unescape(data: Array, at: int, taken: Taken, first_line: int) -> tuple[int, int]:
    """Add a string's lines. Returns the place of its closing quote, or -1, and the number of all lines."""
    text, lines = taken.text, first_line
    size = int(int64(taken.line_bounds[lines]))
    while True:
        found = uint64(0)
        while not found:  # by fixed steps, so that no load waits for the one before
            eight = load_u64(data, at)
            store(text, size, eight)
            at, size, found = at + 8, size + 8, _special_bytes(eight)
        beyond = 8 - (popcount((found - uint64(1)) & ~found) >> 3)
        at, size = at - beyond, size - beyond
        if data[uint64(at)] == _QUOTE:
            break
        code, at = _escape(data, at)
        if code < 0:
            return -1, 0
        if code == _LF:
            size, lines = _end_line(taken, size, lines, 1), lines + 1
        else:
            size = _encode(code, text, size)
    if size > taken.line_bounds[lines]:
        size, lines = _end_line(taken, size, lines, 0), lines + 1
    return at, first_line if _is_blank(text, int(int64(taken.line_bounds[first_line])), size) else lines


@helper
def _is_blank(text: Array, at: int, stop: int) -> bool:
    while at < stop:
        code, at = decode(text, at)
        if code >= len(_IS_SPACE) or not _IS_SPACE[code]:
            return False
    return True


@helper
def _end_line(taken: Taken, size: int, line: int, has_lf: int) -> int:
    has_cr = int64(size > taken.line_bounds[uint64(line)] and taken.text[uint64(size - 1)] == _CR)
    taken.endings[uint64(line)], taken.line_bounds[uint64(line + 1)] = has_lf + 2 * has_cr, size - has_cr
    return int(size - has_cr)


@helper
def _escape(data: Array, at: int) -> tuple[int, int]:
    """Its code point, which is negative if it is no escape, and where it ends."""
    if data[uint64(at)] != _BACKSLASH:
        return -1, at
    if data[uint64(at + 1)] != _U:
        return _ESCAPED[data[uint64(at + 1)]], at + 2
    code = _hexadecimal(data, at + 2)
    if not 0xD800 <= code < 0xE000:
        return code, at + 6
    low = _hexadecimal(data, at + 8) if data[at + 6] == _BACKSLASH and data[at + 7] == _U else 0
    is_pair = code < 0xDC00 and 0xDC00 <= low < 0xE000
    return 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00) if is_pair else -1, at + 12


@helper
def _hexadecimal(data: Array, at: int) -> int:
    value = 0
    for place in range(at, at + 4):
        value = value * 16 + _HEX[data[uint64(place)]]
    return value


@helper
def _encode(code: int, text: Array, at: int) -> int:
    if code < 0x80:
        text[uint64(at)] = code
        return at + 1
    following = 1 + (code >= 0x800) + (code >= 0x10000)
    text[uint64(at)] = (0xFF80 >> following) | code >> 6 * following
    for place in range(following):
        text[uint64(at + following - place)] = 0x80 | (code >> 6 * place) & 0x3F
    return at + following + 1
