"""Search, count and hash UTF-8 several bytes at a time, without decoding it."""

from numba import types
from numpy import int8, int32, int64, uint8, uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel, load_u64, popcount
from glothouse.udfs.units import STEP, mixed

_RUN = 128
_memchr = types.ExternalFunction("memchr", types.intp(types.uintp, types.intc, types.intp))


@helper
def find_byte(data: Array, at: int, stop: int, byte: int) -> int:
    """Its first place from `at` on, or `stop`."""
    found = _memchr(data.ctypes.data + uint64(at), byte, stop - at)
    return int(found - int64(data.ctypes.data)) if found else stop


@kernel
def count_byte(data: Array, start: int, stop: int, byte: int) -> int:
    total = 0
    while start + _RUN <= stop:  # counted in single bytes, of which a vector holds the most
        part = uint8(0)
        for at in range(_RUN):
            part = uint8(part + (data[uint64(start + at)] == uint8(byte)))
        total, start = total + int(part), start + _RUN
    for at in range(start, stop):
        total += data[uint64(at)] == byte
    return int(total)


@kernel
def count_chars(data: Array, start: int, stop: int) -> int:
    total = int32(0)
    for at in range(start, stop):
        total = int32(total + (int8(data[uint64(at)]) >= -0x40))
    return int(int64(total))


@helper
def bytes_before(flags: uint64) -> int:
    """Of eight bytes, how many come before the first that has a bit set."""
    return popcount(~flags & (flags - uint64(1))) >> 3


@helper
def first_bytes(word: uint64, count: int) -> uint64:
    """Of eight bytes, so many; the others become 0."""
    bits = uint64(4 * max(min(count, 8), 0))
    return word & ((uint64(1) << bits << bits) - uint64(1))


@kernel
def hash_bytes(data: Array, start: int, stop: int) -> uint64:
    state, last, at = uint64(stop - start), uint64(0), start
    while at + 8 < stop:
        state, at = state * STEP + mixed(load_u64(data, at)), at + 8
    if at + 8 <= len(data):
        last = first_bytes(load_u64(data, at), stop - at)
    else:
        for place in range(stop - at):
            last |= uint64(data[at + place]) << uint64(8 * place)
    return mixed(state * STEP + mixed(last))
