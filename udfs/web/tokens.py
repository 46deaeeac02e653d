"""A text's tokens, one after another without the space between them, and what the signals need to know of each."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel, load_u64, store
from glothouse.udfs.scanning import bytes_before
from glothouse.udfs.utf8 import HIGH_BITS, ONES
from glothouse.udfs.web.classes import (
    ANY_PUNCTUATION,
    LETTER,
    LINE_BREAK,
    PUNCTUATION,
    SPACE,
    TERMINATOR,
    UNSPACED,
)
from glothouse.udfs.web.source import Source, read
from glothouse.udfs.web.tokenizer import KEEPING_STOPS, Rules, is_listed, mark_stretch

HAS_LETTER, HAS_CONTENT, IS_PUNCTUATION, ENDS_SENTENCE, ENDS_LINE = (1 << bit for bit in range(5))
_WORD = HAS_LETTER | HAS_CONTENT
_LF, _BLANK, _COMMA, _DOT = b"\n ,."
_PADDING = 32


class Tokens(NamedTuple):
    joined: Array
    places: Array  # where each starts in `joined`, and where the last ends
    traits: Array


class Stretch(NamedTuple):
    """The characters between two spaces."""

    codes: Array  # at most 0xFFFF, as no rule names a higher one
    kinds: Array
    opens: Array


def new_tokens(size: int) -> Tokens:
    return Tokens(*(np.empty(size + _PADDING, kind) for kind in (np.uint8, np.int32, np.uint8)))


def new_stretch(size: int) -> tuple[Stretch, Array]:
    """Also its memory as 32-bit cells, a quarter more than `size`, which are free once the text is cut."""
    cells = np.empty(size + size // 4 + _PADDING, np.int32)
    codes, kinds = cells.view(np.uint16).reshape(2, -1)
    return Stretch(codes, kinds, np.empty(size + _PADDING, np.uint8)), cells


@helper
def _ascii_letters(word: uint64) -> int:
    """How many of eight bytes are such letters before the first that is not."""
    lower = word & ~HIGH_BITS | ONES * uint64(0x20)
    return bytes_before((word | ~(lower + ONES * uint64(0x1F)) | lower + ONES * uint64(0x05)) & HIGH_BITS)


@kernel
def tokenize(source: Source, text: int, rules: Rules, stretch: Stretch, tokens: Tokens) -> tuple[int, int]:
    """Returns the number of tokens, and the characters of those that have content."""
    data, (joined, places, traits) = source.data, tokens
    at, stop, count, size, content_chars = source.offsets[text], source.offsets[text + 1], 0, 0, 0
    while at < stop:
        if at + 17 < stop:  # most stretches are a few ASCII letters
            low, high = load_u64(data, at), load_u64(data, at + 8)
            length = _ascii_letters(low)
            length += _ascii_letters(high) * (length >> 3)
            after = data[uint64(at + length)]
            store(joined, size, low)
            store(joined, size + 8, high)
            if (after == _BLANK) | (after == _LF):
                places[uint64(count)], traits[uint64(count)] = size, _WORD | ENDS_LINE * (after == _LF)
                at, count, size = at + length + 1, count + (length > 0), size + length
                content_chars += length
                continue
            if _is_word_and_mark(data, at, length, rules):  # and most others are that and a comma or a full stop
                joined[uint64(size + length)] = after
                places[uint64(count)], traits[uint64(count)] = size, _WORD
                places[uint64(count + 1)] = size + length
                ends_line = ENDS_LINE * (data[uint64(at + length + 1)] == _LF)
                traits[uint64(count + 1)] = IS_PUNCTUATION | ENDS_SENTENCE * (after == _DOT) | ends_line
                at, count, size = at + length + 2, count + 2, size + length + 1
                content_chars += length
                continue
        first, chars, all_have, any_has, kind, following = at, 0, LETTER, 0, 0, at
        while at < stop:
            code, kind, following = read(source, at)
            if kind & SPACE:
                break
            stretch.codes[uint64(chars)], stretch.kinds[uint64(chars)] = min(code, 0xFFFF), kind
            stretch.opens[uint64(chars)] = False
            at, chars, all_have, any_has = following, chars + 1, all_have & kind, any_has | kind
        if chars:
            _copy(data, first, at, joined, size)
            if all_have and not any_has & (UNSPACED | PUNCTUATION | TERMINATOR):
                places[uint64(count)], traits[uint64(count)] = size, _WORD
                count, content_chars = count + 1, content_chars + chars
            else:
                mark_stretch(rules, stretch.codes, stretch.kinds, chars, stretch.opens)
                count, found = _add_marked(stretch, chars, tokens, count, size)
                content_chars += found
            traits[uint64(count - 1)] |= ENDS_LINE * (kind & LINE_BREAK != 0)
        size, at = size + at - first, following
    places[count] = size
    return count, content_chars


@helper
def _is_word_and_mark(data: Array, at: int, letters: int, rules: Rules) -> bool:
    """Whether `mark_stretch` would surely cut this stretch into its letters and one mark."""
    mark, after = data[uint64(at + letters)], data[uint64(at + letters + 1)]
    if not ((after == _BLANK) | (after == _LF)) & (letters > 0) & (rules.style != KEEPING_STOPS):
        return False
    is_lower = data[uint64(at + letters - 1)] >= ord("a")
    return mark == _COMMA or (mark == _DOT and is_lower and not is_listed(rules.whole, data, at, at + letters + 1))


@helper
def _copy(data: Array, start: int, stop: int, target: Array, at: int) -> None:
    if stop - start <= 16 and start + 16 <= len(data):
        store(target, at, load_u64(data, start))
        store(target, at + 8, load_u64(data, start + 8))
    else:
        for byte in range(stop - start):
            target[uint64(at + byte)] = data[uint64(start + byte)]


@helper
def _add_marked(stretch: Stretch, chars: int, tokens: Tokens, count: int, place: int) -> tuple[int, int]:
    char = content_chars = 0
    stretch.opens[chars] = True
    while char < chars:
        tokens.places[uint64(count)] = place
        first, any_has, all_have, has_content = char, 0, ANY_PUNCTUATION, False
        while char == first or not stretch.opens[uint64(char)]:
            kind, code = stretch.kinds[uint64(char)], stretch.codes[uint64(char)]
            any_has, all_have = any_has | kind, all_have & kind
            has_content |= kind & (PUNCTUATION | TERMINATOR) == 0
            place += 1 + (code >= 0x80) + (code >= 0x800) + (code == 0xFFFF and tokens.joined[place] >= 0xF0)
            char += 1
        tokens.traits[uint64(count)] = (
            HAS_LETTER * (any_has & LETTER != 0)
            | HAS_CONTENT * has_content
            | IS_PUNCTUATION * (all_have != 0)
            | ENDS_SENTENCE * (char - first == 1 and any_has & TERMINATOR != 0)
        )
        count, content_chars = count + 1, content_chars + (char - first) * has_content
    return count, content_chars
