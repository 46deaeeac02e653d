"""Spans of text that have occurred before, anywhere in the corpus.

The query gives (doc_id, arrival, key, text), and only texts with the same `key` are compared. They are cut into
passages as windows.py describes. Those that can share a window meet in a bucket, where their bytes are compared.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from glothouse.udfs.buffers import Array, string_buffers
from glothouse.udfs.declare import step
from glothouse.udfs.steps import windows
from glothouse.udfs.steps.stages import Item, Post, Stage, Work

SCHEMA = pa.schema({"doc_id": pa.int64(), "start_byte": pa.int32(), "end_byte": pa.int32()})
_PASSAGES = pa.schema(
    {"key": pa.uint64(), "arrival": pa.int64(), "start": pa.int32(), "doc_id": pa.int64(), "text": pa.binary()}
)
_READING, _COMPARING, _MERGING = range(3)
_LABEL_BYTES = 32  # of a passage, besides its text
_WINDOW_BYTES = 12  # of room, for each window of the key that is being searched
_CHUNK = 2 << 20  # bytes of text that are cut at once
_SHORTEST_RUN = 12  # shorter ones would be too common
_LAST_ROUND = 4  # each leaves one copy of a window in many thousand


@step(SCHEMA)
def repeated_spans(*_: Any, size: int, is_in_bytes: bool) -> Iterator[Item]:
    """Each span is a union of windows of that size, each of which starts after its first copy has ended."""
    if size > 0:
        yield Stage(_read, (_READING,), "shard")


def _read(work: Work) -> Iterator[Item]:
    size = work.arguments["size"]
    for rows in work.rows(f"select key, arrival::int64 as arrival, 0 as start, doc_id, text from ({work.query})", 2048):
        yield from _cut(work, rows, min(max(size // 4, _SHORTEST_RUN), size), 0)


def _cut(work: Work, rows: pa.Table, run: int, round_no: int) -> Iterator[Post]:
    size = work.arguments["size"]
    growth = 1 + 2 * (size + _LABEL_BYTES) // (size - run + 2)
    for chunk in _chunks(rows, min(_CHUNK, work.room // growth), windows.WIDEST * size):
        texts = _texts(chunk, is_plain=False)
        is_copy = (found := _passages(work, texts, run))[:, -1] > 0
        yield _spans(chunk, texts, *found.compress(is_copy, 0).T[:3])
        text, start, stop, key, _ = found.compress(~is_copy, 0).T.copy()
        offsets = np.r_[0, np.cumsum(stop - start)].astype(np.int32)
        data = np.empty(offsets[-1] + 32, np.uint8)
        windows.gather(texts.data, start, offsets, data)
        columns = [
            key.view(np.uint64), texts.arrivals[text], _in_document(texts, text, start), chunk["doc_id"].take(text),
            pa.Array.from_buffers(pa.binary(), len(text), [None, pa.py_buffer(offsets), pa.py_buffer(data)]),
        ]  # fmt: skip
        yield Post(Stage(_compare, (_COMPARING, round_no)), "passages", pa.table(columns, schema=_PASSAGES))


def _chunks(rows: pa.Table, size: int, overlap: int) -> Iterator[pa.Table]:
    """Of about that many bytes. A longer text comes in parts, which overlap so that each window is whole in one."""
    size = max(size, 4 * overlap)
    for batch in rows.to_batches():
        (data, offsets), first = string_buffers(batch["text"]), 0
        while first < len(batch):
            stop = int(np.searchsorted(offsets, offsets[first] + size, "right")) - 1
            if stop > first:
                yield pa.table(batch[first:stop])
            else:
                row, text = batch.drop_columns("text")[first:].take([0]), data[offsets[first] : offsets[first + 1]]
                for at in range(0, len(text), size):
                    start, end = _character_at(text, at), _character_at(text, at + size + overlap)
                    part = {"start": [row["start"][0].as_py() + start], "text": [text[start:end].tobytes()]}
                    yield pa.table(row.to_pydict() | part, schema=_PASSAGES)
            first = max(stop, first + 1)


def _character_at(text: Array, at: int) -> int:
    """Where it starts, unless the text itself starts inside it."""
    while 0 < at < len(text) and text[at] & 0xC0 == 0x80:
        at -= 1
    return at


def _texts(rows: pa.Table, is_plain: bool) -> windows.Texts:
    """Unless they are plain already, line feeds become spaces, in a copy that has room to be read past its end."""
    data, offsets = string_buffers(rows["text"].chunk(0))
    if not is_plain:
        own, offsets = data[offsets[0] : offsets[-1]], offsets - offsets[0]
        data = np.empty(len(own) + 32, np.uint8)
        np.add(own, (own == ord("\n")) * np.uint8(ord(" ") - ord("\n")), out=data[: len(own)])
        data.flags.writeable = False
    return windows.Texts(data, offsets, *(rows[name].to_numpy() for name in ("key", "arrival", "start")))


def _ruler(work: Work, texts: windows.Texts) -> windows.Ruler:
    return windows.ruler(work.arguments["size"], work.arguments["is_in_bytes"], int(np.diff(texts.offsets).max()))


def _passages(work: Work, texts: windows.Texts, run: int) -> Array:
    ruler, order = _ruler(work, texts), np.lexsort((texts.starts, texts.arrivals))
    hashes, found = np.empty((2, len(ruler.places)), np.uint32), np.empty((len(texts.data), 5), np.int64)
    found = found[: windows.cut_passages(texts, order, ruler, run, hashes, found)]
    windows.mark_copies(texts, found, np.zeros(2 << len(found).bit_length(), np.int32))
    return found


def _in_document(texts: windows.Texts, text: Array, places: Array) -> Array:
    within: Array = texts.starts[text] + places - texts.offsets[text]
    return within.astype(np.int32)


def _spans(rows: pa.Table, texts: windows.Texts, text: Array, starts: Array, stops: Array) -> Post:
    """A document's id is the key, so that the spans end up in the order that lets a shard find its own."""
    keys = rows["doc_id"].to_numpy()[text].astype(np.uint64) << np.uint64(1)
    ends = [_in_document(texts, text, places) for places in (starts, stops)]
    return Post(Stage(_merge, (_MERGING,)), "spans", pa.table([keys, *ends], ["key", "start", "stop"]))


