"""The few stretches of text that could hold personal data, so that patterns need not read the rest."""

import numpy as np
from numpy import uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel

_CONTEXT = 12  # bytes on each side, for a currency that marks a number as an amount
# What a byte adds to its token's score. The shortest key has four digits or symbols, and `a::1` two colons.
_DIGIT, _SYMBOL, _AT, _END = 1, 1 << 20, 1 << 40, -1
_SCORES = np.zeros(256, np.int64)
_SCORES[list(b"0123456789")], _SCORES[list(b"-/+=:_.")], _SCORES[ord("@")] = _DIGIT, _SYMBOL, _AT
_SCORES[list(b" \n\t\r")] = _END


def find(data: Array, offsets: Array) -> Array:
    """Rows of (text, start, stop), in order and apart."""
    windows = np.empty(((offsets[-1] - offsets[0]) // _CONTEXT + len(offsets), 3), np.int64)
    return windows[: _scan(data, offsets, windows)]


@helper
def _is_suspect(score: int, tokens: int) -> bool:
    digits, symbols = score % _SYMBOL, score // _SYMBOL
    return (
        digits + symbols >= 4 + (digits == 4 and symbols == 0 and tokens == 1) - (digits > 0) * (symbols > 1)
        or tokens >= 3
    )


@kernel
def _scan(data: Array, offsets: Array, windows: Array) -> int:
    """Tokens with digits that follow on each other are judged together."""
    count = 0
    for text in range(len(offsets) - 1):
        first, stop = offsets[text], offsets[text + 1]
        at, chain_start, chain_score, tokens = first, first, 0, 0
        while at < stop:
            start, score = at, 0
            while at < stop and _SCORES[data[uint64(at)]] != _END:
                score += _SCORES[data[uint64(at)]]
                at += 1
            if score % _SYMBOL == 0 or not tokens:
                chain_start, chain_score, tokens = start, 0, 0
            chain_score, tokens = min(chain_score + score, _AT), tokens + (score % _SYMBOL > 0)
            if (score and _is_suspect(chain_score, tokens)) or at - start >= _SYMBOL:
                count = _note(
                    data, text, max(chain_start - _CONTEXT, first), min(at + _CONTEXT, stop), stop, windows, count
                )
            at += 1
    return count


@helper
def _note(data: Array, text: int, start: int, stop: int, limit: int, windows: Array, count: int) -> int:
    while data[start] & 0xC0 == 0x80:
        start -= 1
    while stop < limit and data[stop] & 0xC0 == 0x80:
        stop += 1
    if count and windows[count - 1, 0] == text and windows[count - 1, 2] >= start:
        windows[count - 1, 2] = stop
        return count
    windows[count, 0], windows[count, 1], windows[count, 2] = text, start, stop
    return count + 1
