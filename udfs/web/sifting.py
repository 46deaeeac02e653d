"""Take the lines that match a regular expression out of a text."""

import functools
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy import uint64

from glothouse.udfs import splicing
from glothouse.udfs.arguments import with_settings
from glothouse.udfs.buffers import Array, string_buffers, strings
from glothouse.udfs.declare import udf
from glothouse.udfs.machine import helper, kernel, load_u64
from glothouse.udfs.scanning import find_byte
from glothouse.udfs.units import STEP
from glothouse.udfs.utf8 import ONES

_LF, _PIECE = ord("\n"), 8  # bytes
_PHRASES = re.compile(r"(?:\(\?i\))?([A-Za-z ]{8,}(?:\|[A-Za-z ]{8,})*)")


@udf(["TEXT", "TEXT"], "STRUCT(matches INTEGER, rest TEXT)", arrow=True)
@with_settings
def sift_lines(texts: pa.Array, pattern: str) -> pa.Array:
    """How many of a text's lines, between line feeds, match a regular expression; and the text of the others."""
    data, offsets = string_buffers(texts)
    found = np.empty((offsets[-1] - offsets[0] + len(texts), 3), np.int32)  # start, stop and text
    found = found[: _find_suspects(data, offsets, *_pieces(pattern), found)]
    found = found[pc.match_substring_regex(splicing.spans_of(texts, found[:, :2]), pattern).to_numpy(False)]
    output, bounds = np.empty(offsets[-1] - offsets[0] + 1, np.uint8), np.zeros(len(offsets), np.int32)
    _leave_out(data, offsets, found, output, bounds)
    matches = np.bincount(found[:, 2], minlength=len(texts)).astype(np.int32)
    return pa.StructArray.from_arrays([matches, strings(output, bounds)], ["matches", "rest"])


@helper
def _slot(piece: uint64) -> uint64:
    return (piece | ONES * uint64(0x20)) * STEP >> uint64(48)


@kernel
def _note_pieces(phrase: Array, is_piece: Array) -> None:
    for at in range(len(phrase) - _PIECE + 1):
        is_piece[_slot(load_u64(phrase, at))] = True


@functools.cache
def _pieces(pattern: str) -> tuple[Array, int]:
    """If the pattern only lists phrases: their pieces, and a stride that cannot step over a phrase. Else that is 0.

    Looking for those pieces takes a fifth of the time that the search takes.
    """
    is_piece = np.zeros(1 << 16, np.bool_)
    phrases = match[1].split("|") if (match := _PHRASES.fullmatch(pattern)) else []
    for phrase in phrases:
        _note_pieces(np.frombuffer(phrase.encode(), np.uint8), is_piece)
    return is_piece, min((len(phrase) - _PIECE + 1 for phrase in phrases), default=0)


@kernel
def _find_suspects(data: Array, offsets: Array, is_piece: Array, stride: int, found: Array) -> int:
    count = 0
    for text in range(len(offsets) - 1):
        start, end, long_s, kelvin = offsets[text], offsets[text + 1], -1, -1
        while start <= end:
            # These two match s and k where case is ignored.
            long_s = long_s if long_s >= start else _find_pair(data, start, end, 0xC5, 0xBF)
            kelvin = kelvin if kelvin >= start else _find_pair(data, start, end, 0x84, 0xAA)
            at = _next_piece(data, start, min(long_s, kelvin), is_piece, stride) if stride else start
            if stride and at == end:
                break
            stop = find_byte(data, at, end, _LF)
            while at > start and data[at - 1] != _LF:
                at -= 1
            found[count, 0], found[count, 1], found[count, 2], count, start = at, stop, text, count + 1, stop + 1
    return count


@helper
def _next_piece(data: Array, at: int, stop: int, is_piece: Array, stride: int) -> int:
    while at + _PIECE <= stop:
        if is_piece[_slot(load_u64(data, at))]:
            return at
        at += stride
    return stop


@helper
def _find_pair(data: Array, start: int, stop: int, before: int, last: int) -> int:
    """Where a character ends in these two bytes, or `stop`."""
    at = find_byte(data, start, stop, last)
    while at < stop and data[at - 1] != before:
        at = find_byte(data, at + 1, stop, last)
    return at


@kernel
def _leave_out(data: Array, offsets: Array, lines: Array, output: Array, bounds: Array) -> None:
    size = line = 0
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        while at <= end:
            is_last = line == len(lines) or lines[line, 2] != text
            stop = end if is_last else lines[line, 0]
            for byte in range(stop - at):
                output[uint64(size + byte)] = data[uint64(at + byte)]
            size += stop - at + is_last  # as if the last line had a line feed too
            at, line = (end + 1, line) if is_last else (lines[line, 1] + 1, line + 1)
        bounds[text + 1] = size = max(size - 1, bounds[text])
