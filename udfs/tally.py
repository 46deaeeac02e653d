"""Count equal hashes within one text, in a table that is reused from text to text."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper


class Tally(NamedTuple):
    keys: Array
    counts: Array  # 0 marks a free slot


def new_tally(most_keys: int) -> Tally:
    size = 1 << int(most_keys * 3 // 2 + 16).bit_length()
    return Tally(np.empty(size, np.uint64), np.empty(size, np.int32))


@helper
def clear(tally: Tally, most_keys: int) -> int:
    """Empties as much of the table as so many keys need, and returns that size."""
    size = 16
    while size < 3 * most_keys and size < len(tally.keys):
        size *= 2
    for slot in range(size):
        tally.counts[slot] = 0
    return size


@helper
def _slot(tally: Tally, size: int, key: uint64) -> uint64:
    slot = key & uint64(size - 1)
    while (tally.counts[slot] != 0) & (tally.keys[slot] != key):
        slot = (slot + uint64(1)) & uint64(size - 1)
    return slot


@helper
def add(tally: Tally, size: int, key: uint64) -> int:
    """Counts a well-mixed key, and returns how often it has now been seen."""
    slot = _slot(tally, size, key)
    tally.keys[slot] = key
    tally.counts[slot] += 1
    return int(tally.counts[slot])


@helper
def count_of(tally: Tally, size: int, key: uint64) -> int:
    return int(tally.counts[_slot(tally, size, key)])
