"""Find the stored pages that requests ask for."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa

from glothouse.core import sqltext
from glothouse.core.sqltext import literal
from glothouse.project import engine
from glothouse.project.project import SHIPPED_SQL, Project, read_text
from glothouse.storage.files import Files
from glothouse.storage.ledger import DOC_ID, TAKEDOWN, URL, Request
from glothouse.takedowns import targets
from glothouse.udfs.registry import Udf

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MATCHES = pa.schema({"shard": pa.string(), "doc_id": pa.int64(), "key": pa.string()})
ARRIVED_ERASED = ""  # the key of a page whose text a shard no longer has
_REQUESTS = pa.schema({**dict.fromkeys(["key", "kind", "value"], pa.string()), "digests": pa.list_(pa.string())})
_SHARDS_AT_ONCE = 64  # their URLs are held in memory


def _respelt(urls: pa.Array) -> pa.Array:
    return pa.array(map(targets.respelt, urls.to_pylist()), pa.string())


class Matcher:
    """It uses the macros that ship, so that no project can change what a request means."""

    def __init__(self, files: Files) -> None:
        self._connection: DuckDBPyConnection = engine.new_connection(
            [Udf("respelt_url", ("TEXT",), "TEXT", "", _respelt)], {}
        )
        files.attach(self._connection)
        own = sqltext.statements(read_text(SHIPPED_SQL / "takedowns/matching.sql"))
        shipped = sqltext.macros_called(" ".join(own), Project(None).macros).values()
        self._connection.execute(
            f"set enable_progress_bar = false; set variable plain_url = {literal(targets.PLAIN_URL)}"
        )
        self._show_requests([])
        self._show_pages("select '' as shard, 0 as doc_id, '' as url, [''] as lines, [''] as line_ends, '' as failure")
        self._connection.execute("create table addresses (shard text, doc_id bigint, url text, plain text)")
        self._connection.execute(";".join([own[0], *shipped, *own[1:]]))  # ours of parse_url comes before its callers

    def completed(self, requests: Sequence[Request], files: Sequence[str]) -> list[Request]:
        """With the value of each URL, and the digests of each doc_id that these files hold."""
        urls = pa.table({"url": pa.array([one.target for one in requests if one.kind == URL], pa.string())})
        spelt = self._connection.from_arrow(urls).select("url, plainly_spelt(url) as plain").to_arrow_table()
        values = dict(self._connection.from_arrow(spelt).select("url, url_value(plain, url)").fetchall())
        digests: dict[str, list[str]] = {}
        if files and (ids := [int(one.value) for one in requests if one.kind == DOC_ID]):
            self._show_pages(_pages_of(files))
            found = f"""select doc_id::text, [url_digest(url), text_digest(lines, line_ends)] from pages
                where doc_id in (select unnest({literal(ids)})) and text_digest(lines, line_ends) is not null"""
            digests = dict(self._connection.sql(found).fetchall())
        return [
            msgspec.structs.replace(one, value=values.get(one.target, one.value), digests=digests.get(one.value, []))
            for one in requests
        ]

    def in_files(self, requests: Collection[Request], files: Sequence[str]) -> pa.Table:
        """The matches in partitions of raw.records."""
        self._show_requests(requests)
        groups = (files[start : start + _SHARDS_AT_ONCE] for start in range(0, len(files), _SHARDS_AT_ONCE))
        return pa.concat_tables([MATCHES.empty_table(), *(self._matches(requests, _pages_of(one)) for one in groups)])

    def in_table(self, requests: Collection[Request], records: pa.Table) -> pa.Table:
        self._show_requests(requests)
        self._connection.register("records", records.select(["doc_id", "url", "lines", "line_ends", "failure"]))
        return self._matches(requests, "select '' as shard, * from records")

    def _show_requests(self, requests: Collection[Request]) -> None:
        columns = {name: [getattr(one, name) for one in requests] for name in _REQUESTS.names}
        self._connection.register("requests", pa.table(columns, _REQUESTS))

    def _show_pages(self, query: str) -> None:
        self._connection.execute(f"create or replace view records_read as {query}")
        self._connection.execute(
            f"create or replace view pages as from records_read where failure is distinct from {literal(TAKEDOWN)}"
        )

    def _matches(self, requests: Collection[Request], pages: str) -> pa.Table:
        self._show_pages(pages)
        kinds = {one.kind for one in requests}
        if kinds - {DOC_ID}:
            self._connection.execute("""create or replace table addresses as
                select shard, doc_id, url, plainly_spelt(url) as plain from pages where url is not null""")
        erased = f"""select shard, doc_id, {literal(ARRIVED_ERASED)} as key from records_read
            where failure = {literal(TAKEDOWN)}"""
        query = " union all ".join([erased, *(f"from matches_by_{kind}()" for kind in kinds)])
        return self._connection.sql(query).to_arrow_table().cast(MATCHES)


def _pages_of(files: Sequence[str]) -> str:
    rows = sqltext.read_parquet(literal(list(map(sqltext.exact_path, files))))
    return f"select parse_filename(filename, true) as shard, doc_id, url, lines, line_ends, failure {rows}"
