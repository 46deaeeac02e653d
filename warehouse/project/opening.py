"""A version's tables as they were built, on a connection that knows the project's UDFs and macros."""

import sys
import tempfile
import uuid
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glothouse.core.errors import GlothouseError
from glothouse.core.manifest import Manifest
from glothouse.core.model import TABLE
from glothouse.project import engine
from glothouse.project.project import Project
from glothouse.reports import escapes
from glothouse.storage import catalog
from glothouse.storage.partitions import partition_key
from glothouse.storage.store import Store
from glothouse.udfs.registry import Udf

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Opened(NamedTuple):
    connection: "DuckDBPyConnection"
    udfs: Collection[tuple[str, str]]  # each name with its fingerprint
    refused: Collection[str]  # views that fail when they are queried


def as_built(
    store: Store, manifest: Manifest, wanted: str | None = "", own_udfs: Sequence[Udf] = (), is_lazy: bool = False
) -> Opened:
    """Takedowns are not applied yet: whatever shows rows to people starts from `reading.connection`."""
    try:
        project = Project.find(store.project_folder(manifest))
        connection, waiting = _connected(project, own_udfs, wanted)
    except GlothouseError as error:  # the version's tables need nothing of the project
        print(f"The project's macros and UDFs are not loaded. {escapes.terminal(str(error))}", file=sys.stderr)
        connection, waiting = _connected(project := Project(None), own_udfs, wanted)
    in_force = {(udf.name, udf.fingerprint) for udf in project.udfs.values()}
    refused = catalog.views_calling(manifest, lambda view: [name for name, _ in view.needs.items() - in_force])
    attach(connection, store, manifest)
    connection.execute(";".join(catalog.statements(manifest, store.address, refused, is_lazy)))
    for view, udfs in refused.items():
        message = (
            f"The view {view} of version {manifest.version} needs {', '.join(udfs)}() as it was then, "
            "and that has changed or is gone. Put it back, or build again."
        )
        connection.execute(catalog.refusal(view, message))
    engine.define(connection, project.macros | manifest.macros, waiting)
    return Opened(connection, in_force, refused)


def attach(connection: "DuckDBPyConnection", store: Store, manifest: Manifest) -> None:
    tables = (model for model in manifest.models.values() if model.kind == TABLE)
    firsts = [partition_key(one.folder, name) for one in tables for name in one.partitions(manifest.shards[:1])[:1]]
    store.files.attach(connection, firsts, lambda: store.check_kept(manifest.version))


def reading_connection(udfs: Sequence[Udf]) -> "DuckDBPyConnection":
    spill = Path(tempfile.gettempdir(), f"glothouse-{uuid.uuid4().hex}")
    connection = engine.new_connection(udfs, {}, temp_directory=str(spill))
    connection.execute("set enable_progress_bar = false")
    return connection


def _connected(project: Project, own_udfs: Sequence[Udf], wanted: str | None) -> tuple["DuckDBPyConnection", list[str]]:
    """With the macros that wait for tables."""
    connection = reading_connection([*project.udfs.values(), *own_udfs])
    is_all = wanted is None or "duckdb_functions" in wanted.lower()
    names = [name for name in project.macros if is_all or not name.startswith("report_") or name in str(wanted).lower()]
    return connection, engine.define(connection, project.macros, names)