def _compare(work: Work) -> Iterator[Item]:
    """A key with too much text is cut again, into single windows. Of their copies, few are then passed on."""
    (_, round_no), size = work.order, work.arguments["size"]
    if not work.fits and round_no < _LAST_ROUND:
        for rows in work.read("passages"):
            yield from _cut(work, rows.combine_chunks(), size, round_no + 1)
        return
    rows = pa.concat_tables(work.read("passages")).combine_chunks()
    texts = _texts(rows, is_plain=True)
    order, keys = _sorted(texts.keys)
    firsts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    counts = np.add.reduceat(np.diff(texts.offsets)[order] - size + 1, firsts)
    is_crowded = (counts * _WINDOW_BYTES > work.room) & (round_no < _LAST_ROUND)
    if is_crowded.any():
        is_cut = np.repeat(is_crowded, np.diff(np.r_[firsts, len(order)]))
        yield from _cut(work, rows.take(order[is_cut]), size, round_no + 1)
        order = order[~is_cut]
    most = int(counts[~is_crowded].max(initial=1))
    table, listed = np.empty(8 * most, np.int32), np.empty((most, 4), np.int64)
    found = np.empty((len(order) + len(texts.data) // size, 3), np.int64)
    yield _spans(rows, texts, *found[: windows.later_copies(texts, order, _ruler(work, texts), table, listed, found)].T)


def _sorted(keys: Array) -> tuple[Array, Array]:
    """Their order, and the keys in it. Sorting values is far quicker than `argsort`, so the places ride in low bits."""
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    order = (np.sort(keys & ~low | np.arange(len(keys), dtype=np.uint64)) & low).view(np.int64)
    nearly = keys[order]
    mended = np.argsort(nearly, kind="stable")
    return order[mended], nearly[mended]


def _merge(work: Work) -> Iterator[Item]:
    """Join the spans that overlap or touch. For that, starts and stops can be sorted apart."""
    merged: list[Array] = []
    for rows in work.read("spans"):
        own = [column.to_numpy() for column in rows.columns]
        keys, starts, stops = map(np.concatenate, zip(merged, own, strict=True)) if merged else own
        numbered = pa.array(keys).dictionary_encode()
        distinct = numbered.dictionary.to_numpy()
        documents = (np.argsort(np.argsort(distinct)) << 32)[numbered.indices.to_numpy()]
        starts, stops = np.sort(documents | starts), np.sort(documents | stops)
        is_gap = starts[1:] > stops[:-1]
        starts, stops = starts[np.r_[True, is_gap]], stops[np.r_[is_gap, True]]
        merged = [np.sort(distinct)[starts >> 32], starts.astype(np.int32), stops.astype(np.int32)]
    yield pa.table([(merged[0] >> np.uint64(1)).astype(np.int64), *merged[1:]], schema=SCHEMA)
