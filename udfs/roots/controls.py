"""Find the few texts that have control characters."""

import numpy as np
import pyarrow as pa
from numpy import uint8, uint64

from glothouse.udfs.buffers import Array, string_buffers
from glothouse.udfs.declare import udf
from glothouse.udfs.machine import helper, kernel


@udf(["TEXT"], "BOOLEAN", arrow=True)
def has_controls(texts: pa.Array) -> pa.Array:
    """Whether it has a control character other than tab and line feed, so that `without_controls` would change it."""
    found = np.zeros(len(texts), np.bool_)
    _find(*string_buffers(texts), found)
    return pa.array(found)


@kernel
def _find(data: Array, offsets: Array, found: Array) -> None:
    for text in range(len(found)):
        start, stop = offsets[text], offsets[text + 1]
        is_found = start < stop and _is_ascii_control(data[start])
        for at in range(start + 1, stop):
            before, byte = data[uint64(at - 1)], data[uint64(at)]
            is_found |= _is_ascii_control(byte) | (before == uint8(0xC2)) & (byte < uint8(0xA0))
        found[text] = is_found


@helper
def _is_ascii_control(byte: int) -> bool:
    return bool((byte < uint8(0x20)) & (byte != uint8(9)) & (byte != uint8(10)) | (byte == uint8(0x7F)))
