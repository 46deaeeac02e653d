"""What one worker does to cluster whole components. Documents are numbered densely, in order of arrival."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.steps.stages import BATCH, Work

SCHEMA = pa.schema({"arrival": pa.int64(), "original": pa.int64(), "similarity": pa.float32()})
_MOST_COMPARED = 64  # kept members of one group, the latest first: pages of one template would make it quadratic
_FAULT = 1 << 16  # bytes that the system maps when one is read


class _State:
    """Zeroed arrays. Those that there is no room for lie in files, as a giant component's do."""

    def __init__(self, work: Work) -> None:
        self._work, self._free = work, 2 * work.room
        self._maps: list[mmap.mmap] = []

    def zeros(self, shape: tuple[int, ...], dtype: Any) -> Array:
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        if size <= self._free:
            self._free -= size
            return np.zeros(shape, dtype)
        with tempfile.TemporaryFile(dir=self._work.scratch) as file:
            file.truncate(size)
            self._maps.append(mmap.mmap(file.fileno(), 0))
        self._maps[-1].madvise(mmap.MADV_RANDOM)  # or one read would map megabytes
        return np.ndarray(shape, dtype, self._maps[-1])

    def stretches(self, count: int) -> Iterator[slice]:
        """Of so many rows. After each, the system keeps what it has room for, and the process stays small."""
        size = max(self._work.room // _FAULT, 256) if self._maps else BATCH
        for start in range(0, count, size):
            yield slice(start, min(start + size, count))
            for one in self._maps:
                one.madvise(mmap.MADV_DONTNEED)


def connected(work: Work, edges: str) -> tuple[Array, Array]:
    """The nodes of pairs that fit in memory, and for each the least of its component."""
    ends = np.array(list(work.connection.sql(edges).fetchnumpy().values()), np.int64)
    nodes, places = np.unique(ends, return_inverse=True)
    parents = np.zeros(len(nodes), np.int64)
    _unite(places.reshape(ends.shape), parents)
    _flatten(parents, 0, len(parents))
    return nodes, np.where(parents, nodes[parents - 1], nodes)


def verified(work: Work, groups: str, signed: Iterable[tuple[Array, Array]]) -> Iterator[pa.Table]:
    """`groups` is a table of (arrival, leader, band). `signed` gives arrivals and their sketches, for all of those.

    It may read the table `members`, which has each of those once.
    """
    state, is_chained = _State(work), work.arguments["is_chained"]
    arrivals = _arrivals(work, groups, state)
    count = len(arrivals)
    # This and `links` hold a document's number plus one, so that 0 is none.
    originals, similarities = state.zeros((count,), np.int64), state.zeros((count,), np.float32)
    links = state.zeros((count, work.arguments["bands"]), np.uint32 if count < 1 << 32 else np.int64)
    sketches = _sketches(signed, arrivals, state)
    work.connection.execute("drop table members")
    for rows in _by_document(work, groups, arrivals, state):
        (_chain if is_chained else _match)(rows, sketches, work.arguments["threshold"], links, originals, similarities)
    for part in state.stretches(count):
        if is_chained:
            _flatten(originals, part.start, part.stop)
        found = part.start + np.flatnonzero(originals[part])
        yield pa.table([arrivals[found], arrivals[originals[found] - 1], similarities[found]], schema=SCHEMA)


def _arrivals(work: Work, groups: str, state: _State) -> Array:
    members = f"select arrival from {groups} union select leader from {groups}"
    work.connection.execute(f"create or replace temp table members as {members} order by 1")
    arrivals, count = state.zeros((len(work.connection.table("members")),), np.int64), 0
    for rows in work.rows("from members"):
        for part in state.stretches(len(rows)):
            arrivals[count:][part] = rows["arrival"][part].to_numpy()
        count += len(rows)
    return arrivals


def _sketches(signed: Iterable[tuple[Array, Array]], arrivals: Array, state: _State) -> Array:
    sketches = None
    for own, values in signed:
        sketches = state.zeros((len(arrivals), values.shape[1]), np.uint16) if sketches is None else sketches
        order = np.argsort(own, kind="stable")  # they mostly are in order
        for part in state.stretches(len(own)):
            sketches[np.searchsorted(arrivals, own[order[part]])] = values.take(order[part], 0)
    assert sketches is not None, "candidates have signatures"
    return sketches


def _by_document(work: Work, groups: str, arrivals: Array, state: _State) -> Iterator[Array]:
    """Columns of document, leader and band, in order. No document's rows are parted."""
    unsettled = np.empty((3, 0), np.int64)
    for table in work.rows(f"select arrival, leader, band from {groups} order by arrival, band"):
        columns = np.array([column.to_numpy() for column in table.columns], np.int64)
        for part in state.stretches(len(table)):
            columns[:2, part] = np.searchsorted(arrivals, columns[:2, part])
            rows = np.hstack([unsettled, columns[:, part]])
            whole = int(np.searchsorted(rows[0], rows[0, -1]))
            yield np.ascontiguousarray(rows[:, :whole])
            unsettled = np.ascontiguousarray(rows[:, whole:])
    yield unsettled


@helper
def _similarity(sketches: Array, one: int, other: int) -> float:
    equal = np.int32(0)
    for place in range(sketches.shape[1]):
        equal = np.int32(equal + (sketches[one, place] == sketches[other, place]))
    return float(equal / sketches.shape[1])


@kernel
def _match(rows: Array, sketches: Array, threshold: float, links: Array, originals: Array, similarities: Array) -> None:
    """In order of arrival, match each document to its likest kept candidate, or keep it.

    A group's kept members form a list that starts at its leader, through `links[member, band]`.
    """
    first = 0
    while first < rows.shape[1]:
        document, stop, best, best_similarity = rows[0, first], first, -1, 0.0
        while stop < rows.shape[1] and rows[0, stop] == document:
            member, band, compared = rows[1, stop], rows[2, stop], 0
            while member >= 0 and compared <= _MOST_COMPARED:
                similarity = 0.0 if originals[member] or member == best else _similarity(sketches, document, member)
                if similarity > best_similarity or (similarity == best_similarity and member < best):
                    best, best_similarity = member, similarity
                member, compared = np.int64(links[member, band]) - 1, compared + 1
            stop += 1
        if best >= 0 and best_similarity >= threshold:
            originals[document], similarities[document] = best + 1, best_similarity
        else:
            for row in range(first, stop):
                leader, band = rows[1, row], rows[2, row]
                links[document, band], links[leader, band] = links[leader, band], document + 1
        first = stop


@helper
def _root(parents: Array, node: int) -> int:
    while parents[node]:
        parent = parents[node] - 1
        if parents[parent]:
            parents[node] = parents[parent]
        node = parents[node] - 1
    return node


@helper
def _join(parents: Array, one: int, other: int) -> None:
    """Of two roots."""
    if one != other:
        parents[max(one, other)] = min(one, other) + 1


@kernel
def _unite(rows: Array, parents: Array) -> None:
    for row in range(rows.shape[1]):
        _join(parents, _root(parents, rows[0, row]), _root(parents, rows[1, row]))


@kernel
def _chain(rows: Array, sketches: Array, threshold: float, links: Array, parents: Array, similarities: Array) -> None:
    """In order of arrival, join each document to every candidate that it resembles. A group's list has all members."""
    for row in range(rows.shape[1]):
        document, leader, band = rows[0, row], rows[1, row], rows[2, row]
        member, compared = leader, 0
        while member >= 0 and compared <= _MOST_COMPARED:
            one, other = _root(parents, document), _root(parents, member)
            similarity = -1.0 if one == other else _similarity(sketches, document, member)
            if similarity >= threshold:
                _join(parents, one, other)
                similarities[document] = max(similarities[document], similarity)
            member, compared = np.int64(links[member, band]) - 1, compared + 1
        links[document, band], links[leader, band] = links[leader, band], document + 1


@kernel
def _flatten(parents: Array, start: int, stop: int) -> None:
    for node in range(start, stop):
        if parents[node]:
            parents[node] = _root(parents, node) + 1
