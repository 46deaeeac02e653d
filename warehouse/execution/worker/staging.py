"""Run stages of a step in a worker, and carry their mail."""

import array
import contextlib
import itertools
import pkgutil
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from glothouse.core import tasks
from glothouse.core.errors import explained
from glothouse.core.mail import KEPT, PILES, RESULT, TOP_BYTE, Address, Deliver, Parcel, Sent, Stretch, kept_folder
from glothouse.core.model import SHARD, WHOLE, Model
from glothouse.execution.worker import dealing
from glothouse.project import engine
from glothouse.storage.files import SCRATCH, Files
from glothouse.storage.partitions import partition_key
from glothouse.udfs.steps.stages import BATCH, Item, Keep, Post, Stage, Work

if TYPE_CHECKING:
    from glothouse.execution.worker.session import Session

_LUMP = 4 << 20


class Deferred(Exception):
    """The step needs the other workers. The driver has been told, and the models after it must wait."""


def begin(session: "Session", model: Model, scratch: Path, shards: int) -> Iterator[pa.Table]:
    """Call a step, and give its rows."""
    desk = Desk(session.connection, model, session.store.files, scratch, session.context.room, shards)
    items = session.step(model)(session.connection, model.sql, scratch, **model.arguments)
    yield from desk.begin(items)
    if sent := desk.unfinished():
        session.emit(sent)
        raise Deferred


def run(task: Deliver, session: "Session") -> None:
    models, model = session.context.models, session.context.models[task.model]
    session.claim(1, is_for_stage=True)
    with tempfile.TemporaryDirectory(dir=session.context.scratch) as folder, explained(model.origin):
        desk = Desk(
            session.connection, model, session.store.files, Path(folder), session.context.room, len(task.shards)
        )
        if task.to == RESULT:
            session.store_step(model, WHOLE, lambda _: desk.read(task.mail))
        elif task.to == KEPT:
            _write(desk.read(task.mail), draft := session.draft())
            session.outbox.place(draft, kept_folder(model.name), task.kept, 0)
        else:
            if task.to.scope:
                narrowed = {name: replace(models[name], shards=parts) for name, parts in task.buckets.items()}
                session.views.bound_ids(models, task.shards if task.to.scope == SHARD else [])
                session.views.show_all(models | narrowed, model.refs, task.shards)
                engine.define(session.connection, session.context.macros, model.late_macros)
            session.emit(desk.deliver(task))
    session.emit(tasks.Progress(task.weight))


def _write(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, compression="none", use_dictionary=False) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table, BATCH)


