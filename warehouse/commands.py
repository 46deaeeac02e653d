"""What each command does with its options. Results go to standard output, messages to standard error."""

import contextlib
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from glothouse.errors import unknown
from glothouse.reports import escapes, names, tables
from glothouse.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

DAMAGED_INPUT = 3
_FORMAT_BY_ENDING = {".md": "markdown", ".csv": "csv", ".jsonl": "jsonl", ".tex": "latex", ".html": "html"}


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(escapes.terminal(line), file=sys.stderr)


def _print(pieces: Iterable[str]) -> None:
    is_terminal = sys.stdout.isatty()
    sys.stdout.writelines(escapes.terminal(piece, keep="\n\t") if is_terminal else piece for piece in pieces)


@contextlib.contextmanager
def _reading(options: Namespace) -> Iterator["DuckDBPyConnection"]:
    from glothouse import connection

    store = Store(options.warehouse)
    manifest = store.manifest(options.at)
    with connection.naming_damage(store, manifest):
        yield connection.open_version(store, manifest)


def build(options: Namespace) -> int:
    from glothouse import builder, changes, summary

    others = {"command", "inputs", "var", "allow_damaged"}
    same_in_python = {name: value for name, value in vars(options).items() if name not in others}
    result = builder.build(options.inputs, variables=dict(options.var), show_progress=True, **same_in_python)
    if options.dry_run:
        _say(summary.settings(result.manifest))
        nothing = ["Nothing would run.\n"]
        _print(
            tables.text_table(["Name", "To run", "Why"], changes.as_table(result.steps)) if result.steps else nothing
        )
        return 0
    _say(summary.closing(result, options.allow_damaged))
    return DAMAGED_INPUT if result.damaged and not options.allow_damaged else 0


def sql(options: Namespace) -> None:
    query = sys.stdin.read() if options.query == "-" else options.query
    with _reading(options) as connection:
        if (result := connection.sql(query)) is not None:
            widest = max(shutil.get_terminal_size().columns // len(result.columns) * 2 - 2, 40)
            _print(tables.render(result, options.format, widest if sys.stdout.isatty() else None))


def report(options: Namespace) -> None:
    from glothouse.reports import languages, recipes, report

    reports = {"languages": languages.languages}
    if options.name not in reports:
        raise unknown("report", options.name, reports)
    form = options.format or _FORMAT_BY_ENDING.get(Path(options.output or "").suffix.lower(), "table")
    with _reading(options) as connection:
        recipe = recipes.choose(connection, options.recipe)
        pieces = list(report.render(reports[options.name](connection, recipe), form))
        if form in tables.FOR_PROGRAMS:
            _say(recipes.notes(connection, recipe))
    if options.output:
        Path(options.output).write_text("".join(pieces), encoding="utf-8")
    else:
        _print(pieces)


def export(options: Namespace) -> None:
    from glothouse import engine, exporter

    engine.skip_pandas()
    result = exporter.export(
        options.recipe,
        options.folder,
        warehouse=options.warehouse,
        format=options.format,
        where=options.where,
        at=options.at,
        rehydrate=options.rehydrate,
        part_size=options.part_size,
        show_progress=True,
    )
    documents = names.plural(sum(result.documents.values()), "document")
    _say(
        [*result.notes, f"Wrote {documents} in {names.plural(len(result.documents), 'language')} to {options.folder}."]
    )


def status(options: Namespace) -> None:
    from glothouse import status

    _print(status.status(Store(options.warehouse), options.at))


def diff(options: Namespace) -> None:
    from glothouse import diff

    _print(list(diff.diff(Store(options.warehouse), options.first, options.second, options.recipe)))


def tag(options: Namespace) -> None:
    from glothouse import versions

    store = Store(options.warehouse)
    if options.delete:
        _say([f"Took the tag {options.name} off version {versions.untag(store, options.name)}."])
    else:
        _say([f"Tagged version {versions.tag(store, options.name, options.at)} as {options.name}."])


def gc(options: Namespace) -> None:
    from glothouse import versions

    freed = versions.collect_garbage(Store(options.warehouse), options.keep)
    _say(f"Version {version} stays: a reader has it open." for version in freed.in_use)
    _say([f"Freed {names.size(freed.size)} and {names.plural(len(freed.versions), 'version')}."])


def remove(options: Namespace) -> None:
    from glothouse import builder, summary

    result = builder.remove(
        *options.names, warehouse=options.warehouse, jobs=options.jobs, memory=options.memory, show_progress=True
    )
    _say(summary.closing(result, allow_damaged=True))


def init(options: Namespace) -> None:
    from glothouse import scaffold

    _say(f"Made {path}" for path in scaffold.init(Path(options.folder)))
    _say(["Build its example recipe with `glothouse build INPUT --select mine`."])
