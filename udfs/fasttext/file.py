"""Read a supervised fastText model file (`.bin` or `.ftz`)."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from glothouse.udfs import cache
from glothouse.udfs.buffers import Array
from glothouse.udfs.errors import ResourceError

MAGIC = 793712314
SUPERVISED = 3
HIERARCHICAL, NEGATIVE_SAMPLING, SOFTMAX, ONE_VS_ALL = 1, 2, 3, 4
CENTROIDS = 256
LONGEST_NGRAM = 64


@dataclass(frozen=True)
class ModelFile:
    loss: int
    buckets: int
    shortest_ngram: int
    longest_ngram: int
    word_ngrams: int
    entries: list[bytes]  # words, then labels
    word_count: int
    label_counts: list[int]
    kept_buckets: Array | None  # of a pruned model: (bucket, row after the words' rows) pairs
    inputs: Array
    outputs: Array


class _Cursor:
    def __init__(self, path: Path) -> None:
        self.data = cache.mapped(path)
        self.at = 0

    def values(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from("<" + layout, self.data, self.at)
        self.at += struct.calcsize("<" + layout)
        return values

    def array(self, dtype: str, count: int) -> Array:
        _require(count >= 0)
        values = np.frombuffer(self.data, dtype, count, self.at)
        self.at += values.nbytes
        return values

    def string(self) -> bytes:
        start, end = self.at, self.data.find(b"\0", self.at)
        _require(end >= 0)
        self.at = end + 1
        return self.data[start:end]


def read(path: Path) -> ModelFile:
    with path.open("rb") as file:
        if file.read(4) != struct.pack("<i", MAGIC):
            raise ResourceError(f"{path} is not a fastText model. Name a .bin or .ftz file such as lid.176.bin.")
    try:
        return _parse(_Cursor(path), path)
    except (struct.error, ValueError, IndexError, OverflowError) as error:
        raise ResourceError(f"{path} is a damaged or cut-short fastText model. Download it again.") from error


def _require(condition: object) -> None:
    """Kernels check no bounds, so every size in the file is checked here."""
    if not condition:
        raise ValueError("inconsistent sizes")


def _parse(cursor: _Cursor, path: Path) -> ModelFile:
    _, version = cursor.values("2i")
    dimensions, word_ngrams, loss, kind, buckets, shortest, longest = cursor.values("i16x6i12x")
    if version > 12:
        raise ResourceError(f"{path} has fastText format {version}; the newest that glothouse reads is 12.")
    if kind != SUPERVISED:
        raise ResourceError(f"{path} holds word vectors, not a classifier. Name a model such as lid.176.bin.")
    if version == 11:
        longest = 0  # classifiers of that age had no character n-grams, whatever the file says
    size, word_count, label_count, _, kept_count = cursor.values("3i2q")
    entries, counts = [], []
    for _ in range(size):
        entries.append(cursor.string())
        counts.append(cursor.values("qx")[0])
    kept = cursor.array("<i4", 2 * kept_count).reshape(-1, 2) if kept_count >= 0 else None
    (quantised,) = cursor.values("?")
    inputs = _matrix(cursor, quantised)
    outputs = _matrix(cursor, cursor.values("?")[0] and quantised)

    _require(HIERARCHICAL <= loss <= ONE_VS_ALL and longest <= LONGEST_NGRAM and word_ngrams <= LONGEST_NGRAM)
    _require(word_count >= 0 and label_count > 0 and size == word_count + label_count)
    _require(buckets > 0 or (buckets == 0 and longest <= 0 and word_ngrams <= 1))
    _require(inputs.shape == (word_count + (buckets if kept is None else kept_count), dimensions))
    _require(outputs.shape == (label_count, dimensions) and dimensions > 0)
    _require(kept is None or ((kept >= 0) & (kept < (buckets, kept_count))).all())
    return ModelFile(
        loss, buckets, max(shortest, 1), max(longest, 0), word_ngrams,
        entries, word_count, counts[word_count:], kept, inputs, outputs,
    )  # fmt: skip


def _matrix(cursor: _Cursor, quantised: bool) -> Array:
    if not quantised:
        rows, columns = cursor.values("2q")
        return cursor.array("<f4", rows * columns).reshape(rows, columns)
    has_norms, rows, _, code_count = cursor.values("?2qi")
    matrix = _decode(cursor.array("u1", code_count), rows, cursor)
    if has_norms:
        matrix *= _decode(cursor.array("u1", rows), rows, cursor)
    return matrix


def _decode(codes: Array, rows: int, cursor: _Cursor) -> Array:
    """Undo product quantisation: each code picks a centroid for its share of the columns."""
    _, parts, width, last_width = cursor.values("4i")
    codes = codes.reshape(rows, parts)
    pieces = []
    for part in range(parts):
        columns = last_width if part == parts - 1 else width
        pieces.append(cursor.array("<f4", CENTROIDS * columns).reshape(CENTROIDS, columns)[codes[:, part]])
    return np.hstack(pieces)
