"""Carry out a task."""

import contextlib
import pickle
import time

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glothouse.core import tasks
from glothouse.core.errors import GlothouseError, lacks_text
from glothouse.core.mail import Deliver
from glothouse.core.model import CAPTURES, FILES, PROBLEMS, RECORDS, WHOLE
from glothouse.execution.worker import ingesting, shuffling, staging, tending
from glothouse.execution.worker.session import Session
from glothouse.project.binding import INGESTED
from glothouse.storage.partitions import Partitions, partition_key


def run(task: tasks.Task, session: Session) -> None:
    try:
        with session.outbox.emptied(), contextlib.suppress(staging.Deferred):
            _run(task, session)
    except Exception as error:  # a step may get it from Arrow, in any of its kinds
        if not (session.context.texts and lacks_text(error)) or isinstance(task, tasks.Tend):
            raise
        session.emit(tasks.Lacking(task))


def _run(task: tasks.Task, session: Session) -> None:
    started = time.perf_counter()
    for name, stamps in getattr(task, "stamps", {}).items():
        session.context.models[name].stamps = stamps
    match task:
        case tasks.Check():
            session.check()
        case tasks.Ingest():
            ingesting.ingest(task, session)
        case tasks.Finish():
            with session.store.files.open(task.spill) as file:
                piece = pickle.load(file)
            ingesting.finish(piece, task.shard, task.models, session, started)
            session.emit(tasks.Progress(task.weight))
        case tasks.Tend():
            session.claim(1)
            tending.tend(task, session)
        case tasks.Prune():
            session.claim(1)
            _prune(task, session)
        case tasks.Count():
            session.claim(1)
            session.emit(tasks.Counted(task.label, session.count(task)))
        case tasks.StoreFiles():
            session.store_table(FILES, WHOLE, pa.Table.from_pylist(task.rows, INGESTED[FILES]), started)
        case tasks.Build():
            session.claim(session.context.jobs_on_a_node if task.is_alone else 1)
            session.run(task.models, task.shards, stand_ins=task.stand_ins)
            session.emit(tasks.Progress(task.weight))
        case tasks.Shuffle() | tasks.Merge() | tasks.BuildBucket() | tasks.Gather():
            shuffling.run(task, session)
        case Deliver():
            staging.run(task, session)


def _prune(task: tasks.Prune, session: Session) -> None:
    store, models, started = session.store, session.context.models, time.perf_counter()

    def sound(name: str) -> str:
        """A copy would get a checksum of its own, and the damage could no longer be seen."""
        key = partition_key(models[name].folder, task.shard)
        if not Partitions(store, verify=True).has(models[name].folder, task.shard):
            raise GlothouseError(f"{store.files.address(key)} is corrupt. Run `glothouse build --verify` first.")
        return key

    paths, labels = pa.array(list(task.kept)), [pa.array(column) for column in zip(*task.kept.values(), strict=True)]
    labelled = {RECORDS: ["source_file", "collection", "batch"], PROBLEMS: ["path"]}
    if CAPTURES in models and task.new_shard in models[CAPTURES].partitions([]):
        is_alone = task.shard not in Partitions(store).journal(models[RECORDS].folder)
        labelled = {CAPTURES: labelled[RECORDS]} | ({} if is_alone else labelled)
    tables = {}
    for name, columns in labelled.items():
        with store.files.open(sound(name)) as file:
            table = pq.ParquetFile(file).read()
        table = table.filter(pc.is_in(table[columns[0]], paths))
        places = pc.index_in(table[columns[0]], paths)
        for column, values in zip(columns, labels, strict=False):
            field = table.field(column)
            table = table.set_column(table.column_names.index(column), field, values.take(places).cast(field.type))
        tables[name] = table
    for name in task.models:
        with store.files.open(key := sound(name)) as file:
            has_ids = "doc_id" in pq.read_schema(file).names
        if has_ids:
            session.copy_rows(name, key, task.new_shard, tables[RECORDS].select(["doc_id"]))
    for name, table in tables.items():
        session.store_table(name, task.new_shard, table, started)
