"""UTF-8 in kernels. DuckDB's strings are always valid, so nothing is checked."""

import numpy as np
from numpy import int8, int64, uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel, load_u64

ONES, HIGH_BITS = uint64(0x0101010101010101), uint64(0x8080808080808080)  # of eight bytes at once
_BLOCK = 16
_PAYLOAD = (np.arange(256) & np.repeat([127, 63, 31, 15, 7], [128, 64, 32, 16, 16])).astype(np.uint8)  # of each byte


@helper
def decode(data: Array, at: int) -> tuple[int, int]:
    """The code point that starts at a byte, and where the next one starts."""
    lead = int(int64(data[uint64(at)]))
    if lead < 0x80:
        return lead, at + 1
    second = data[uint64(at + 1)] & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, at + 2
    third = data[uint64(at + 2)] & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | third, at + 3
    return (lead & 0x07) << 18 | second << 12 | third << 6 | data[uint64(at + 3)] & 0x3F, at + 4


@kernel
def decode_all(data: Array, start: int, stop: int, codes: Array) -> int:
    """Writes the code points, and returns their number. Text that mixes widths takes no branch that could be missed."""
    last, code = -1, uint64(0)
    for first in range(start, stop, _BLOCK):
        if first + _BLOCK <= stop and not (load_u64(data, first) | load_u64(data, first + 8)) & HIGH_BITS:
            for place in range(_BLOCK):
                codes[uint64(last + 1 + place)] = data[uint64(first + place)]
            last += _BLOCK
            continue
        for at in range(first, min(first + _BLOCK, stop)):
            byte = data[uint64(at)]
            goes_on = int8(byte) < -0x40
            last, code = last + (not goes_on), (code << uint64(6) if goes_on else uint64(0)) | uint64(_PAYLOAD[byte])
            codes[uint64(last)] = code
    return last + 1


@helper
def is_continuation(byte: int) -> bool:
    return byte & 0xC0 == 0x80
