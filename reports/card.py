"""The README of a release: what it holds, and how it was made."""

from typing import TYPE_CHECKING

from glothouse.reports import escapes, names, recipes, tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def card(connection: "DuckDBPyConnection", recipe: str, counts: dict[str, int], where: str | None) -> str:
    [(version, created)] = connection.sql("from meta.version").fetchall()
    rows = [(names.language_name(tag), tag, f"{count:,}") for tag, count in counts.items()]
    sizes = tables.Table(["Language", "Code", "Documents"], [False, False, True], rows)
    # A path says where the maker keeps files, which is no business of a release's readers.
    settings = connection.sql(
        r"""select name, regexp_replace(value, '^/.*/', '') as value from meta.variables
        where split_part(name, '.', 1) in (select unnest(built_on) from meta.recipes where recipe = ?)""",
        params=[recipe],
    )
    paragraphs = [
        f"# {escapes.markdown(recipe)}",
        f"{names.plural(sum(counts.values()), 'document')} from version {version} of a glothouse warehouse, "
        f"built {created}. In each folder, `sha256sum -c checksum.sha256` checks the files.",
        *([f"Only documents where: {escapes.markdown(where)}"] if where else []),
        *map(escapes.markdown, recipes.notes(connection, recipe)),
        "".join(tables.render_table(sizes, "markdown")).rstrip(),
        "## Settings",
        "".join(tables.render(settings, "markdown")),
    ]
    return "\n\n".join(paragraphs)
