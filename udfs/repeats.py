"""Tell the hashes that occur once from the rest, without grouping them."""

import numpy as np
from numpy import uint8, uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import kernel


def may_repeat(hashes: Array) -> Array:
    """True for each that occurs more than once, and for at most about one in eight of the others."""
    cells, found = np.zeros(2 << len(hashes).bit_length(), uint8), np.empty(len(hashes), np.bool_)
    _mark_repeats(hashes, cells, found)
    return found


@kernel
def _mark_repeats(hashes: Array, cells: Array, found: Array) -> None:
    """A hash names one of the four low bits of a byte. The bit four places up says that it was named again."""
    mask = uint64(len(cells) - 1)
    for one in hashes:
        bit = uint8(1 << (one >> uint64(62)))
        cells[one & mask] |= bit | (cells[one & mask] & bit) << 4
    for row, one in enumerate(hashes):
        found[row] = cells[one & mask] & uint8(16 << (one >> uint64(62)))
