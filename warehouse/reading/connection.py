"""Open a version of a warehouse for reading."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError, explained
from glothouse.core.manifest import Manifest
from glothouse.project import opening
from glothouse.reading import marks, search_macros
from glothouse.reports import privacy
from glothouse.storage import catalog, ledger
from glothouse.storage.partitions import Partitions
from glothouse.storage.store import DEFAULT_FOLDER, Store
from glothouse.takedowns import hiding
from glothouse.udfs.registry import Udf

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect(folder: str | Path = DEFAULT_FOLDER, at: str | int | None = None) -> "DuckDBPyConnection":
    """A DuckDB connection with a version's tables (the newest by default), the UDFs and the macros.

    It never holds up a build, and goes on seeing its version after later builds and `gc`.
    """
    store = Store(folder)
    with explained():
        manifest = store.manifest(at)
    with naming_damage(store, manifest):
        return open_version(store, manifest)


def open_version(
    store: Store, manifest: Manifest, wanted: str | None = None, lists_columns: bool = False
) -> "DuckDBPyConnection":
    """Given the SQL that it is `wanted` for, it gets only the reports and search macros that this may call.

    A view is bound only when it is used, unless the caller `lists_columns` of all, as hiding and guarding do.
    """
    sees_catalog = wanted is None or re.search("(?i)duckdb_|information_schema|pg_|show", wanted)
    is_lazy = not (lists_columns or ledger.stamp(store) or manifest.keepers)
    lease = store.lease(manifest.version)
    # The database keeps this function, and so the lease, for as long as any of its cursors lives.
    version = Udf("warehouse_version", (), "INTEGER", "", lambda: lease.version, takes_arrays=False)
    connection, _, refused = opened = opening.as_built(store, manifest, wanted, [version], is_lazy)
    hiding.hide(store, manifest, opened)
    if wanted is None or "report_" in wanted.lower():
        with catalog.first_shard_only(connection, manifest):
            privacy.guard_quotes(connection, manifest, left_out=refused)
        _name_language_models(connection, manifest)
    if wanted is None or re.search("(?i)search|duckdb_functions", wanted):
        search_macros.define(connection, store, manifest)
    if sees_catalog or "marks" in str(wanted).lower():
        with catalog.first_shard_only(connection, manifest):
            marks.define(connection, store, bool(manifest.keepers))
    _add_default_model(connection, manifest)
    if sees_catalog:
        connection.execute(";".join(catalog.comments(manifest, refused)))
        with catalog.first_shard_only(connection, manifest):
            _describe_columns(connection, manifest)
    return connection


def _describe_columns(connection: "DuckDBPyConnection", manifest: Manifest) -> None:
    import duckdb

    for name, model in manifest.models.items():
        for column, text in model.column_descriptions.items():
            with contextlib.suppress(
                duckdb.CatalogException, duckdb.BinderException
            ):  # it was a step's, not the result's
                connection.execute(
                    f"comment on column {sqltext.identifier(f'{name}.{column}')} is {sqltext.literal(text)}"
                )


def _add_default_model(connection: "DuckDBPyConnection", manifest: Manifest) -> None:
    variables = {name: value for model in manifest.models.values() for name, value in model.variables.items()}
    model = next((value for name, value in variables.items() if name.endswith(".lid_model")), "lid.176.bin")
    connection.execute(
        f"create macro identify_language(text, model := {sqltext.literal(model)}) as predict_language(text, model)"
    )


def _name_language_models(connection: "DuckDBPyConnection", manifest: Manifest) -> None:
    """For reports that identify the documents which a recipe dropped without doing so."""
    pinned = {
        model.recipe: model.resources[value]
        for model in manifest.models.values()
        for name, value in model.variables.items()
        if name.endswith(".lid_model") and value in model.resources
    }
    connection.execute("set variable glothouse_language_models = ?", [json.dumps(pinned)])


@contextlib.contextmanager
def naming_damage(store: Store, manifest: Manifest) -> Iterator[None]:
    """If a query fails because a partition is missing or corrupt, say so instead of what DuckDB says."""
    try:
        with explained():
            yield
    except GlothouseError as error:
        if not error.__context__ or re.match("(Parser|Binder|Catalog) Error", str(error)):
            raise
        with contextlib.suppress(OSError):  # the first error says what keeps the files from being read
            store.check_kept(manifest.version)
            for path in _damaged(store, manifest, str(error)):
                raise GlothouseError(
                    f"{path} is missing or corrupt. `glothouse build --verify` rebuilds it, or says why it cannot."
                ) from error
        raise


def _damaged(store: Store, manifest: Manifest, message: str) -> list[str]:
    """The files that a message names are read whole."""
    named = re.findall(r"tables/[\w.]+/[\w-]+/[\w-]+(?=\.parquet)", message)
    checked = Partitions(store, verify=True)
    damaged = [store.files.address(f"{key}.parquet") for key in named if not checked.has(*key.rsplit("/", 1))]
    return damaged or [path for _, path in Partitions(store).damaged(manifest)]
