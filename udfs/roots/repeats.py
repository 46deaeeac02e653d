"""How often the n-grams of one text occur. Most occur once, so a sieve keeps them out of the tally."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from glothouse.udfs import tally, units
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import fill, helper, kernel
from glothouse.udfs.tally import Tally
from glothouse.udfs.units import STEP

_CELLS_PER_NGRAM, _MOST_CELLS = 16, 1 << 24


class Counts(NamedTuple):
    sieve: Array
    seen: Tally
    reached: Array  # how many different n-grams occur at least once, twice and so on


def new_counts(offsets: Array) -> Counts:
    reached = units.room(offsets, np.int32)
    sieve = np.empty(min(2 * _CELLS_PER_NGRAM * len(reached), _MOST_CELLS), np.uint8)
    return Counts(sieve, tally.new_tally(len(reached)), reached)


@kernel
def count_ngrams(values: Array, length: int, size: int, counts: Counts) -> tuple[int, int]:
    """Fills `reached` from so many values, which are overwritten. Returns the n-grams, and the highest count filled."""
    ngrams = length - size + 1 if 0 < size <= length else 0
    doubtful = _keep_doubtful(values, ngrams, size, counts.sieve) if ngrams else 0
    reached, highest, parts = counts.reached, 2, tally.parts_for(doubtful)
    reached[1], reached[2] = ngrams - doubtful, 0
    for part in range(parts):
        slots = tally.clear_part(counts.seen, doubtful)
        for index in range(doubtful):
            key = units.mixed(values[uint64(index)])
            if tally.part_of(key, parts) == part:
                times = tally.add(counts.seen, slots, key)
                if times > highest:
                    highest, reached[times] = times, 0
                reached[uint64(times)] += 1
    return ngrams, highest


@helper
def _keep_doubtful(values: Array, ngrams: int, size: int, sieve: Array) -> int:
    """Replaces the values by the hashes of the n-grams that share their cell of the sieve with another."""
    bits = 1
    while 1 << bits < min(_CELLS_PER_NGRAM * ngrams, _MOST_CELLS):
        bits += 1
    fill(sieve, 0, 1 << bits, 0)
    rolling, weight, shift, kept = uint64(0), STEP, uint64(64 - bits), 0
    for index in range(size - 1):
        rolling, weight = (rolling + values[index]) * STEP, weight * STEP
    for index in range(ngrams):
        key = (rolling + values[uint64(index + size - 1)]) * STEP
        rolling, values[uint64(index)] = key - values[uint64(index)] * weight, key
        sieve[key >> shift] = sieve[key >> shift] << 1 | 1
    for index in range(ngrams):
        key = values[uint64(kept)] = values[uint64(index)]
        kept += sieve[key >> shift] > 1
    return kept
