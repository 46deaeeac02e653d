"""Let the reports on several recipes share work, and run side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from glothouse.core.errors import GlothouseError
from glothouse.core.manifest import Manifest
from glothouse.core.model import RECORDS
from glothouse.core.sqltext import identifier, literal
from glothouse.execution.executors.local import usable_cores
from glothouse.project import engine
from glothouse.storage import catalog

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_SHARDS_HELD = 2
_MOST_THREADS = 4
_MEGABYTES_PER_CORE = 200

Result = TypeVar("Result")


def prepare(connection: "DuckDBPyConnection", manifest: Manifest) -> None:
    """Work out once what each report that quotes pages would.

    A few quotes decode all the text of a small corpus, but little of a large one. So only a small one is held.
    """
    note_blocklisted(connection)
    if len(manifest.shards) <= _MOST_SHARDS_HELD and not manifest.keepers:
        connection.execute(f"create table records_once as from {RECORDS}")
        connection.execute(f"create or replace view {RECORDS} as from records_once")


def note_blocklisted(connection: "DuckDBPyConnection") -> None:
    connection.execute("create table blocklisted_once as from blocklisted_pages()")
    connection.execute("set variable glothouse_blocklisted = 'from blocklisted_once'")


def in_bounded_memory(connection: "DuckDBPyConnection", manifest: Manifest, work: Callable[[], Result]) -> Result:
    """DuckDB then spills a large corpus's joins to disk. Work that cannot do with so little is done again without."""
    import duckdb

    if len(manifest.shards) > _MOST_SHARDS_HELD:
        connection.execute(f"set memory_limit = '{_MEGABYTES_PER_CORE * usable_cores()}MB'")
    try:
        return work()
    except (GlothouseError, duckdb.OutOfMemoryException) as error:
        if not isinstance(error.__cause__ or error, duckdb.OutOfMemoryException):
            raise
    connection.execute("reset memory_limit")
    return work()


def cursor(connection: "DuckDBPyConnection") -> "DuckDBPyConnection":
    """For another thread. Variables belong to a connection, so they are copied."""
    engine.connections.add(new := connection.cursor())
    for (name,) in connection.sql("select name from duckdb_variables()").fetchall():
        [(value,)] = connection.execute("select getvariable(?)", [name]).fetchall()
        new.execute(f"set variable {identifier(name)} = ?", [value])
    return new


def on_shard(connection: "DuckDBPyConnection", shard: str) -> "DuckDBPyConnection":
    """A cursor whose tables have just this shard's rows."""
    return cursor(connection).execute(f"set variable {catalog.ONLY_SHARDS} = {literal([shard])}")


def side_by_side(work: Callable[..., Result], tasks: Sequence[Sequence[object]]) -> list[Result]:
    """Each task is the arguments of one call. Most reports are too small for DuckDB to spread over cores."""
    threads = ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS))
    try:
        return list(threads.map(lambda task: work(*task), tasks))
    finally:
        threads.shutdown(cancel_futures=True)
