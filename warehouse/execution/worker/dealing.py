"""Put rows in piles by a byte of their key, which is far quicker than sorting them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from glothouse.udfs.buffers import Array

LUMP_ROWS = 1 << 16  # of a few numbers each, so that they are dealt within the processor's cache
_ADDED = ["_slot", "_lot"]
_PILES, _MOST_HELD, _FEWEST_IN_A_GROUP = 64, 64 << 20, 1 << 15


def deal(rows: pa.RecordBatch, places: Array, piles: list[list[pa.RecordBatch]]) -> None:
    """Add each row to the pile that its byte in `places` names."""
    dealt, start = rows.take(np.argsort(places, kind="stable")), 0
    for pile, count in zip(piles, np.bincount(places).tolist(), strict=False):
        if count:
            pile.append(dealt.slice(start, count))
        start += count


def write_run(lumps: pa.RecordBatchReader, slots: range, room: int, path: Path) -> None:
    """Rows of integers, whose `_slot` is one of these. Each row group of the file has a narrow range of slots."""
    schema = pa.schema(one.with_nullable(one.name not in _ADDED) for one in lumps.schema)  # which is quicker
    # The high bytes of most numbers are alike, so they compress once they stand together. Those of hashes do not.
    packed = [one.name for one in schema if one.type != pa.uint64()]
    with pq.ParquetWriter(
        path, schema, compression=dict.fromkeys(schema.names, "none") | dict.fromkeys(packed, "lz4"),
        column_encoding=dict.fromkeys(packed, "BYTE_STREAM_SPLIT"), use_dictionary=False, write_statistics=_ADDED,
        write_batch_size=8192, data_page_size=1 << 17, store_schema=False,
    ) as writer:  # fmt: skip
        for rows in _groups(lumps, slots, min(room, _MOST_HELD)):
            writer.write_batch(pa.record_batch(rows.columns, schema=schema))


def _groups(lumps: Iterable[pa.RecordBatch], slots: range, room: int) -> Iterator[pa.RecordBatch]:
    piles, size = [list[pa.RecordBatch]() for _ in range(_PILES)], 0
    pile_of_slot = ((np.arange(slots.stop) - slots.start) * _PILES // len(slots)).astype(np.uint8)
    for rows in lumps:
        deal(rows, pile_of_slot.take(rows["_slot"].to_numpy()), piles)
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
