"""Have DuckDB bind models against tables without rows, which finds their columns and their typos."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError, explained
from glothouse.core.model import AUDIT, BUCKET, CAPTURES, FILES, PROBLEMS, RECORDS, VIEW, Model
from glothouse.core.sqltext import identifier
from glothouse.ingest import slices
from glothouse.project import engine
from glothouse.storage import parquet
from glothouse.udfs import memo
from glothouse.udfs.registry import Step

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

_FILES = pa.schema(
    {
        "path": pa.string(),
        "collection": pa.string(),
        "documents": pa.int64(),
        "batch": pa.int32(),
        "problems": pa.int64(),
        "skipped": pa.int64(),
        "records": pa.int64(),
        "skipped_types": pa.map_(pa.string(), pa.int64()),
        "documents_before": pa.int64(),
        "size": pa.int64(),
        "checksum": pa.string(),
        "first_doc_id": pa.int64(),
    }
)
_INTEGERS = {"TINYINT", "SMALLINT", "INTEGER", "BIGINT"}
INGESTED = {RECORDS: slices.RECORDS, PROBLEMS: slices.PROBLEMS, CAPTURES: slices.CAPTURES, FILES: _FILES}


def checked(
    connection: "DuckDBPyConnection", models: Mapping[str, Model], steps: Mapping[str, Step], macros: Mapping[str, str]
) -> dict[str, str]:
    """The tables' queries as `storable` gives them, if all models bind. That they did is remembered in the cache."""
    import duckdb

    def bound() -> dict[str, list[str]]:
        return bind(connection, models.values(), steps, macros)

    own = [
        (one.name, one.kind, one.scope, one.key, one.sql, one.parts, one.functions, one.resources)
        for one in models.values()
    ]
    key = sqltext.fingerprint(
        duckdb.__version__, Path(__file__).read_text("utf-8"), str(INGESTED), parquet.WIDE.pattern, own
    )
    reads_remote = any(re.search(r"'\w+://\w", model.sql) for model in models.values())  # which has no checksum
    wide = bound() if reads_remote else memo.remembered(f"bound/{key}", bound)
    return {models[name].sql: _narrowed(models[name].sql, columns) for name, columns in wide.items()}


def bind(
    connection: "DuckDBPyConnection", models: Iterable[Model], steps: Mapping[str, Step], macros: Mapping[str, str]
) -> dict[str, list[str]]:
    """Make each model a view without rows, under its own name. Each must come after those that it reads.

    Returns the casts that each table needs to be stored.
    """
    connection.execute(f"create view if not exists {engine.EARLIER} as {engine.NO_ROWS}")
    wide, whole = {}, set()
    for model in models:
        if model.is_seen_whole:
            whole.add(model.name)
        with _blamed(model):
            if model.scope == BUCKET:
                _check_key(connection, model, [ref for ref in model.refs if ref not in whole])
            engine.define(connection, macros, model.late_macros)
            for part in model.parts:  # it has to bind without the query around it
                connection.sql(part)
            if model.kind == AUDIT:
                connection.sql(model.sql)
                continue
            query, result = model.sql, None
            if model.kind != VIEW:
                if model.sql:  # binding is much of a small build, so the query is bound just once
                    wide[model.name] = _wide(result := connection.sql(f"from ({model.sql})"))
                query = f"from {_stand_in(connection, model, result, steps)}"
            connection.execute(f"create schema if not exists {identifier(model.recipe)}")
            connection.execute(f"create or replace view {identifier(model.name)} as {query}")
    return wide


def _check_key(connection: "DuckDBPyConnection", model: Model, shuffled: list[str]) -> None:
    """Equal values of two types can have different hashes, and would then be in different buckets."""
    if len(shuffled) < 2:
        return
    kinds = {
        ref: str(connection.sql(f"select {identifier(model.key)} from {identifier(ref)}").types[0]) for ref in shuffled
    }
    if len({"BIGINT" if kind.removeprefix("U") in _INTEGERS else kind for kind in kinds.values()}) > 1:
        found = " and ".join(f"{kind} in {ref}" for ref, kind in kinds.items())
        raise GlothouseError(f"{model.origin}: its key, {model.key}, is {found}. Cast it to one type in those models.")


@contextlib.contextmanager
def _blamed(model: Model) -> Iterator[None]:
    """A column that is not there may have been named in a variable, and not in the model's file."""
    try:
        with explained(model.origin):
            yield
    except GlothouseError as error:
        column = re.search(r'Referenced column "(\w+)"', str(error))
        for name, value in model.variables.items():
            if column and isinstance(value, str) and column[1] in sqltext.tokens(value):
                raise GlothouseError(
                    f"The variable {name} is read as SQL, but {value!r} does not fit {error}"
                ) from error
        raise


def _stand_in(
    connection: "DuckDBPyConnection", model: Model, result: "DuckDBPyRelation | None", steps: Mapping[str, Step]
) -> str:
    """The name of a new table with the columns that the model stores. `result` is that of its query."""
    name = f'"empty {model.name}"'
    if model.step or result is None:
        schema = vars(steps[model.step].load())["glothouse_step"] if model.step else INGESTED[model.name]
        connection.register("given_columns", schema.empty_table())
        connection.execute(f"create or replace table {name} as from given_columns")
        connection.unregister("given_columns")
    else:
        columns = zip(map(sqltext.quoted, result.columns), result.types, strict=True)
        nulls = ", ".join(f"null::{_stored_type(kind)} as {column}" for column, kind in columns)
        connection.execute(f"create or replace table {name} as select {nulls} limit 0")
    return name


def storable(connection: "DuckDBPyConnection", query: str) -> str:
    """DuckDB sums integers to 128 bits, which it would write to Parquet as floating point."""
    return _narrowed(query, _wide(connection.sql(query)))


def _wide(result: "DuckDBPyRelation") -> list[str]:
    columns = zip(map(sqltext.quoted, result.columns), result.types, strict=True)
    return [f"{name}::{_stored_type(kind)} as {name}" for name, kind in columns if _stored_type(kind) != str(kind)]


def _stored_type(kind: object) -> str:
    """Also inside a list or a struct. A value that does not fit then fails, and is not rounded."""
    return parquet.WIDE.sub(r"\1BIGINT", str(kind))


def _narrowed(query: str, wide: list[str]) -> str:
    return f"select * replace ({', '.join(wide)}) from ({query})" if wide else query
