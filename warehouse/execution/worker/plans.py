"""Run shard models on small shards with plans that are made once.

On a small shard, binding and planning a query take several times as long as running it. DuckDB plans a prepared
statement anew if it scans a table or a file, but not if its rows come from a function. So on this connection each
table is a view of a UDF, which gives the rows of the shard in hand.
"""

import contextlib
import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glothouse.core import sqltext
from glothouse.core.model import AUDIT, RECORDS, SHARD, VIEW, Model, upstream
from glothouse.core.sqltext import identifier, literal
from glothouse.execution.worker.outbox import Outbox
from glothouse.project import binding
from glothouse.storage import parquet
from glothouse.storage.partitions import partition_key

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A UDF hands over every column and has no statistics, which costs more than planning does on larger tables.
_MOST_BYTES, _MOST_FILE_BYTES = 1 << 20, 256 << 10
_MOST_CORPUS_FILE_BYTES = 4 << 20  # of a table that is held, and cut up for the shards
_SURVIVE_ARROW = {
    *("boolean", "tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger", "ubigint"),
    *("float", "double", "varchar", "blob", "uuid", "date", "timestamp"),
}


class Plans:
    def __init__(self, connect: Callable[[], "DuckDBPyConnection"], outbox: Outbox, target: Path) -> None:
        """A query's rows are written to `target`."""
        self._connect, self._outbox, self._target = connect, outbox, target
        self._connection: Any = None
        self._is_defined: dict[str, bool] = {}  # by model; False if a UDF cannot give its columns
        self._prepared: dict[str, object] = {}
        self._read: dict[str, list[Model]] = {}  # by each model, directly or through views
        self._of_corpus: dict[str, tuple[pa.Table | None, np.ndarray | None]] = {}  # by folder
        self._models: Mapping[str, Model] = {}
        self._shard = ""
        self._in_memory: Mapping[str, pa.Schema] = {}  # these tables may not be stored yet
        self._rows: dict[str, pa.Table | None] = {}  # by table: its rows as one list; None if they are too many
        self._ids: tuple[pa.Scalar, ...] = ()

    def begin(self, models: Mapping[str, Model], shard: str, in_memory: Mapping[str, pa.Table]) -> None:
        if models is not self._models:
            self._read, self._of_corpus = {}, {}
        self._models, self._shard = models, shard
        self._in_memory = {name: table.schema for name, table in in_memory.items()}
        records = in_memory[RECORDS] if RECORDS in in_memory else self._stored(models[RECORDS], _MOST_FILE_BYTES)
        self._rows = {RECORDS: _as_one_list(records)}
        self._ids = () if records is None else tuple(pc.min_max(records["doc_id"]).values())

    def run(self, model: Model, draft: Path) -> bool:
        """Write a table's rows to the draft, or see an audit pass. False if that has to be done the usual way."""
        if self._rows[RECORDS] is None or model.step or model.reads_earlier or model.late_macros:
            return False
        if model.name not in self._read:
            self._read[model.name] = upstream(self._models, model.refs, lambda one: one.kind == VIEW)
        if not all(self._is_ready(one) for one in self._read[model.name]):
            return False
        result = self._connected().execute(self._prepared.get(model.name) or self._prepare(model))
        if model.kind == AUDIT:
            return not result.fetchall()
        self._target.rename(draft)
        return True

    def _is_ready(self, model: Model) -> bool:
        if model.kind != VIEW:
            if model.name not in self._rows:
                self._rows[model.name] = _as_one_list(self._visible(model))
            if self._rows[model.name] is None:
                return False
        if model.name not in self._is_defined:
            self._is_defined[model.name] = self._define(model)
            self._prepared.clear()  # a change to the catalog outdates them
        return self._is_defined[model.name]

    def _visible(self, model: Model) -> pa.Table | None:
        """The rows of a table that this shard's models can read."""
        if model.scope == SHARD:
            return self._stored(model, _MOST_FILE_BYTES)
        if model.folder not in self._of_corpus:
            self._of_corpus[model.folder] = self._of_all_shards(model)
        table, ids = self._of_corpus[model.folder]
        if table is None or ids is None or not self._ids[0].is_valid:
            return table
        start, stop = ids.searchsorted(self._ids[0].as_py()), ids.searchsorted(self._ids[1].as_py(), "right")
        return table.take(np.arange(start, stop))

    def _of_all_shards(self, model: Model) -> tuple[pa.Table | None, np.ndarray | None]:
        """With its ids, in order, if every shard reads only its own rows."""
        readers = (one for one in self._models.values() if one.scope == SHARD and model.name in one.refs)
        is_by_row = all(model.name in one.reads_by_row for one in readers)
        table = self._stored(model, _MOST_CORPUS_FILE_BYTES if is_by_row else _MOST_FILE_BYTES)
        if table is None or not is_by_row or pa.field("doc_id", pa.int64()) not in list(table.schema):
            return table, None
        table = table.filter(table["doc_id"].is_valid()).sort_by("doc_id").combine_chunks()
        return table, table["doc_id"].to_numpy()

    def _keys(self, model: Model) -> list[str]:
        return [partition_key(model.folder, one) for one in model.partitions([self._shard])]

    def _stored(self, model: Model, most_bytes: int) -> pa.Table | None:
        if len(keys := self._keys(model)) != 1 or model.late_columns:
            return None
        with contextlib.suppress(OSError, pa.ArrowException), self._outbox.open(keys[0]) as file:
            if file.seek(0, io.SEEK_END) <= most_bytes:
                file.seek(0)
                return pq.ParquetFile(pa.BufferReader(file.read()), pre_buffer=False).read(use_threads=False)
        return None  # if it is damaged, DuckDB's error names it

    def _define(self, model: Model) -> bool:
        connection, query = self._connected(), model.sql
        if model.kind != VIEW:
            if model.name in self._in_memory:
                stored = connection.from_arrow(self._in_memory[model.name].empty_table())
            else:
                stored = connection.sql(sqltext.read_parquet(literal(self._outbox.sql_path(self._keys(model)[0]))))
            if not all(map(_survives_arrow, stored.types)):
                return False
            name, function = model.name, f"stored_rows_{len(self._is_defined)}"
            rows = duckdb.list_type(duckdb.struct_type(dict(zip(stored.columns, stored.types, strict=True))))
            _register(connection, function, lambda _: self._rows[name], rows)
            query = f"select unnest({function}(0), max_depth := 2)"
        connection.execute(f"create view {identifier(model.name)} as {query}")
        return True

    def _prepare(self, model: Model) -> object:
        connection, name = self._connected(), identifier(model.name.replace(".", " "))
        if model.kind == AUDIT:
            statement = f"from ({model.sql}) limit 1"
        else:
            statement = parquet.copy(binding.storable(connection, model.sql), self._target, model.is_compressed)
        connection.execute(f"prepare {name} as {statement}")
        [self._prepared[model.name]] = connection.extract_statements(f"execute {name}")
        return self._prepared[model.name]

    def _connected(self) -> Any:
        if not self._connection:
            self._connection = self._connect()
            # The macro reads variables, whose values would be part of the plan.
            self._connection.execute("drop macro if exists may_be_in_shard")
            _register(self._connection, "may_be_in_shard", self._may_be_in_shard, "boolean")
        return self._connection

    def _may_be_in_shard(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        first, last = self._ids
        return pc.and_(pc.greater_equal(ids, first), pc.less_equal(ids, last)) if first.is_valid else pc.equal(ids, ids)


def _register(connection: Any, name: str, function: Callable[[Any], Any], returns: object) -> None:
    connection.create_function(
        name, function, ["bigint"], returns, type="arrow", null_handling="special", side_effects=True
    )


def _as_one_list(table: pa.Table | None) -> pa.Table | None:
    if table is None or table.get_total_buffer_size() > _MOST_BYTES:
        return None
    rows = pa.StructArray.from_arrays([_joined(column) for column in table.columns], table.column_names)
    return pa.Table.from_arrays([pa.ListArray.from_arrays(pa.array([0, len(rows)], pa.int32()), rows)], ["rows"])


def _joined(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _survives_arrow(kind: Any) -> bool:
    if kind.id in ("list", "struct", "map"):
        return all(_survives_arrow(child) for _, child in kind.children)
    return kind.id in _SURVIVE_ARROW
