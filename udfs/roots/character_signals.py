"""ROOTS' indicators over characters."""

import math

import numpy as np
import pyarrow as pa
from numpy import uint64

from glothouse.udfs import units
from glothouse.udfs.buffers import Array, string_buffers
from glothouse.udfs.declare import udf
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.roots import classes, repeats
from glothouse.udfs.roots.repeats import Counts
from glothouse.udfs.utf8 import decode_all


@udf(["TEXT", "BIGINT"], "STRUCT(chars INTEGER, special DOUBLE, repetition DOUBLE)", arrow=True)
def character_signals(texts: pa.Array, ngram_sizes: pa.Array) -> pa.Array:
    """Characters, the share of special ones, and the share of n-grams that the most repeated make up."""
    data, offsets = string_buffers(texts)
    results, scratch = np.zeros((3, len(texts))), (units.room(offsets, np.uint32), repeats.new_counts(offsets))
    _measure(data, offsets, ngram_sizes.to_numpy(), classes.table(), *scratch, results)
    return pa.StructArray.from_arrays([results[0].astype(np.int32), *results[1:]], ["chars", "special", "repetition"])


@kernel
def _measure(
    data: Array, offsets: Array, sizes: Array, table: Array, codes: Array, counts: Counts, results: Array
) -> None:
    for text in range(len(sizes)):
        chars, special = decode_all(data, offsets[text], offsets[text + 1], codes), 0
        for char in range(chars):
            special += table[codes[uint64(char)]] & classes.SPECIAL != 0
        ngrams, highest = repeats.count_ngrams(codes, chars, sizes[text], counts)
        results[0, text], results[1, text] = chars, special / max(chars, 1)
        results[2, text] = _most_repeated(counts.reached, highest) / max(ngrams, 1)


@helper
def _most_repeated(reached: Array, highest: int) -> int:
    """The sum of the k largest counts. That needs no sorting: it is how many of them reach 1, plus 2, and so on."""
    total = top = min(int(math.sqrt(reached[1])), reached[2])
    for times in range(2, highest + 1):
        total += min(top, reached[times])
    return int(total)
