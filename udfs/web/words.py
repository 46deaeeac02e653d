"""Signals over tokens."""

from numpy import uint64

from glothouse.udfs import tally, units
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import kernel
from glothouse.udfs.tally import Tally
from glothouse.udfs.web.classes import ANY_PUNCTUATION, LETTER, LINE_BREAK, PUNCTUATION, TERMINATOR
from glothouse.udfs.web.lines import span_hash


@kernel
def word_counts(kinds: Array, starts: Array, stops: Array, tokens: int) -> tuple[int, int, int, int]:
    """Tokens that are more than punctuation, their characters, tokens with a letter, and sentences."""
    content = chars = alphabetic = sentences = 0
    has_ended = is_new_line = True
    for token in range(tokens):
        any_has, all_have, has_content = 0, ANY_PUNCTUATION, False
        for at in range(starts[token], stops[token]):
            kind = kinds[uint64(at)]
            any_has, all_have = any_has | kind, all_have & kind
            has_content |= kind & (PUNCTUATION | TERMINATOR) == 0
        size = stops[token] - starts[token]
        content, chars, alphabetic = (
            content + has_content,
            chars + size * has_content,
            alphabetic + (any_has & LETTER != 0),
        )
        is_terminator = size == 1 and any_has & TERMINATOR != 0
        if is_new_line or (has_ended and not all_have):
            sentences, has_ended = sentences + 1, False
        has_ended, is_new_line = has_ended or is_terminator, kinds[stops[token]] & LINE_BREAK != 0
    return content, chars, alphabetic, sentences


@kernel
def distinct_listed(hashes: Array, tokens: int, listed: Array) -> int:
    found = 0
    for word in listed:
        for token in range(tokens):
            if hashes[token] == word:
                found += 1
                break
    return found


@kernel
def top_ngram_chars(hashes: Array, places: Array, tokens: int, size: int, ngrams: Array, seen: Tally) -> int:
    """The characters in all copies of the most frequent n-gram, the earliest of equals; 0 if none repeats."""
    for token in range(tokens):
        ngrams[token] = hashes[token]
    count, most = units.hash_windows(ngrams, tokens, size), 1
    slots = tally.clear(seen, count)
    for first in range(count):
        most = max(most, tally.add(seen, slots, ngrams[first]))
    for first in range(count if most > 1 else 0):
        if tally.count_of(seen, slots, ngrams[first]) == most:
            return int((places[first + size] - places[first] + size - 1) * most)
    return 0


@kernel
def repeated_ngram_chars(sums: Array, inverses: Array, places: Array, tokens: int, size: int, seen: Tally) -> int:
    """Over the tokens joined without spaces, where `places` has the start of each."""
    slots, total, first = tally.clear(seen, tokens), 0, 0
    while first + size <= tokens:
        start, stop = places[uint64(first)], places[uint64(first + size)]
        if tally.add(seen, slots, span_hash(sums, inverses, start, stop)) > 1:
            total, first = total + stop - start, first + size
        else:
            first += 1
    return total
