"""Views that fail if a query asks for text that was not kept, and twins of them that show what is stored."""

from collections.abc import Container, Iterator, Mapping
from typing import TYPE_CHECKING

from glothouse.core import sqltext
from glothouse.core.errors import NOT_KEPT
from glothouse.core.manifest import Manifest
from glothouse.core.model import RECORDS, SHARD, TABLE, VIEW, Model, kept_texts, upstream
from glothouse.core.sqltext import identifier, literal
from glothouse.storage import catalog

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

PLACEHOLDER = "The text was not kept of document "
_TWIN = "stored_"
_WAY_OUT = (
    f" {NOT_KEPT}, as every selected recipe drops it. Ask the documents of a selected recipe, or "
    f"{_TWIN}raw.documents, where such a text is null. `glothouse build --dropped-text keep` fetches all text again."
)
FAILURE = f"error('The text of document ' || doc_id || {literal(_WAY_OUT)})"


def may_hold_text(model: Model) -> bool:
    """A project's tables stay as they are: building one again need not give the same rows."""
    is_plain = (model.kind, model.scope) == (TABLE, SHARD) and not (model.is_own or model.step or model.reads_earlier)
    return model.name == RECORDS or (is_plain and bool(model.sql))


def is_discarded(table: str) -> str:
    """A condition on the rows of a table's twin."""
    return "strlen(line_ends[1]) > 2" if table == RECORDS else f"text = {literal(PLACEHOLDER)} || doc_id"


def twin(name: str) -> str:
    return _TWIN + name


def guarded(table: str) -> str:
    """DuckDB does not compute a column that a query leaves unused, so only a query for the text can fail."""
    tests = {"lines": "lines is null", "line_ends": is_discarded(table)} if table == RECORDS else {}
    checked = (
        f"if({test}, {FAILURE}, {name}) as {name}" for name, test in (tests or {"text": is_discarded(table)}).items()
    )
    return f"select * replace ({', '.join(checked)}) from {identifier(twin(table))}"


def with_twins(sql: str, names: Container[str]) -> str:
    """It then names the twins of these tables. They have the same names in other schemas, so aliases still hold."""
    pieces = sqltext.pieces(sql)
    words = [(place, piece.strip('"').lower()) for place, piece in enumerate(pieces) if not piece.isspace()]
    for (place, schema), (_, dot), (_, table) in zip(words, words[1:], words[2:], strict=False):
        if dot == "." and f"{schema}.{table}" in names:
            pieces[place] = identifier(twin(schema))
    return "".join(pieces)


def with_text(connection: "DuckDBPyConnection", manifest: Manifest) -> set[str]:
    """The tables from which text is discarded."""
    query = """select schema_name || '.' || table_name from duckdb_columns()
        where (column_name, data_type) in (('text', 'VARCHAR'), ('doc_id', 'BIGINT'))
        group by all having count(*) = 2"""
    with catalog.first_shard_only(connection, manifest):
        names = {RECORDS, *(name for (name,) in connection.sql(query).fetchall())}
    return {name for name, model in manifest.models.items() if name in names and may_hold_text(model)}


def statements(manifest: Manifest, tables: Container[str], queries: Mapping[str, str]) -> Iterator[str]:
    """Guard these tables of a version for a reader. `queries` has what each readable model is defined as."""
    # These have all their text. But they may read a row that lacks its text before they leave that row out.
    whole = {f"{recipe}.documents" for recipe in manifest.keepers}
    wanted = {one.name for one in upstream(manifest.models, {"raw.documents", *whole}, lambda one: one.kind == VIEW)}
    yield f"set variable {catalog.ONLY_SHARDS} = {literal(manifest.shards[:1])}"
    yield "set variable is_opening = true"  # for the views that refuse to be read
    twinned: dict[str, Model] = {}
    for name, query in queries.items():
        model = manifest.models[name]
        if name in tables or (model.kind == VIEW and name in wanted and not twinned.keys().isdisjoint(model.refs)):
            yield f"create schema if not exists {identifier(twin(model.recipe))}"
            rows = with_twins(query, twinned)
            if name == "raw.documents" and not model.is_own:  # it makes an empty text of no lines
                rows = f"select * replace (if(line_count is null, null, text) as text) from ({rows})"
            yield f"create view {identifier(twin(name))} as {rows}"
            twinned[name] = model
    for name, model in twinned.items():
        if name in tables or name in whole:
            rows = guarded(name) if name in tables else f"from {identifier(twin(name))}"
            if model.is_own:  # it may make a row of a text that is null
                rows += f" where doc_id in (from {identifier(kept_texts(model.recipe))})"
            yield f"create or replace view {identifier(name)} as {rows}"
            yield f"comment on view {identifier(name)} is {literal(model.description)}"
    yield f"reset variable is_opening; reset variable {catalog.ONLY_SHARDS}"
    yield f"set variable glothouse_records = {literal(twin(RECORDS))}"  # for the macro stored_records