@dataclass
class Desk:
    """One task's work on a step."""

    connection: Any
    model: Model
    files: Files
    scratch: Path
    room: int
    shards: int  # how many its tables show

    def __post_init__(self) -> None:
        self._held: dict[Address, dict[str, list[pa.Table]]] = defaultdict(lambda: defaultdict(list))
        self._size, self._shift = 0, TOP_BYTE
        self._parcels: list[Parcel] = []

    def begin(self, items: Iterable[Item]) -> Iterator[pa.Table]:
        """A step's rows, from as many stages as need no other worker. One that has stages gives its rows in them."""
        for item in items:
            if isinstance(item, pa.Table):
                yield item
            else:
                self._take([item])
        while self._held and not self._parcels:
            to = min(self._held)
            if to.scope and not (to.scope == SHARD and self.shards == 1):
                break
            boxes = self._held.pop(to)
            self._size -= sum(table.nbytes for tables in boxes.values() for table in tables)
            if to == RESULT:
                yield from boxes[""]
            elif to != KEPT:
                self._run(to, lambda box: map(pa.concat_tables, filter(None, [boxes[box]])))  # noqa: B023

    def unfinished(self) -> Sent | None:
        return self._sent(0) if self._held or self._parcels else None

    def deliver(self, task: Deliver) -> Sent:
        if task.kept:
            self._run(task.to, lambda _: self._kept(task.kept))
        elif task.shift is None:
            self._run(task.to, lambda box: self.read(task.mail, box), task.size <= self.room, task.is_alone)
        else:
            self._shift = task.shift
            for box in dict.fromkeys(one.box for one in task.mail):
                for rows in self.read(task.mail, box):
                    self._hold(task.to, box, rows)
        return self._sent(task.number)

    def read(self, mail: Sequence[Stretch], box: str = "") -> Iterator[pa.Table]:
        batches, size = list[pa.RecordBatch](), 0
        for stretch in (one for one in mail if one.box == box):
            if batches and size + stretch.stop - stretch.start > self.room:
                yield pa.Table.from_batches(batches)
                batches, size = [], 0
            with self.files.open(stretch.file) as file:
                file.seek(stretch.start)
                messages = pa.MessageReader.open_stream(file.read(stretch.stop - stretch.start))
            schema = pa.ipc.read_schema(pa.py_buffer(stretch.schema))
            batches += [pa.ipc.read_record_batch(message, schema) for message in messages]
            size += stretch.stop - stretch.start
        if batches:
            yield pa.Table.from_batches(batches)

    def _kept(self, partition: str) -> Iterator[pa.Table]:
        with self.files.open(partition_key(kept_folder(self.model.name), partition)) as file:
            yield from map(pa.table, pq.ParquetFile(file).iter_batches(BATCH // 8, use_threads=False))

    def _run(self, to: Address, read: Callable[[str], Iterator[pa.Table]], *facts: bool) -> None:
        given = self.connection, self.model.sql, self.model.arguments, self.scratch, self.room, self.shards
        work = Work(*given, to.order, read, *facts)
        with contextlib.closing(pkgutil.resolve_name(to.function)(work)) as items:  # a failure leaves no result open
            self._take(items)

    def _take(self, items: Iterable[Item]) -> None:
        for item in items:
            if isinstance(item, Stage):
                self._held[_address(item)]
            elif isinstance(item, Post):
                self._hold(_address(item.stage), item.box, item.rows)
            elif isinstance(item, Keep):
                self._hold(KEPT, "", item.rows)
            else:
                self._hold(RESULT, "", item)

    def _hold(self, to: Address, box: str, rows: pa.Table) -> None:
        if len(rows):
            self._held[to][box].append(rows)
            self._size += rows.nbytes
        if self._size > self.room:
            self.send()

    def send(self) -> None:
        """Put all held mail where other workers can fetch it."""
        for to, boxes in self._held.items():
            while boxes:
                box = next(iter(boxes))
                self._parcels.append(self._parcel(to, box, boxes.pop(box)))
        self._size = 0

    def _sent(self, number: int) -> Sent:
        self.send()
        return Sent(self.model.name, number, list(self._held), self._parcels)

    def _parcel(self, to: Address, box: str, tables: list[pa.Table]) -> Parcel:
        schema, piles = tables[0].schema, [list[pa.RecordBatch]() for _ in range(PILES)]
        lows, highs = np.full(PILES, (1 << 64) - 1, np.uint64), np.zeros(PILES, np.uint64)
        for rows in _lumps(tables):
            keys = np.zeros(len(rows), np.uint64) if to >= KEPT else rows["key"].to_numpy()
            own = (keys >> np.uint64(self._shift)).astype(np.uint8)
            dealing.deal(rows, own, piles)
            np.minimum.at(lows, own, keys)
            np.maximum.at(highs, own, keys)
        draft, key, offsets = self.scratch / "parcel", f"{SCRATCH}/mail/{uuid.uuid4().hex}", [0]
        with draft.open("wb") as file:
            for batches in piles:
                offsets.append(offsets[-1] + (file.write(pa.concat_batches(batches).serialize()) if batches else 0))
        self.files.share(draft, key)
        numbers = (array.array("Q", one) for one in (offsets, lows.tolist(), highs.tolist()))
        return Parcel(to, box, key, schema.serialize().to_pybytes(), *numbers)


def _lumps(tables: list[pa.Table]) -> Iterator[pa.RecordBatch]:
    """Takes the tables out of the list, in lumps that are dealt within the processor's cache."""
    tables.reverse()
    while tables:
        lump, size = [], 0
        while tables and size < _LUMP:
            lump.append(tables.pop())
            size += lump[-1].nbytes
        yield from pa.concat_tables(lump).combine_chunks().to_batches()


def _address(stage: Stage) -> Address:
    return Address(stage.order, f"{stage.function.__module__}:{stage.function.__name__}", stage.scope, stage.files)
