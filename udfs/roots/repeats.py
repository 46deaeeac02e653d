"""How often the n-grams of one text occur. Most occur once, so a sieve keeps them out of the tally."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from glothouse.udfs import tally, units
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import fill, helper, kernel
from glothouse.udfs.tally import Tally
from glothouse.udfs.units import STEP

_CELLS_PER_NGRAM = 8
_BLOCK = 1 << 20  # n-grams that are hashed at once. A text with more would fill any sieve that fits a cache


class Counts(NamedTuple):
    hashes: Array
    sieve: Array
    seen: Tally
    reached: Array  # how many different n-grams occur at least once, twice and so on


def new_counts(offsets: Array) -> Counts:
    reached = units.room(offsets, np.int32)
    hashes = np.empty(min(len(reached), _BLOCK), uint64)
    sieve = np.empty(2 * _CELLS_PER_NGRAM * len(hashes), np.uint8)
    return Counts(hashes, sieve, tally.new_tally(len(reached)), reached)


@kernel
def count_ngrams(values: Array, length: int, size: int, counts: Counts) -> tuple[int, int]:
    """Fills `reached` from so many values. Returns the number of n-grams, and the highest count that it filled."""
    ngrams, hashes, reached = length - size + 1 if 0 < size <= length else 0, counts.hashes, counts.reached
    reached[1], reached[2], highest, slots, parts = ngrams, 0, 2, 0, tally.parts_for(ngrams)
    for part in range(parts):
        for first in range(0, ngrams, _BLOCK):
            count = min(ngrams - first, _BLOCK)
            _hash(values[first:], count, size, hashes)
            doubtful = _keep_doubtful(hashes, count, counts.sieve) if count == ngrams else count
            if not first:
                slots = tally.clear_part(counts.seen, ngrams - count + doubtful)
            for index in range(doubtful):
                key = units.mixed(hashes[uint64(index)])
                if tally.part_of(key, parts) == part:
                    times = tally.add(counts.seen, slots, key)
                    if times > highest:
                        highest, reached[times] = times, 0
                    reached[uint64(times)] += 1
                    reached[1] -= 1  # it was taken for a new one
    return ngrams, highest


@helper
def _hash(values: Array, count: int, size: int, hashes: Array) -> None:
    rolling, weight = uint64(0), STEP
    for index in range(size - 1):
        rolling, weight = (rolling + values[index]) * STEP, weight * STEP
    for index in range(count):
        hashes[uint64(index)] = key = (rolling + values[uint64(index + size - 1)]) * STEP
        rolling = key - values[uint64(index)] * weight


@kernel
def _keep_doubtful(hashes: Array, count: int, sieve: Array) -> int:
    """Keeps those that share their cell of the sieve with another."""
    bits, kept = 1, 0
    while 1 << bits < _CELLS_PER_NGRAM * count:
        bits += 1
    fill(sieve, 0, 1 << bits, 0)
    for index in range(count):
        cell = hashes[uint64(index)] >> uint64(64 - bits)
        sieve[cell] = sieve[cell] << 1 | 1
    for index in range(count):
        key = hashes[uint64(kept)] = hashes[uint64(index)]
        kept += sieve[key >> uint64(64 - bits)] > 1
    return kept
