"""A report: raw rows for programs, and a table with notes for people."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from glothouse.reports import escapes, tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation


class Report(NamedTuple):
    title: str
    data: "DuckDBPyRelation"
    shown: tables.Table
    notes: Sequence[str]
    chart: str = ""  # its kind, then its columns


def render(report: Report, form: str) -> Iterator[str]:
    if form in tables.FOR_PROGRAMS:
        yield from tables.render(report.data, form)
        return
    yield from tables.render_table(report.shown, form)
    for note in report.notes:
        yield {
            "table": f"\n{escapes.terminal(note)}",
            "markdown": f"\n{escapes.markdown(note)}\n",
            "latex": f"\n{escapes.latex(note)}\n",
        }[form]
    if form == "table" and report.notes:
        yield "\n"
