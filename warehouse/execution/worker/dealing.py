"""Put rows in piles by a byte of their key, which is far quicker than sorting them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from glothouse.core.model import SLOTS
from glothouse.udfs.buffers import Array

LUMP_ROWS = 1 << 16  # of a few numbers each, so that they are dealt within the processor's cache
_PILES, _MOST_HELD, _FEWEST_IN_A_GROUP = 64, 64 << 20, 1 << 15


def deal(rows: pa.RecordBatch, places: Array, piles: list[list[pa.RecordBatch]]) -> None:
    """Add each row to the pile that its byte in `places` names."""
    dealt, start = rows.take(np.argsort(places, kind="stable")), 0
    for pile, count in zip(piles, np.bincount(places).tolist(), strict=False):
        if count:
            pile.append(dealt.slice(start, count))
        start += count


def write_run(lumps: pa.RecordBatchReader, lot: int, key: str, room: int, path: Path) -> None:
    """Rows of integers that end with their `_slot`. Each row group of the file has a narrow range of slots."""
    *own, slot = lumps.schema
    schema = pa.schema([*own, slot.with_nullable(False), pa.field("_lot", pa.int32(), nullable=False)])
    # The high bytes of most numbers are alike, so they compress once they stand together. A key is mostly a hash.
    with pq.ParquetWriter(
        path, schema, compression={name: "none" if name == key else "lz4" for name in schema.names},
        column_encoding={name: "BYTE_STREAM_SPLIT" for name in schema.names if name != key}, use_dictionary=False,
        write_statistics=["_slot", "_lot"], write_batch_size=8192, data_page_size=1 << 17, store_schema=False,
    ) as writer:  # fmt: skip
        for rows in _groups(lumps, min(room, _MOST_HELD)):
            writer.write_batch(pa.record_batch([*rows.columns, np.full(len(rows), lot, np.int32)], schema=schema))


def _groups(lumps: Iterable[pa.RecordBatch], room: int) -> Iterator[pa.RecordBatch]:
    piles, size = [list[pa.RecordBatch]() for _ in range(_PILES)], 0
    for rows in lumps:
        deal(rows, (rows["_slot"].to_numpy() // (SLOTS // _PILES)).astype(np.uint8), piles)
        if (size := size + rows.nbytes) > room:
            yield from _emptied(piles)
            size = 0
    yield from _emptied(piles)


def _emptied(piles: list[list[pa.RecordBatch]]) -> Iterator[pa.RecordBatch]:
    """Small piles are joined, by a power of two, so that their ends are also those of buckets."""
    count = sum(len(rows) for pile in piles for rows in pile)
    width = max(_PILES >> (count // (2 * _FEWEST_IN_A_GROUP)).bit_length(), 1)
    for first in range(0, _PILES, width):
        if held := [rows for pile in piles[first : first + width] for rows in pile]:
            yield pa.concat_batches(held)
    piles[:] = ([] for _ in piles)
