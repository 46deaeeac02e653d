"""Classes of Unicode characters, as a table that kernels index by code point."""

import functools
import sys
import unicodedata
from pathlib import Path

import numpy as np

from glothouse.udfs import cache
from glothouse.udfs.buffers import Array

LETTER, MARK, SPACE = 1, 2, 4


def _class_of(character: str) -> int:
    # Python alone takes the separators U+001C to U+001F for white space.
    is_space = character.isspace() and not "\x1c" <= character <= "\x1f"
    return {"L": LETTER, "M": MARK}.get(unicodedata.category(character)[0], 0) | SPACE * is_space


@functools.cache
def classes() -> Array:
    def write(path: Path) -> None:
        path.write_bytes(bytes(_class_of(chr(code)) for code in range(sys.maxunicode + 1)))

    return np.frombuffer(cache.mapped(cache.entry(f"characters-1/{unicodedata.unidata_version}", write)), np.uint8)
