"""OSCAR's Table 2: size, documents and words per language."""

from typing import TYPE_CHECKING, Any

from glothouse.reports import names, recipes
from glothouse.reports.report import Report
from glothouse.reports.tables import Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def languages(connection: "DuckDBPyConnection", recipe: str) -> Report:
    if recipe in recipes.having(connection, "language_sizes"):
        sizes = f'"{recipe}".language_sizes'
    else:
        sizes = f"""language_sizes('"{recipe}".documents')"""
    query = f"select language, documents, bytes, words from {sizes} order by bytes desc, language"
    connection.execute(f"create or replace temp table counted_languages as {query}")  # it may read all the text
    data = connection.sql("from counted_languages")
    rows = data.fetchall()
    shown: list[tuple[Any, ...]] = [(names.language_name(tag), tag or "", *counts) for tag, *counts in rows]
    shown.append(("Total", "", *(sum(row[column] for row in rows) for column in (1, 2, 3))))
    table = Table(
        ["Language", "Code", "Size", "Documents", "Words"],
        [False, False, True, True, True],
        [(name, tag, names.size(size), f"{documents:,}", f"{words:,}") for name, tag, documents, size, words in shown],
    )
    note = "Size is the documents' text in UTF-8, without metadata. Words are runs between white space."
    return Report("Languages", data, table, [note, *recipes.notes(connection, recipe)], "bars language bytes")
