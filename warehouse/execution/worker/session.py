"""A worker's DuckDB, in which it runs models and stores what they give."""

import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from glothouse.core import sqltext, tasks
from glothouse.core.errors import GlothouseError, explained
from glothouse.core.model import AUDIT, SHARD, Model, Part
from glothouse.core.sqltext import identifier, literal
from glothouse.core.tasks import Context
from glothouse.execution.worker import staging
from glothouse.execution.worker.guarded_views import GuardedViews
from glothouse.execution.worker.held import Held
from glothouse.execution.worker.outbox import Outbox
from glothouse.execution.worker.plans import Plans
from glothouse.execution.worker.views import Views
from glothouse.project import binding, engine, user_udfs
from glothouse.reports import tables
from glothouse.storage import parquet
from glothouse.storage.partitions import Stored
from glothouse.storage.store import Store
from glothouse.udfs import declare

_SHOWN_ROWS = 10


class Session:
    def __init__(self, context: Context, emit: Callable[[object], None]) -> None:
        self.context, self._emit, self._emitting = context, emit, threading.Lock()
        self.store = Store(context.root)
        self.outbox = Outbox(self.store.files, self.emit)
        udfs, self._steps = user_udfs.load(context.project)
        called = {name for model in context.models.values() for name in model.functions}
        self._udfs = [udfs[name] for name in udfs.keys() & called]
        self.connection = self._connect()
        self.views = (GuardedViews if context.texts else Views)(self.connection, self.store, self.outbox.sql_path)
        self._plans = Plans(self._connect, self.outbox, self.draft())
        self._has_fixed_columns = not any("pivot" in model.sql.lower() for model in context.models.values())
        self._queries: dict[str, str] = {}  # as they are stored, by a model's SQL
        self._claimed = 1, False

    def _connect(self) -> duckdb.DuckDBPyConnection:
        context = self.context
        # Whenever a thread that reads ahead falls idle, it hands back the memory that the next batch would use.
        reading = {"async_threads": 0} if self.store.files.is_local else {}
        connection = engine.new_connection(
            self._udfs, context.macros, threads=1, temp_directory=str(self.draft()), **reading
        )
        connection.execute(f"set TimeZone = 'UTC'; set enable_progress_bar = false; {self._limits(1)}")
        self.store.files.attach(connection)
        if context.project:
            connection.execute(f"set file_search_path = {literal(str(context.project))}")
        for schema in {model.recipe for model in context.models.values()}:
            connection.execute(f"create schema {identifier(schema)}")
        return connection

    def emit(self, report: object) -> None:
        with self._emitting:
            self._emit(report)

    def claim(self, shares: int, is_for_stage: bool = False) -> None:
        """Use the cores and memory of so many workers. At each change, DuckDB hands all free memory back."""
        if (shares, is_for_stage) != self._claimed:
            self.connection.execute(self._limits(shares, is_for_stage))
            self._claimed = shares, is_for_stage

    def _limits(self, shares: int, is_for_stage: bool = False) -> str:
        """Half the memory is for what DuckDB does not count. A stage also has its mail and its arrays."""
        memory = self.context.memory * shares // (4 if is_for_stage else 2)
        return f"set threads = {shares}; set memory_limit = '{memory}B'"

    def draft(self) -> Path:
        return self.context.scratch / uuid.uuid4().hex

    def store_table(self, name: str, partition: str, table: pa.Table, started: float) -> None:
        draft = self.draft()
        with explained(f"Cannot write {name} in {self.context.root}"):
            parquet.write(table, draft)
        self._place(draft, self.context.models[name], partition, started)

    def _place(self, draft: Path, model: Model, partition: str, started: float) -> None:
        seconds = round(time.perf_counter() - started, 4)
        self.outbox.place(draft, model.folder, partition, seconds)

    def run(
        self, names: Collection[str], shards: Sequence[str], in_memory: Mapping[str, pa.Table] = {},
        stand_ins: Mapping[str, Model] = {},
    ) -> None:  # fmt: skip
        """Build these models from those shards. Tables that are `in_memory` need not be read back."""
        for forget in declare.forgetters:
            forget()
        models = {**self.context.models, **stand_ins} if stand_ins else self.context.models
        wanted = [model for model in models.values() if model.name in names]
        is_of_shard = all(model.scope == SHARD for model in wanted)
        has_all_text = bool(in_memory) or not self.context.texts
        if keeps_plans := is_of_shard and has_all_text and self.context.has_many_tasks and self._has_fixed_columns:
            self._plans.begin(models, shards[0], in_memory)
        shown: set[str] = set()
        is_bounded, held = False, Held(self.connection, models, wanted, in_memory)
        for model in wanted:
            partition = model.partitions([shards[0]])[0]
            with explained(model.origin):
                if keeps_plans and self._build_by_plan(model, partition):
                    continue
            if not is_bounded:
                self.views.bound_ids(models, shards if is_of_shard and any(one.phase for one in wanted) else [])
                is_bounded = True
            held.move_on_to(model)
            shown |= self.views.show_all(models, model.refs, shards, held.tables, shown)
            with explained(model.origin):
                if model.reads_earlier:
                    self.views.show_earlier(model, shards[0])
                self.build(model, partition, len(shards), held)
        held.close()

    def _build_by_plan(self, model: Model, partition: str) -> bool:
        started = time.perf_counter()
        if not self._plans.run(model, draft := self.draft()):
            return False
        if model.kind == AUDIT:
            self._pass(model, partition, started)
        else:
            self._place(draft, model, partition, started)
        return True

    def _pass(self, audit: Model, partition: str, started: float) -> None:
        self.emit(Stored(audit.folder, partition, 0, 0, 0, round(time.perf_counter() - started, 4)))

    def check(self) -> None:
        """Have DuckDB bind every model, so that a typo shows before the long work and not after."""
        queries = binding.checked(self.connection, self.context.models, self._steps, self.context.macros)
        if self._has_fixed_columns:
            self._queries |= queries

    def count(self, task: tasks.Count) -> list[tuple[Any, ...]] | None:
        self.views.bound_ids(self.context.models, [])
        self.views.show_all(self.context.models | task.stand_ins, task.tables, task.shards)
        try:
            return self.connection.sql(task.query).fetchall()
        except duckdb.BinderException:
            return None

    def copy_rows(self, name: str, key: str, shard: str, ids: pa.Table) -> None:
        """Store the rows of a partition that are about these documents as another shard's."""
        self.connection.register("copied_ids", ids)
        rows = sqltext.read_parquet(literal(self.store.files.sql_path(key)))
        self.store_query(
            f"{rows} where doc_id in (from copied_ids)", self.context.models[name], shard, time.perf_counter()
        )

    def store_query(self, query: str, model: Model, partition: str, started: float) -> None:
        draft = self.draft()
        self.connection.execute(parquet.copy(query, draft, model.is_compressed))
        self._place(draft, model, partition, started)

    def build(self, model: Model, partition: str, shards: int = 1, held: Held | None = None) -> None:
        started = time.perf_counter()
        engine.define(self.connection, self.context.macros, model.late_macros)
        if model.step:
            self.store_step(model, partition, lambda folder: staging.begin(self, model, folder, shards))
            return
        if model.kind != AUDIT:
            if held and (table := held.rows(model, self.query(model))) is not None:
                self.store_table(model.name, partition, table, started)
            else:
                self.store_query(self.query(model), model, partition, started)
            return
        offending = self.connection.sql(f"from ({model.sql}) limit {_SHOWN_ROWS}")
        if offending.fetchall():
            rows = "".join(tables.render(offending, "table", widest=60)).rstrip()
            raise GlothouseError(f"The audit {model.name} failed ({model.origin}): {model.description}\n{rows}")
        self._pass(model, partition, started)

    def store_step(self, model: Model, partition: str, rows: Callable[[Path], Iterable[pa.Table]]) -> None:
        """`rows` is given a folder for temporary files."""
        started, step, draft = time.perf_counter(), self.step(model), self.draft()
        with (
            tempfile.TemporaryDirectory(dir=self.context.scratch) as folder,
            explained(f"{model.origin}, writing in {self.context.root}"),
            pq.ParquetWriter(draft, step.glothouse_step, **step.glothouse_parquet) as writer,
        ):
            for table in rows(Path(folder)):
                writer.write_table(table)
        self._place(draft, model, partition, started)

    def query(self, model: Model) -> str:
        if isinstance(model, Part):
            return parquet.exact(self.connection, model.sql)
        if model.sql not in self._queries:
            self._queries[model.sql] = binding.storable(self.connection, model.sql)
        return self._queries[model.sql]

    def step(self, model: Model) -> Any:
        return self._steps[model.step].load()
