"""Show a worker's DuckDB the tables that a task may read, as views of some shards."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from glothouse.core import sqltext
from glothouse.core.errors import explained
from glothouse.core.model import AUDIT, RECORDS, VIEW, Model, Part, upstream
from glothouse.core.sqltext import identifier, literal
from glothouse.project import engine
from glothouse.storage import parquet
from glothouse.storage.partitions import Partitions, partition_key
from glothouse.storage.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Views:
    def __init__(self, connection: "DuckDBPyConnection", store: Store, sql_path: Callable[[str], str]) -> None:
        self._connection, self._files, self._sql_path = connection, store.files, sql_path
        self._defined: set[str] = set()
        self._partitions = Partitions(store, verify=True)
        self.define(engine.EARLIER, engine.NO_ROWS)

    def define(self, name: str, query: str) -> None:
        """It is not bound yet, as each query on it does that anyway."""
        self._connection.execute(f"create or replace view {identifier(name)} with (defer_binding) as {query}")
        self._defined.discard(name)

    def show(self, model: Model, shards: Sequence[str], in_memory: Mapping[str, pa.Table] = {}) -> None:
        if model.name in in_memory:
            self._connection.register(model.name, in_memory[model.name])
            self.define(model.name, f'from "{model.name}"')
        elif model.kind == VIEW:
            if model.name not in self._defined:  # DuckDB looks up a view's tables anew for each query
                self.define(model.name, model.sql)
                self._defined.add(model.name)
        elif isinstance(model, Part):
            self.define(model.name, parquet.restored(self._connection, self._stored(model, shards)))
        elif model.kind != AUDIT:
            self.define(model.name, self._stored(model, shards))

    def show_all(
        self, models: Mapping[str, Model], names: Collection[str], shards: Sequence[str],
        in_memory: Mapping[str, pa.Table] = {}, shown: Collection[str] = (),
    ) -> set[str]:  # fmt: skip
        """These models, and what those that are views read, unless they are `shown` already. Returns their names."""
        needed = [one for one in upstream(models, names, lambda one: one.kind == VIEW) if one.name not in shown]
        for model in needed:
            with explained(model.origin):
                self.show(model, shards, in_memory)
        return {model.name for model in needed}

    def show_earlier(self, model: Model, shard: str) -> None:
        """For the template call `earlier`: the shard's sound rows from the same SQL on other inputs."""
        table, prefix = model.folder.rpartition("/")[0], f"{model.fingerprint.partition('-')[0]}-"
        folders = {f"{table}/{name}" for name in self._files.folders(table) if name.startswith(prefix)} - {model.folder}
        keys = [partition_key(one, shard) for one in folders if self._partitions.has(one, shard)]
        self.define(engine.EARLIER, sqltext.read_parquet(self._listed(keys)) if keys else engine.NO_ROWS)

    def bound_ids(self, models: Mapping[str, Model], shards: Sequence[str]) -> None:
        """For the macro may_be_in_shard."""
        bounds = [(None, None)]
        if shards:
            query = f"select min(doc_id), max(doc_id) {self._stored(models[RECORDS], shards)}"
            bounds = self._connection.sql(query).fetchall()
        first, last = map(literal, bounds[0])
        self._connection.execute(f"set variable first_doc_id = {first}; set variable last_doc_id = {last}")

    def _stored(self, model: Model, shards: Sequence[str]) -> str:
        parts = model.partitions(list(shards))
        return model.from_files(self._listed([partition_key(model.folder, one) for one in parts]))

    def _listed(self, keys: Sequence[str]) -> str:
        return literal(list(map(self._sql_path, keys)))
