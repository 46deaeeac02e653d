"""An open version, and the queries of the folder sql/ on it."""

import collections
import re
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from glothouse.core.manifest import Manifest
from glothouse.core.model import SHARD, TABLE, VIEW, Model, upstream
from glothouse.core.sqltext import identifier, literal
from glothouse.project import declarations
from glothouse.reports import recipes
from glothouse.storage import catalog

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = dict[str, Any]


class Sql(str):
    """What a query takes as it is. Any other value goes in as a literal."""


def named(name: str) -> Sql:
    return Sql(identifier(name))


_QUERIES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("sql")),
    finalize=lambda value: value if isinstance(value, Sql) else literal(value),
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
)
_QUERIES.filters["named"] = named


class Version:
    def __init__(self, connection: "DuckDBPyConnection", manifest: Manifest) -> None:
        self.connection, self.manifest = connection, manifest
        self.variables = {name: value for one in manifest.models.values() for name, value in one.variables.items()}
        self.columns: dict[str, dict[str, str]] = collections.defaultdict(dict)  # by table: each column's type
        with catalog.first_shard_only(connection, manifest):
            for row in self.rows("columns"):
                self.columns[row["name"]][row["column_name"]] = row["data_type"]
        built = recipes.having(connection, "documents")
        self.recipes = [name for name in built if self.has(f"{name}.documents", "doc_id", "text")]
        self._stamps: dict[str, Hashable] = {}

    def has(self, table: str, *columns: str) -> bool:
        return table in self.manifest.models and all(name in self.columns[table] for name in columns)

    def verdicts(self, recipe: str) -> Sql:
        """A query for them. A recipe that states none has kept its documents."""
        return Sql(f"({_render('verdicts', recipe=recipe, has_verdicts=self.has(f'{recipe}.verdicts'))})")

    def sources(self, recipe: str) -> list[str]:
        """The recipes that its documents have been through, in order, and then itself."""
        return [one.recipe for one in self._upstream(recipe) if one.name.endswith(".documents") and one.recipe != "raw"]

    def checking(self, recipe: str) -> list[Model]:
        """RECIPE.checks, after the views that hold a signal against a bound too, but give only the reasons."""
        early = [
            one
            for one in self._upstream(recipe)
            if (one.recipe, one.kind, list(self.columns[one.name])) == (recipe, VIEW, ["doc_id", "reasons"])
            and any(stated.signal for stated in declarations.found(one.sql))
        ]
        return early + ([self.manifest.models[f"{recipe}.checks"]] if self.has(f"{recipe}.checks") else [])

    def checks(self, model: Model) -> Sql:
        """A query for the doc_id and the checks of one of those."""
        if self.has(model.name, "checks"):
            return named(model.name)
        unjudged = re.sub(r"\bfailed_rules\b", "", model.sql)
        return Sql(f"(select doc_id, reasons as checks from ({unjudged}\n))")

    def decisive_checks(self, model: Model) -> Sql:
        """The same, of only the documents whose verdict would name a rule that they fail."""
        for reader in self._upstream(model.recipe):
            if self.has(model.name, "checks") and model.name in reader.refs and self.has(reader.name, "reasons"):
                probing = Sql(reader.sql.replace(identifier(model.name), "all_failing"))
                return Sql(f"({_render('judged', checks=named(model.name), reader=probing)})")
        return self.checks(model)

    def _upstream(self, recipe: str) -> list[Model]:
        return upstream(self.manifest.models, [f"{recipe}.documents"], lambda _: True)

    def stored_under(self, recipe: str, *columns: str) -> Iterator[str]:
        """The stored tables with these columns that a recipe's documents come from, the nearest first."""
        for model in reversed(self._upstream(recipe)):
            if (model.kind, model.scope) == (TABLE, SHARD) and self.has(model.name, *columns):
                yield model.name

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        result = self.connection.execute(_render(query, **values))
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def row(self, query: str, /, **values: Any) -> Row:
        """The first, or an empty one."""
        return next(iter(self.rows(query, **values)), {})

    def column(self, query: str, /, **values: Any) -> Any:
        """The first, as an Arrow array."""
        return self.connection.sql(_render(query, **values)).to_arrow_table()[0]

    def kept(self, table: str, query: str, /, stamp: Hashable = None, **values: Any) -> Sql:
        """The name of a temporary table with a query's rows. It is filled again when the query or `stamp` differs."""
        sql = _render(query, **values)
        if self._stamps.get(table) != (sql, stamp):
            self.connection.execute(f"create or replace temp table {named(table)} as {sql}")
            self._stamps[table] = sql, stamp
        return named(table)


def _render(query: str, /, **values: Any) -> str:
    return _QUERIES.get_template(f"{query}.sql").render(values) + "\n"
