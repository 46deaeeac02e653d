"""ROOTS' cleaning and indicators on odd texts, against plain Python."""

import collections
import itertools
import math
import random
import re

import numpy as np

from glothouse.udfs import characters, word_lists
from glothouse.udfs.roots.character_signals import character_signals
from glothouse.udfs.roots.cleaning import clean_text
from glothouse.udfs.roots.controls import has_controls
from glothouse.udfs.roots.word_signals import word_signals
from glothouse.udfs.shingles import shingle_hashes, simhash
from tests.udfs.test_sifting import call

SPECIAL, SPACES = ("".join(characters.listed(name)) for name in ("roots_special", "roots_spaces"))
CHANCE = random.Random(0)
PIECES = [*"    \n\t\r\0\x7f\x84\xa0\u3000\ufffc/.(1Aé中—𝒜", "ab", "ab cd ", "a" * 20, "www", "http", "href", ".com"]
TEXTS = ["".join(CHANCE.choices(CHANCE.sample(PIECES, 7), k=CHANCE.randrange(60))) for _ in range(600)]


def ngram_counts(units, size):
    return collections.Counter(tuple(units[at : at + size]) for at in range(len(units) - size + 1)).values()


def test_cleaning():
    def stays(token):
        core = token.strip(SPECIAL)
        return (0 < len(token) <= 8 or 0 < len(core) <= 8) and not re.search(r"http|www|\.com|href|//", core)

    def joined(text, separators):
        if not separators:
            return text * stays(text)
        return separators[0].join(filter(None, (joined(part, separators[1:]) for part in text.split(separators[0]))))

    uniform = [re.sub(f"[{SPACES}]", " ", text.strip()) for text in TEXTS]
    assert call(clean_text, TEXTS, 0) == uniform
    assert call(clean_text, TEXTS, 8) == [joined(text, "\n\t ") for text in uniform]
    assert call(has_controls, TEXTS) == [bool(re.search("[\0\r\x7f\x84]", text)) for text in TEXTS]


def test_characters():
    for text, found in zip(TEXTS, call(character_signals, TEXTS, 4), strict=True):
        counts = sorted(ngram_counts(text, 4), reverse=True)
        top = counts[: min(math.isqrt(len(counts)), len(counts) - counts.count(1))]
        special = sum(one in SPECIAL for one in text) / max(len(text), 1)
        assert found == {"chars": len(text), "special": special, "repetition": sum(top) / max(sum(counts), 1)}


def test_words_and_pairs():
    listed = ["ab", "ab cd", "é a"]
    name, _ = word_lists.store({"vi": listed})
    for text, found in zip(TEXTS, call(word_signals, TEXTS, "vi", "spaced pairs", 2, name, ""), strict=True):
        words = list(filter(None, (token.strip(SPECIAL) for token in re.split("[ \t\n]", text.lower()))))
        counts, pairs = ngram_counts(words, 2), map(" ".join, itertools.pairwise(words))
        assert found == {
            "words": len(words),
            "repetition": sum(count for count in counts if count > 1) / max(sum(counts), 1),
            "closed_class": min(sum(one in listed for one in [*words, *pairs]) / max(len(words), 1), 1),
            "flagged": None,
        }


def test_a_text_that_is_read_in_parts():
    text = " ".join(CHANCE.choices(["é中ab", "cd", "𝒜", "x" * 9], k=8000))
    [found] = call(word_signals, [text], "", "spaces", 7, "", "")
    assert found["words"] == 8000
    assert found["repetition"] == sum(count for count in ngram_counts(text.split(), 7) if count > 1) / 7994
    for style in "roots_words", "roots_characters":
        hashes = np.array(call(shingle_hashes, [text], style, 6)[0], np.uint64)
        majority = (2 * np.count_nonzero(hashes & np.uint64(1 << bit)) > len(hashes) for bit in range(64))
        assert call(simhash, [text], style, 6) == [sum(int(is_set) << bit for bit, is_set in enumerate(majority))]
