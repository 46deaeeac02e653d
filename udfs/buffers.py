"""Arrow arrays as the NumPy arrays that kernels read and write."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]
LANES = 16  # float32s in a cache line


def string_buffers(texts: pa.Array) -> tuple[Array, Array]:
    """The UTF-8 bytes of a string array, and where in them each string starts (plus the last one's end)."""
    _, offsets, data = texts.buffers()
    width = np.int64 if texts.type in (pa.large_string(), pa.large_binary()) else np.int32
    bounds = np.frombuffer(offsets, width)[texts.offset : texts.offset + len(texts) + 1]
    content = np.frombuffer(data or b"", np.uint8)
    content.flags.writeable = False  # one array type, so one compilation
    return content, bounds.astype(np.int64)


def strings(data: Array, bounds: Array) -> pa.Array:
    """The inverse of `string_buffers`, for 32-bit bounds."""
    return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data))


def aligned(rows: int, columns: int, dtype: type[np.generic]) -> Array:
    """A zeroed matrix that starts on a cache line."""
    size = rows * columns * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(rows, columns)
