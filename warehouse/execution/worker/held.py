"""While a shard is in memory, keep its tables of text there too, for as long as later models read them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from glothouse.core.model import VIEW, Model, upstream
from glothouse.storage import text_guards

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BATCH_BYTES = 2 << 20  # DuckDB would hand a UDF 2,048 pages at once, which fit no cache
_HUGE_BYTES = 16 << 20  # more copies of such a document would raise the peak of memory
_PLAIN_TYPES = {"BOOLEAN", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "VARCHAR"}  # Arrow and Parquet keep these alike


class Held:
    def __init__(
        self, connection: "DuckDBPyConnection", models: Mapping[str, Model], wanted: Sequence[Model],
        given: Mapping[str, pa.Table],
    ) -> None:  # fmt: skip
        self._connection, self.tables = connection, dict(given)
        self._models, self._waiting = models, list(wanted)
        sizes = [batch.nbytes for table in given.values() for batch in table.to_batches()]
        self._is_worthwhile = sum(sizes) > _BATCH_BYTES and max(sizes) < _HUGE_BYTES

    def close(self) -> None:
        for name in self.tables:
            self._connection.unregister(name)

    def move_on_to(self, model: Model) -> None:
        """Lets go of what neither this model nor a later one reads."""
        del self._waiting[: self._waiting.index(model)]
        for name in self.tables.keys() - self._read_by(self._waiting):
            self._connection.unregister(name)
            del self.tables[name]

    def rows(self, model: Model, query: str) -> pa.Table | None:
        """Runs a model's query if its rows are worth holding."""
        may_have_text = text_guards.may_hold_text(model) and model.is_compressed and "text" in model.sql
        if not (self._is_worthwhile and may_have_text) or model.name not in self._read_by(self._waiting[1:]):
            return None
        result = self._connection.sql(query)
        kinds = dict(zip(result.columns, map(str, result.types), strict=True))
        if (kinds.get("doc_id"), kinds.get("text")) != ("BIGINT", "VARCHAR") or set(kinds.values()) - _PLAIN_TYPES:
            return None
        table = result.to_arrow_table(2048)
        rows = max(_BATCH_BYTES * len(table) // max(table.nbytes, 1), 1)
        self.tables[model.name] = pa.Table.from_batches(table.to_batches(rows), table.schema)
        return table

    def _read_by(self, models: Sequence[Model]) -> set[str]:
        refs = {name for model in models for name in model.refs}
        return {one.name for one in upstream(self._models, refs, lambda one: one.kind == VIEW)}
