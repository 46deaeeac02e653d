"""Remember which documents each export held, so that a receipt can name the exports to replace."""

import contextlib
import uuid
from typing import TYPE_CHECKING

import msgspec

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError
from glothouse.core.sqltext import literal
from glothouse.project import engine
from glothouse.storage import ledger
from glothouse.storage.files import READ_ONLY
from glothouse.storage.store import Store
from glothouse.takedowns import hiding

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_FOLDER = f"{ledger.FOLDER}/exports"


class Export(msgspec.Struct, frozen=True):
    folder: str
    recipe: str
    version: int
    created: str = msgspec.field(default_factory=ledger.now)


def earlier(store: Store) -> list[tuple[Export, str]]:
    """Oldest first, each with a query for its doc_ids."""
    stems = [f"{_FOLDER}/{name[:-5]}" for name in store.files.listing(_FOLDER) if name.endswith(".json")]
    found = [(store.read_json(f"{stem}.json", Export), f"{stem}.parquet") for stem in stems]
    found.sort(key=lambda pair: (pair[0].created, pair[0].folder))
    return [(export, sqltext.read_parquet(literal(store.files.sql_path(ids)))) for export, ids in found]


class Recorder:
    """Make it before the version is opened, and call `record` just before the release appears."""

    def __init__(self, store: Store, export: Export) -> None:
        self._store, self._export = store, export
        self._withheld = self._withheld_now()

    def _withheld_now(self) -> object:
        if not ledger.stamp(self._store):
            return [(0, None)]
        rows = hiding.withheld_rows(self._store.address, self._export.version)
        self._store.files.attach(connection := engine.new_connection([], {}))
        return connection.sql(f"select count(*), sum(doc_id) from (select distinct source, doc_id {rows})").fetchall()

    def record(self, connection: "DuckDBPyConnection", documents: str) -> list[str]:
        """`documents` is a query with the doc_ids that were written. Returns what the user should be told."""
        with contextlib.ExitStack() as stack:
            is_writable = _enters(stack, ledger.locked(self._store))
            if self._withheld_now() != self._withheld:
                raise GlothouseError("A takedown changed this version during the export. Export it again.")
            if not is_writable:
                return ["The warehouse is read-only, so a later takedown's receipt will not name this export."]
            stem = f"{_FOLDER}/{uuid.uuid4().hex}"
            with ledger.replacing(self._store, f"{stem}.parquet") as draft:
                options = "format parquet, compression zstd, parquet_version v2, use_tmp_file false"
                connection.execute(f"copy (select doc_id from ({documents})) to {literal(str(draft))} ({options})")
            self._store.files.write(f"{stem}.json", msgspec.json.encode(self._export))
        return []


def _enters(stack: contextlib.ExitStack, lock: contextlib.AbstractContextManager[None]) -> bool:
    """False for someone who may not write."""
    try:
        stack.enter_context(lock)
    except OSError as error:
        if error.errno not in READ_ONLY:
            raise
        return False
    return True
