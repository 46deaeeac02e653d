"""Signals over lines and paragraphs. Each filter has its own idea of a line."""

from numpy import uint64

from glothouse.udfs import tally, units
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.tally import Tally
from glothouse.udfs.web.classes import LINE_BREAK, SPACE, TERMINATOR

BASE = uint64(0x9E3779B97F4A7C15)
_LF, _CR, _DOT = 10, 13, ord(".")


@helper
def span_hash(sums: Array, inverses: Array, start: int, stop: int) -> uint64:
    """`sums` adds up each character times BASE to its place, and `inverses` undoes those powers."""
    return units.mixed((sums[uint64(stop)] - sums[uint64(start)]) * inverses[uint64(start)] + uint64(stop - start))


@kernel
def repeats(
    codes: Array, sums: Array, inverses: Array, start: int, stop: int, gap: int, seen: Tally
) -> tuple[int, int, int]:
    """Pieces between runs of at least `gap` LFs: all, those that repeat an earlier one, and their characters."""
    size, pieces, repeated, chars, at = tally.clear(seen, _count(codes, start, stop, _LF) + 1), 0, 0, 0, start
    while at <= stop:
        first = at
        while at < stop and not (codes[at] == _LF and at + gap <= stop and codes[at + gap - 1] == _LF):
            at += 1
        pieces += 1
        if tally.add(seen, size, span_hash(sums, inverses, first, at)) > 1:
            repeated, chars = repeated + 1, chars + at - first
        at += 1
        while at < stop and codes[at] == _LF:
            at += 1
    return pieces, repeated, chars


@helper
def _count(codes: Array, start: int, stop: int, code: int) -> int:
    total = 0
    for at in range(start, stop):
        total += codes[uint64(at)] == code
    return total


@helper
def trimmed(kinds: Array, start: int, stop: int) -> tuple[int, int]:
    while start < stop and kinds[start] & SPACE:
        start += 1
    while stop > start and kinds[stop - 1] & SPACE:
        stop -= 1
    return start, stop


@kernel
def filled_lines(
    codes: Array, kinds: Array, sums: Array, inverses: Array, count: int, short_chars: int, seen: Tally
) -> tuple[int, int, int, int, int]:
    """LFs; and of the lines that are not blank: all, the terminated, the short, and the characters of repeats."""
    line_feeds = _count(codes, 0, count, _LF)
    size, lines, terminated, short, repeated, at = tally.clear(seen, line_feeds + 1), 0, 0, 0, 0, 0
    while at < count:
        first = at
        while at < count and codes[uint64(at)] != _LF:
            at += 1
        if trimmed(kinds, first, at)[0] < at:
            lines, terminated, short = (
                lines + 1,
                terminated + (kinds[at - 1] & TERMINATOR != 0),
                short + (at - first <= short_chars),
            )
            repeated += (at - first) * (tally.add(seen, size, span_hash(sums, inverses, first, at)) > 1)
        at += 1
    return line_feeds, lines, terminated, short, repeated


@kernel
def marked_lines(codes: Array, kinds: Array, count: int) -> tuple[int, int, int]:
    """Lines as Python cuts them: all, those that open with a bullet, and those that end in an ellipsis."""
    lines = bullets = ellipses = at = 0
    while at < count:
        first = at
        while at < count and not kinds[uint64(at)] & LINE_BREAK:
            at += 1
        start, stop = trimmed(kinds, first, at)
        if start < stop:
            bullets += codes[start] == ord("•") or codes[start] == ord("-")
            ellipses += codes[stop - 1] == ord("…") or (stop - start >= 3 and _count(codes, stop - 3, stop, _DOT) == 3)
        lines, at = lines + 1, at + 1 + (at + 1 < count and codes[at] == _CR and codes[at + 1] == _LF)
    return lines, bullets, ellipses


@kernel
def symbols(codes: Array, count: int) -> tuple[int, int]:
    """Hash signs, and ellipses."""
    dots = triples = 0
    for at in range(count):
        dots = dots + 1 if codes[at] == _DOT else 0
        triples, dots = (triples + 1, 0) if dots == 3 else (triples, dots)
    return _count(codes, 0, count, ord("#")), triples + _count(codes, 0, count, ord("…"))
