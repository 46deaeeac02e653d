"""A version's tables as a SQL script, which needs nothing but DuckDB."""

import contextlib
from collections.abc import Callable, Container, Iterable, Iterator
from typing import TYPE_CHECKING

from glothouse.core import sqltext
from glothouse.core.manifest import Manifest
from glothouse.core.model import AUDIT, SHARD, VIEW, Model
from glothouse.core.sqltext import identifier, literal, macros_called
from glothouse.storage import meta

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ONLY_SHARDS = "glothouse_shards"  # a connection that sets this variable sees just those shards
HERE = "."  # the root of a script that moves with its folder


def statements(manifest: Manifest, root: str, left_out: Container[str] = (), is_lazy: bool = False) -> Iterator[str]:
    """A lazy view is bound when it is first used. If that fails in duckdb_columns(), it has no columns there."""
    yield from table_statements(manifest, root, left_out, is_lazy)
    yield from meta.statements(manifest, _shown(manifest, left_out))


def _shown(manifest: Manifest, left_out: Container[str]) -> list[Model]:
    return [model for model in manifest.models.values() if model.kind != AUDIT and model.name not in left_out]


def table_statements(
    manifest: Manifest, root: str, left_out: Container[str] = (), is_lazy: bool = False
) -> Iterator[str]:
    yield "set global TimeZone = 'UTC'"  # as in the build
    models = _shown(manifest, left_out)
    yield (
        "create or replace macro shard_files(folder) as list_transform("
        f"coalesce(getvariable('{ONLY_SHARDS}'), string_split({literal(' '.join(manifest.shards))}, ' ')), "
        "lambda shard: folder || shard || '.parquet')"
    )
    yield (
        "create or replace macro stamped_files(folder, partitions) as list_transform(coalesce("
        f"list_transform(getvariable('{ONLY_SHARDS}'), lambda shard: regexp_extract(partitions, shard || '_\\w+')), "
        "string_split(partitions, ' ')), lambda name: folder || name || '.parquet')"
    )
    # DuckDB binds a view when it is made, and would look for every file of every table under it.
    yield f"set variable {ONLY_SHARDS} = {literal(manifest.shards[:1])}"
    views = " ".join(model.sql for model in models if model.kind == VIEW)
    yield from map(sqltext.replacing, macros_called(views, manifest.macros).values())
    for schema in dict.fromkeys([*(model.recipe for model in manifest.models.values()), "meta"]):
        yield f"create schema if not exists {identifier(schema)}"
    for model in models:
        yield view(model, query(model, root), is_lazy)
    yield f"reset variable {ONLY_SHARDS}"


def view(model: Model, definition: str, is_lazy: bool = False) -> str:
    return f"create or replace view {identifier(model.name)}{' with (defer_binding)' * is_lazy} as {definition}"


def comments(manifest: Manifest, left_out: Container[str]) -> Iterator[str]:
    return map(comment, _shown(manifest, left_out))


def comment(model: Model) -> str:
    return f"comment on view {identifier(model.name)} is {literal(model.description)}"


@contextlib.contextmanager
def first_shard_only(connection: "DuckDBPyConnection", manifest: Manifest) -> Iterator[None]:
    """For asking what columns a table has, without DuckDB looking for the file of every shard."""
    connection.execute(f"set variable {ONLY_SHARDS} = {literal(manifest.shards[:1])}")
    yield
    connection.execute(f"reset variable {ONLY_SHARDS}")


def views_calling(manifest: Manifest, udfs_of: Callable[[Model], Iterable[str]]) -> dict[str, list[str]]:
    """The views for which `udfs_of` names a UDF, and the views on those, each with the names."""
    found: dict[str, list[str]] = {}
    for view in (model for model in manifest.models.values() if model.kind == VIEW):
        if names := [*udfs_of(view), *(name for ref in view.refs for name in found.get(ref, ()))]:
            found[view.name] = sorted(set(names))
    return found


def refusal(view: str, message: str) -> str:
    """DuckDB binds a view when it is made, and again for each query: only the latter may fail."""
    return f"""set variable is_opening = true;
        create or replace view {identifier(view)} as
        from query(if(getvariable('is_opening'), 'select 1', error({literal(message)})));
        reset variable is_opening"""


def needing_python(manifest: Manifest) -> dict[str, list[str]]:
    return views_calling(manifest, lambda view: view.functions.keys() - manifest.macros)


def script(manifest: Manifest, root: str) -> str:
    where = "In this folder" if root == HERE else "With a copy of this file, and a DuckDB secret for the bucket"
    heading = f"-- The newest version's tables. {where}, run: duckdb -init catalog.sql\n"
    left_out = needing_python(manifest)
    heading += "".join(f"-- The view {name} is left out: it calls a UDF.\n" for name in sorted(left_out))
    return heading + "".join(
        f"{one};\n" for one in (*statements(manifest, root, left_out), *comments(manifest, left_out))
    )


def query(model: Model, root: str) -> str:
    if model.kind == VIEW:
        return model.sql
    folder = sqltext.exact_path(f"{root}/{model.folder}/")
    if model.stamps:
        partitions = " ".join(model.partitions(list(model.stamps)))
        return model.from_files(f"stamped_files({literal(folder)}, {literal(partitions)})")
    if model.scope == SHARD:
        return model.from_files(f"shard_files({literal(folder)})")
    return model.from_files(literal([f"{folder}{partition}.parquet" for partition in model.partitions([])]))
