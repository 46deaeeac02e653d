"""Redefine a version's views so that the pages which it withholds are in none of them."""

import io
import re
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from glothouse.core import sqltext
from glothouse.core.manifest import Manifest
from glothouse.core.model import AUDIT, RECORDS, TABLE, VIEW, Model, Rule, is_notes, model_sources, upstream
from glothouse.core.sqltext import identifier, literal
from glothouse.project.opening import Opened
from glothouse.storage import catalog, ledger, meta, text_guards
from glothouse.storage.ledger import TAKEDOWN
from glothouse.storage.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Columns = Mapping[str, str]  # each name in lower case, with its type

# What is left of a withheld page in raw.records: where it was, so that it still has a verdict and counts add up.
PLACE = "doc_id", "collection", "batch", "source_file", "position", "source_offset"
_ASKS = "It falls under no request to take pages down."


def hide(store: Store, manifest: Manifest, opened: Opened, root: str | None = None) -> list[str]:
    """It then guards the text that was not kept. Returns the statements that it ran, with paths from `root`."""
    hider, root = _Hider(store, manifest, opened), root or store.address
    statements = list(hider.run(root)) if ledger.stamp(store) else []
    if manifest.keepers:
        tables = text_guards.with_text(opened.connection, manifest)
        opened.connection.execute(";".join(text_guards.statements(manifest, tables, hider.queries(store.address))))
        statements += text_guards.statements(manifest, tables, hider.queries(root))
    return statements


def register_rows(root: str) -> str:
    return sqltext.read_parquet(literal(sqltext.exact_path(f"{root}/{ledger.WITHHELD}")))


def withheld_rows(root: str, version: int) -> str:
    return f"{register_rows(root)} where version = {version}"


def withheld_ids(store: Store, manifest: Manifest, table: str) -> list[int]:
    """For code that reads a table's files, and not its view."""
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    if not ledger.stamp(store):
        return []
    rows = pq.ParquetFile(io.BytesIO(store.files.read(ledger.WITHHELD))).read(["version", "source", "doc_id"])
    is_own = (pc.field("version") == manifest.version) & pc.field("source").isin(lineage(manifest)[table])
    return list(rows.filter(is_own)["doc_id"].to_pylist())


def languages(store: Store) -> str:
    """A query for the language of each withheld document, which no view shows any more."""
    none = "from (select null::bigint as doc_id, null::varchar as language)"
    rows = register_rows(store.address) if ledger.stamp(store) else none
    return f"select doc_id, min(language) as language {rows} group by doc_id"


def columns_of(connection: "DuckDBPyConnection") -> dict[str, Columns]:
    query = """select schema_name || '.' || table_name, map(list(lower(column_name)), list(data_type))
        from duckdb_columns() where not internal group by all"""
    return dict(connection.sql(query).fetchall())


def lineage(manifest: Manifest) -> dict[str, set[str]]:
    """Each table and view, with itself and all that it is made from."""
    return model_sources(model for model in manifest.models.values() if model.kind != AUDIT)


def has_doc_id(columns: Columns) -> bool:
    """A column of that name which cannot hold our ids is someone else's."""
    return columns.get("doc_id") in ("BIGINT", "UBIGINT", "HUGEINT")


def text_columns(columns: Columns) -> list[str]:
    return [name for name, kind in columns.items() if re.search("VARCHAR|BLOB|JSON|VARIANT|ENUM", kind)]


def summaries(manifest: Manifest, columns: Mapping[str, Columns]) -> list[Model]:
    """The stored tables that are made from pages, and have no doc_id to say from which."""
    made = (manifest.models[name] for name, sources in lineage(manifest).items() if RECORDS in sources)
    return [model for model in made if model.kind == TABLE and not has_doc_id(columns[model.name])]


def deciding(manifest: Manifest, columns: Mapping[str, Columns]) -> set[str]:
    """What views of documents read. If its numbers changed, so would the fate of other pages."""
    read: set[str] = set()
    for name, model in reversed(manifest.models.items()):
        if model.kind == VIEW and (name in read or has_doc_id(columns.get(name, {}))):
            read.update(model.refs)
    return read


def reads_all_shards(connection: "DuckDBPyConnection", manifest: Manifest, view: str) -> bool:
    """Whether a view reads a summary that `hide` has made a view of the whole corpus."""
    query = "select schema_name || '.' || view_name from duckdb_views() where contains(sql, 'without_withheld')"
    afresh = {name for (name,) in connection.sql(query).fetchall()}
    return any(one.name in afresh for one in upstream(manifest.models, [view], lambda one: one.kind == VIEW))


def still_in(rows: str, fresh: str, columns: Columns) -> str:
    """Those of a summary's rows whose texts are also in another query's."""
    same = (
        f"own.{name} is not distinct from without_withheld.{name}" for name in map(identifier, text_columns(columns))
    )
    return f"select own.* from ({rows}) as own semi join ({fresh}) as without_withheld on {' and '.join(same)}"


