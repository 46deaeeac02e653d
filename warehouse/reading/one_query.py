"""Answer a single query on a connection that has only the tables, macros and UDFs which it names.

Defining all of them takes longer than most queries do, and longer with each recipe and shard.
"""

import dataclasses
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError
from glothouse.core.manifest import Manifest
from glothouse.core.model import VIEW, upstream
from glothouse.project import engine, opening
from glothouse.project.project import Project
from glothouse.storage import catalog, ledger
from glothouse.storage.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

# With these, what is left out could change the answer. Anything else that is missing makes binding fail.
_SEES_THE_REST = re.compile(
    r"\b(duckdb_|information_schema|pg_|pragma|sqlite_|report_|(show|describe|query|query_table|getvariable)\b)"
)


@contextmanager
def bound(store: Store, manifest: Manifest, query: str) -> Iterator["DuckDBPyRelation | None"]:
    """None if the query needs the whole version, as takedowns and discarded text do, or has a fault to report."""
    import duckdb

    is_plain = len(sqltext.statements(query)) == 1 and re.match(r"(?i)\s*(select|from|with)\b", query)
    result = None
    if is_plain and not (ledger.stamp(store) or manifest.keepers):
        _lease = store.lease(manifest.version)  # it lasts while this function does
        with suppress(duckdb.Error, GlothouseError):
            connection = _connected(store, manifest, query)
            result = connection.sql(query) if connection else None
    yield result


def _connected(store: Store, manifest: Manifest, query: str) -> "DuckDBPyConnection | None":
    project = Project.find(store.project_folder(manifest))
    macros = sqltext.macros_called(query, project.macros)
    text = " ".join([query, *macros.values()]).lower()
    words = set(re.findall(r"\w+", text))
    named = [name for name in manifest.models if words.issuperset(name.lower().split("."))]
    models = upstream(manifest.models, named, lambda model: model.kind == VIEW)
    needs = {need for model in models if model.kind == VIEW for need in model.needs.items()}
    udfs = [udf for udf in project.udfs.values() if udf.name in words or (udf.name, udf.fingerprint) in needs]
    has_changed = any(manifest.macros.get(name, own) != own for name, own in macros.items())
    if has_changed or _SEES_THE_REST.search(text) or not needs <= {(udf.name, udf.fingerprint) for udf in udfs}:
        return None
    connection = opening.reading_connection(udfs)
    part = dataclasses.replace(manifest, models={model.name: model for model in models})
    opening.attach(connection, store, part)
    connection.execute(";".join(catalog.table_statements(part, store.address, is_lazy=True)))
    engine.define(connection, macros, macros)
    return connection
