"""Find a word in a page's markup, in either case. A regular expression takes ten times as long."""

from collections.abc import Iterator

import numpy as np
from numpy import uint8, uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel

_STEP = 128  # bytes that are tested together
_LESS, _GREATER, _BLANK = b"<> "


def may_hold(page: bytes, word: bytes) -> bool:
    """The word is in lower case. A control character may pass for one of its signs."""
    return _find(_bytes(page), 0, _bytes(word)) < len(page)


def tags(page: bytes, opening: bytes, hints: bytes) -> Iterator[tuple[int, int]]:
    """The range of each tag that starts so and may hold one of the hints. These are words with a blank after each."""
    data, words, end = _bytes(page), (_bytes(opening), _bytes(hints)), 0
    while True:
        start, end = _next_tag(data, end, *words)
        if start == end:
            return
        yield start, end


def _bytes(text: bytes) -> Array:
    return np.frombuffer(text, np.uint8)


@helper
def _is_like(byte: int, small: int) -> bool:
    return bool(uint8(byte | 0x20) == small)


@helper
def _stands_at(page: Array, at: int, word: Array, start: int, end: int) -> bool:
    while start < end and at < len(page) and _is_like(page[uint64(at)], word[uint64(start)]):
        at, start = at + 1, start + 1
    return start == end


@kernel
def _find(page: Array, start: int, word: Array) -> int:
    """Or the page's end. Three of the word's bytes rule out most steps, without a branch."""
    last = len(word) - 1
    first, middle, final = word[0], word[last // 2], word[last]
    for step in range(start, len(page) - last, _STEP):
        stop, seen = min(step + _STEP, len(page) - last), False
        for at in range(step, stop):
            ends_alike = _is_like(page[uint64(at)], first) & _is_like(page[uint64(at + last)], final)
            seen |= ends_alike & _is_like(page[uint64(at + last // 2)], middle)
        for at in range(step, stop if seen else step):
            if _stands_at(page, at, word, 0, len(word)):
                return at
    return len(page)


@kernel
def _next_tag(page: Array, end: int, opening: Array, hints: Array) -> tuple[int, int]:
    start = _find(page, end, opening)
    while start < len(page):
        end, hint = start + 1, 0
        while end < len(page) and page[uint64(end)] != _LESS and page[uint64(end)] != _GREATER:
            end += 1
        for hint_end in range(len(hints)):
            if hints[hint_end] == _BLANK:
                for at in range(start, end):
                    if _stands_at(page, at, hints, hint, hint_end):
                        return start, end
                hint = hint_end + 1
        start = _find(page, end, opening)
    return start, start
