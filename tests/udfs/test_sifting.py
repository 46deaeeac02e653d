"""The kernels that take lines out of a text or count in a long one, against plain Python."""

import math
import random
import re

import numpy as np
import pyarrow as pa
import pytest

from glothouse.udfs.counts import word_lengths
from glothouse.udfs.roots.character_signals import character_signals
from glothouse.udfs.web.sifting import sift_lines
from glothouse.udfs.web.signals import quality_signals
from glothouse.udfs.web.texts import lines_with_words, post_scraped, without_symbol_lines

CHANCE, PIECES = random.Random(0), [*"   \n\n\r\t\x85\u2028\xa0||1é—", "\r\n", "ab", "ab cd ", "abcdefg"]
TEXTS = ["".join(CHANCE.choices(CHANCE.sample(PIECES, 6), k=CHANCE.randrange(40))) for _ in range(1000)]
LINES = [list(map(str.strip, text.splitlines())) for text in TEXTS]


def call(function, texts, *settings):
    return function(pa.array(["left out", *texts])[1:], *(pa.repeat(one, len(texts)) for one in settings)).to_pylist()


def test_post_scraping():
    lettered = ([line for line in own if sum(map(str.isalpha, line)) >= 3] for own in LINES)
    assert call(post_scraped, TEXTS, 3, True) == ["\n".join(dict.fromkeys(own)) for own in lettered]
    assert call(post_scraped, TEXTS, 0, False) == ["\n".join(own) for own in LINES]


def test_lines_with_words():
    def stays(line):
        return len(line.split()) >= 2 and max(map(len, line.split())) <= 7

    assert call(lines_with_words, TEXTS, "en", 2, 7) == ["\n".join(filter(stays, own)) for own in LINES]
    assert call(word_lengths, TEXTS) == [list(map(len, re.findall(r"[\S\x85]+", text))) for text in TEXTS]


@pytest.mark.parametrize("pattern", ["^ab|é$", "^$", "(?i)ask a desk|abcdefgh", "ask a desk cd ab"])
def test_sifting(pattern):
    pieces = [*"\n\n é¿ª", "ask a desk", "ASK A", " deſK", " cd ab", "abcd", "efgh", "a\u017fk a des\u212a"]
    texts = TEXTS + ["".join(CHANCE.choices(pieces, k=CHANCE.randrange(20))) for _ in range(2000)]
    for text, sifted in zip(texts, call(sift_lines, texts, pattern), strict=True):
        rest = [line for line in text.split("\n") if not re.search(pattern, line)]
        assert sifted == {"matches": text.count("\n") + 1 - len(rest), "rest": "\n".join(rest)}


def test_symbol_lines():
    plain = (re.sub("\r\n?", "\n", text).removesuffix("\n") for text in TEXTS)
    expected = [re.sub(r"(?m)^ *\|[| ]*(\n *\|[| ]*)*$", "\n", text) for text in plain]
    assert call(without_symbol_lines, TEXTS) == expected


def test_a_text_too_long_to_be_counted_at_once():
    half = np.random.default_rng(0).integers(0x4E00, 0x9E00, 2_200_000, np.uint32).tobytes().decode("utf-32-le")
    [by_character] = call(character_signals, [half * 2], 10)
    assert by_character["repetition"] == 2 * math.isqrt(len(half)) / (2 * len(half) - 9)
    [signals] = call(quality_signals, ["a b " * 2_200_000 + "a"], "en", "", 30, 2)
    assert signals["top_2_gram"] == 3 * 2_200_000 / signals["chars"]
