"""What reports and releases need to know of a recipe's tables."""

from typing import TYPE_CHECKING

from glothouse.reports.errors import ReportError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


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
    """The rules that were not run, in this recipe or in those that it is built on."""
    query = """
        select recipe, rule, cause from meta.rules_not_run
        where recipe in (select unnest(built_on) from meta.recipes where recipe = ?)"""
    rows = connection.execute(query, [recipe]).fetchall()
    return [f"Not run: {owner}'s rule {rule}, as {cause}." for owner, rule, cause in rows]
