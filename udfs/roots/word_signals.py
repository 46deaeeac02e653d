"""ROOTS' indicators over words: tokens in lower case, without the special characters at their ends."""

import functools

import numpy as np
import pyarrow as pa
from numpy import uint64

from glothouse.udfs import hash_sets, units, word_lists
from glothouse.udfs.arguments import distinct
from glothouse.udfs.buffers import Array, string_buffers
from glothouse.udfs.declare import udf
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.roots import classes, repeats
from glothouse.udfs.roots.classes import LOWER, LOWER_IS_SPECIAL, SPECIAL, SPLITS, UNSPACED
from glothouse.udfs.roots.repeats import Counts
from glothouse.udfs.utf8 import decode, decode_all, is_continuation

_BASE, _PAIR_BASE = uint64(0xD1342543DE82EF95), uint64(0xA0761D6478BD642F)
_BLOCK = 1 << 12  # bytes that are decoded at once
_NAMES = ["words", "repetition", "closed_class", "flagged"]


@functools.cache
def _hashed(lists: str, language: str, joiner: str | None) -> Array:
    """With a joiner, an entry also stands for each pair of words that it can be cut into."""
    words = word_lists.load(lists).get(language, [])
    if not words:
        return hash_sets.new_set([])
    hashes = _hashes_of(words)
    if joiner is not None:
        cuts = [(word, at) for word in words for at in range(1, len(word)) if word.startswith(joiner, at)]
        heads, tails = [word[:at] for word, at in cuts], [word[at + len(joiner) :] for word, at in cuts]
        hashes = np.append(hashes, _hashes_of(heads) * _PAIR_BASE + _hashes_of(tails))
    return hash_sets.new_set(hashes.tolist())


def _hashes_of(words: list[str]) -> Array:
    hashes = np.zeros(len(words), uint64)
    _hash_whole(*string_buffers(pa.array(words, pa.string())), classes.table(), hashes)
    return hashes


@kernel
def _hash_whole(data: Array, offsets: Array, table: Array, hashes: Array) -> None:
    for word in range(len(hashes)):
        at = offsets[word]
        while at < offsets[word + 1]:
            code, at = decode(data, at)
            hashes[word] = _extended(hashes[word], table[code])


@helper
def _extended(word: uint64, kind: int) -> uint64:
    return word * _BASE + uint64(kind & LOWER) + uint64(1)


@udf(
    ["TEXT", "TEXT", "TEXT", "BIGINT", "TEXT", "TEXT"],
    "STRUCT(words INTEGER, repetition DOUBLE, closed_class DOUBLE, flagged DOUBLE)",
    arrow=True,
)
def word_signals(
    texts: pa.Array, language: pa.Array, splitting: pa.Array, ngram_size: pa.Array,
    closed_class: pa.Array, flagged: pa.Array,
) -> pa.Array:  # fmt: skip
    """Words; the share of word n-grams that repeat; the shares on two word lists, null where the language has none.

    `splitting` holds `characters` if those of unspaced scripts are words, and `pairs` or `spaced pairs` if two
    words in a row are also looked up.
    """
    settings, which = distinct(language, splitting, closed_class, flagged)  # a batch has dozens of languages
    plans = [_plan(*one) for one in settings]
    styles, lists = np.array([style for style, _ in plans]), [one for _, own in plans for one in own]
    bounds, (data, offsets) = np.cumsum([0, *map(len, lists)]), string_buffers(texts)
    results, scratch = (
        np.zeros((4, len(texts))),
        (np.empty(_BLOCK + 4, np.uint32), units.room(offsets), repeats.new_counts(offsets)),
    )
    by_settings = styles, np.concatenate(lists), bounds
    _measure(data, offsets, which, ngram_size.to_numpy(), *by_settings, classes.table(), *scratch, results)
    shares = [pa.array(row, mask=np.isnan(row)) for row in results[2:]]
    return pa.StructArray.from_arrays([results[0].astype(np.int32), results[1], *shares], _NAMES)


def _plan(language: str, splitting: str, *lists: str) -> tuple[tuple[int, bool], list[Array]]:
    """Which characters are words alone, whether pairs are looked up, and the sets of listed words."""
    joiner = " " if "spaced pairs" in splitting else "" if "pairs" in splitting else None
    style = UNSPACED * ("characters" in splitting), joiner is not None
    return style, [_hashed(one, language, joiner) for one in lists]


@kernel
def _measure(
    data: Array, offsets: Array, which: Array, ngram_sizes: Array, styles: Array, lists: Array, bounds: Array,
    table: Array, codes: Array, hashes: Array, counts: Counts, results: Array,
) -> None:  # fmt: skip
    for text in range(len(which)):
        own, start, stop = which[text], offsets[text], offsets[text + 1]
        count, results[0, text] = _hash_words(data, start, stop, table, styles[own, 0], codes, hashes)
        for kind in range(2):
            slots = lists[bounds[2 * own + kind] : bounds[2 * own + kind + 1]]
            results[2 + kind, text] = _listed_share(hashes, count, styles[own, 1], slots) if len(slots) > 1 else np.nan
        ngrams, _ = repeats.count_ngrams(hashes, count, ngram_sizes[text], counts)
        results[1, text] = (ngrams - counts.reached[1] + counts.reached[2]) / max(ngrams, 1)


@kernel
def _hash_words(
    data: Array, at: int, stop: int, table: Array, alone: int, codes: Array, hashes: Array
) -> tuple[int, int]:
    """The number of words in lower case, and as written: lowering makes a few letters special.

    It has no branch on where words end, which no processor could predict.
    """
    count, written, before, is_written = 0, 0, 0, False
    running, word, is_open = uint64(0), uint64(0), False
    while at < stop:
        first, at = at, min(at + _BLOCK, stop)
        while at < stop and is_continuation(data[at]):
            at += 1
        for char in range(decode_all(data, first, at, codes)):
            kind = int(table[codes[uint64(char)]])
            ends, is_letter = kind & (SPLITS | alone) | before != 0, kind & LOWER_IS_SPECIAL == 0
            hashes[uint64(count)] = word
            count, written = count + (ends & is_open), written + (ends & is_written)
            is_open, is_written = is_open & (not ends), is_written & (not ends) | (kind & SPECIAL == 0)
            running = _extended(running if is_open else uint64(0), kind)
            word, is_open, before = running if is_letter else word, is_open | is_letter, kind & alone
    hashes[count] = word
    return count + is_open, written + is_written


@kernel
def _listed_share(hashes: Array, count: int, has_pairs: int, slots: Array) -> float:
    hits = 0
    for index in range(count):
        hits += hash_sets.holds(slots, hashes[uint64(index)])
        if has_pairs and index:
            hits += hash_sets.holds(slots, hashes[uint64(index - 1)] * _PAIR_BASE + hashes[uint64(index)])
    return min(hits / max(count, 1), 1.0)