class _Hider:
    def __init__(self, store: Store, manifest: Manifest, opened: Opened) -> None:
        self._store, self._manifest, self._opened = store, manifest, opened
        self._connection, self._unreadable = opened.connection, set(opened.refused)
        self._filters: dict[str, set[str]] = {}  # by model: the sources of the rows that it hides

    def queries(self, root: str) -> dict[str, str]:
        """What each model that can be read is defined as, unless it is a summary."""
        return {
            name: self._filtered(one, self._filters[name], root) if name in self._filters else catalog.query(one, root)
            for name, one in self._manifest.models.items()
            if one.kind != AUDIT and name not in self._opened.refused
        }

    def run(self, root: str) -> Iterator[str]:
        manifest, own_root = self._manifest, self._store.address
        rows = withheld_rows(own_root, manifest.version)
        sources = dict(self._connection.sql(f"select source, bool_or(key != '') {rows} group by all").fetchall())
        if not sources:
            return
        self._connection.execute("set variable glothouse_withholds = true")
        with catalog.first_shard_only(self._connection, manifest):
            self._columns, self._lineage = columns_of(self._connection), lineage(manifest)
            self._deciding = deciding(manifest, self._columns)
            # Pages that were erased before the build have left no trace in its summaries.
            stale = {one.name for one in summaries(manifest, self._columns)} if any(sources.values()) else set()
            for name, made_from in self._lineage.items():
                if (own := made_from.intersection(sources)) and name not in self._opened.refused:
                    model = manifest.models[name]
                    if name in stale:
                        yield from self._summary(model, root)
                    elif self._needs_filter(model):
                        self._filters[name] = own
                        self._connection.execute(
                            catalog.view(model, self._filtered(model, own, own_root), is_lazy=True)
                        )
                        yield _view(model, self._filtered(model, own, root))
            for statement in self._about_the_version():
                self._connection.execute(statement)
                yield statement

    def _needs_filter(self, model: Model) -> bool:
        """A view is safe by what it reads, unless that keeps a row for a withheld page."""
        if not has_doc_id(self._columns[model.name]):
            return False
        if model.kind == TABLE or self._is_verdicts(model):
            return True
        return model.recipe != "raw" and any(ref.startswith("raw.") or ref.endswith(".verdicts") for ref in model.refs)

    def _is_verdicts(self, model: Model) -> bool:
        return model.name.endswith(".verdicts") and {"kept", "reasons"} <= self._columns[model.name].keys()

    def _filtered(self, model: Model, sources: Collection[str], root: str) -> str:
        ids = f"select doc_id {withheld_rows(root, self._manifest.version)} and source in {literal(sorted(sources))}"
        is_withheld, rows = f"(doc_id in ({ids})) is true", f"(\n{catalog.query(model, root)}\n)"
        if model.name == RECORDS:
            left = {"failure": literal(TAKEDOWN), "lines": "[]", "line_ends": "[]"}
            emptied = (
                f"if(is_withheld, {left.get(name, 'null')}, {identifier(name)}) as {identifier(name)}"
                for name in self._columns[RECORDS]
                if name not in PLACE
            )
            return f"""select * exclude (is_withheld) replace ({", ".join(emptied)})
                from (select *, {is_withheld} as is_withheld from {rows})"""
        verdicts = f""" union all by name select doc_id, false as kept, [{literal(TAKEDOWN)}] as reasons
            from {RECORDS} where doc_id in ({ids})"""
        return f"from {rows} where not ({is_withheld}){verdicts * self._is_verdicts(model)}"

    def _summary(self, model: Model, root: str) -> Iterator[str]:
        """It becomes a view of what is left. If it cannot, it stays only if it holds no text."""
        import duckdb

        columns, macros = self._columns[model.name], self._manifest.macros
        if model.name in self._deciding and not text_columns(columns):
            return
        udfs = {(name, mark) for name, mark in model.functions.items() if name not in macros}
        if model.sql and not model.step and not model.resources and udfs.issubset(self._opened.udfs):
            needed = list(map(sqltext.replacing, sqltext.macros_called(model.sql, macros).values()))
            try:
                self._connection.execute(";".join([*needed, _view(model, self._afresh(model, self._store.address))]))
            except duckdb.Error:
                pass
            else:
                yield from (*needed, _view(model, self._afresh(model, root)))
                return
        if text_columns(columns):
            message = (
                f"{model.name} of version {self._manifest.version} may hold text that was taken down. It has no "
                "doc_id, and cannot be computed again here. Give it a doc_id, or purge the pages, and build again."
            )
            self._connection.execute(refusal := catalog.refusal(model.name, message))
            self._unreadable.add(model.name)
            yield refusal

    def _afresh(self, model: Model, root: str) -> str:
        columns, query = self._columns[model.name], f"\n{model.sql}\n"
        if model.name in self._deciding:
            return still_in(catalog.query(model, root), query, columns)
        sums = ", ".join(
            f"{identifier(one)}::bigint as {identifier(one)}" for one in columns if columns[one] == "BIGINT"
        )
        return f"select * replace ({sums}) from ({query})" if sums else query

    def _about_the_version(self) -> Iterator[str]:
        """meta.rules gets the reason. The manifest's notes give way to their tables, as they count or quote pages."""
        rules = self._manifest.rules
        last = {rule.recipe: rule.stage_no for rule in rules}
        rules += [Rule(recipe, TAKEDOWN, TAKEDOWN, _ASKS, stage_no=number + 1) for recipe, number in last.items()]
        yield f"create or replace view meta.rules as {meta.rules_query(rules)}"
        notes = ["select '' as recipe, null::varchar as note"] + [
            f"select {literal(name.partition('.')[0])}, note::varchar from {identifier(name)}"
            for name in self._lineage
            if is_notes(name) and name not in self._unreadable and "note" in self._columns[name]
        ]
        rows = f"from ({' union all '.join(notes)}) where note is not null order by all"
        yield f"create or replace view meta.notes as {rows}"


def _view(model: Model, query: str) -> str:
    return f"{catalog.view(model, query)};\n{catalog.comment(model)}"
