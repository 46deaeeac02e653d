"""What reports and releases need to know of a recipe's tables."""

from typing import TYPE_CHECKING

from glothouse.core.errors import ReportError
from glothouse.core.sqltext import identifier, literal
from glothouse.reports import paths, tables
from glothouse.reports.names import plural

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BUILT_ON = "select unnest(built_on) from meta.recipes where list_contains(?, recipe)"


def having(connection: "DuckDBPyConnection", table: str) -> list[str]:
    """The recipes that have a table of this name."""
    query = """select recipe from meta.recipes join duckdb_views() on recipe = schema_name
        where view_name = ? and recipe != 'raw' order by place"""
    return [name for (name,) in connection.execute(query, [table]).fetchall()]


def choose(connection: "DuckDBPyConnection", recipe: str | None) -> str:
    """The named recipe if it is built; by default the first that was selected."""
    built = having(connection, "documents")
    if recipe in built or (recipe is None and built):
        return recipe or built[0]
    raise ReportError(
        f"The warehouse has no table {recipe or 'RECIPE'}.documents (recipes built: {', '.join(built) or 'none'}). "
        "Build it with `glothouse build --select RECIPE`."
    )


def notes(connection: "DuckDBPyConnection", recipe: str) -> list[str]:
    """What was withheld, the rules that were not run and the recipes' own notes, here and in the recipes under it."""
    idle = [not_run(*row) for row in _idle(connection, recipe)]
    query = f"select note from meta.notes where recipe in ({_BUILT_ON})"
    own = [note for (note,) in connection.execute(query, [[recipe]]).fetchall()]
    return [*_withheld(connection, recipe), *map(paths.shareable, [*idle, *own])]


def not_run_in_short(connection: "DuckDBPyConnection", recipe: str) -> list[str]:
    """One sentence for each recipe's rules, without the causes."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for owner, rule, cause in _idle(connection, recipe):
        grouped.setdefault((_extent(cause), owner), []).append(rule)
    return [
        f"{extent}: {owner}'s rule{'s' * (len(rules) > 1)} {', '.join(rules)}."
        for (extent, owner), rules in grouped.items()
    ]


def _idle(connection: "DuckDBPyConnection", recipe: str) -> list[tuple[str, str, str]]:
    query = f"select recipe, rule, cause from meta.rules_not_run where recipe in ({_BUILT_ON})"
    return connection.execute(query, [[recipe]]).fetchall()


def _withheld(connection: "DuckDBPyConnection", recipe: str) -> list[str]:
    """A sentence on the documents that were taken down, if there are any."""
    if connection.sql("select getvariable('glothouse_withholds')").fetchall() != [(True,)]:
        return []
    rows = f"{identifier(recipe)}.verdicts where 'takedown' in reasons"
    if "verdicts.reasons" not in Columns(connection, recipe):
        rows = "raw.records where failure = 'takedown'"
    [(count,)] = connection.sql(f"select count(*) from {rows}").fetchall()
    return [f"{plural(count, 'document')} {'was' if count == 1 else 'were'} withheld on request."] * bool(count)


def built_on(connection: "DuckDBPyConnection", recipe: str) -> list[str]:
    """The recipe itself, and those that it reads from."""
    return [name for (name,) in connection.execute(_BUILT_ON, [[recipe]]).fetchall()]


def not_run(recipe: str, rule: str, cause: str) -> str:
    return f"{_extent(cause)}: {recipe}'s rule {rule}, as {cause}."


def _extent(cause: str) -> str:
    """A rule that has its lists or models for some languages still drops documents in those."""
    return "Run in part" if "; it runs on " in cause else "Not run"


class Columns:
    """It holds a recipe's tables, as `table`, and their columns, as `table.column`. It binds only those asked about."""

    def __init__(self, connection: "DuckDBPyConnection", recipe: str) -> None:
        self._connection, self._recipe, self._known = connection, recipe, dict[str, list[str]]()

    def __contains__(self, name: str) -> bool:
        table, dot, column = name.partition(".")
        if table not in self._known:
            self._known[table] = self._of(table)
        return column in self._known[table] if dot else bool(self._known[table])

    def has_all(self, *names: str) -> bool:
        return all(name in self for name in names)

    def _of(self, table: str) -> list[str]:
        import duckdb

        query = f"select name from pragma_table_info({literal(identifier(f'{self._recipe}.{table}'))})"
        try:
            return [name for (name,) in self._connection.execute(query).fetchall()] if table else []
        except duckdb.CatalogException:
            return []


def settings(connection: "DuckDBPyConnection", names: list[str]) -> tables.Table:
    """Of these recipes and those under them."""
    query = f"select name, value from meta.variables where split_part(name, '.', 1) in ({_BUILT_ON})"
    rows = [(name, paths.shareable(value)) for name, value in connection.execute(query, [names]).fetchall()]
    return tables.Table(["name", "value"], [False, False], rows)


def own_models(connection: "DuckDBPyConnection", recipe: str) -> dict[str, bool]:
    """The project's models in this recipe and those under it, and whether each replaces one that ships."""
    query = f"select name, replaces_ours from meta.models where is_own and recipe in ({_BUILT_ON}) order by name"
    return dict(connection.execute(query, [[recipe]]).fetchall())
