"""What `glothouse report` shows."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glothouse.core import sqltext
from glothouse.core.errors import GlothouseError, UsageError, lacks_text, local_path, unknown
from glothouse.core.manifest import Manifest
from glothouse.project import csv_files
from glothouse.project.project import SHIPPED_REPORTS, Project
from glothouse.reading import sharing
from glothouse.reading.connection import naming_damage, open_version
from glothouse.reports import analyses, consent, latex, overview, recipes, tables
from glothouse.reports.analyses import Analysis
from glothouse.reports.overview import Chapter
from glothouse.reports.report import Figures, Report, beside, compare, for_people, make, render
from glothouse.reports.subject import Subject
from glothouse.storage.partitions import Partitions
from glothouse.storage.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ALL, _COMPARISON, _COMPARED = "all", "sizes", "languages"
_PAGE, _MOST_ROWS_ON_A_PAGE = "html", 10_000  # of one table, so that the page does not grow with the corpus


class Rendered(NamedTuple):
    pieces: list[str]
    notes: list[str]  # those that a format for programs has no place for


def report(
    store: Store, name: str, form: str, recipe: str | None, settings: Mapping[str, str],
    at: str | None = None, against: str | None = None,
) -> Rendered:  # fmt: skip
    """`against` is the version to compare with."""
    manifest = store.manifest(at)
    known = analyses.find(report_folders(store, manifest))
    _check(name, known, form, settings, against)
    chosen = list(known.values()) if name == ALL else [known[name]]
    wanted = " ".join(f"report_{one.name}" for one in (*chosen, known[_COMPARED]))
    with naming_damage(store, manifest):
        connection = open_version(store, manifest, wanted)
        other = open_version(store, store.manifest(against), wanted) if against else None
        if any("timings" in one.sql for one in chosen):
            _add_timings(connection, store, manifest)
        if name == ALL:
            whole = [one for one in _built(connection, recipe) if recipe or one in (manifest.keepers or [one])]
            return Rendered(_whole(connection, manifest, whole, other, known, form), [])
        subject = _first([Subject(connection, one) for one in _built(connection, recipe)], known[name])
        figures = _figures(subject, known[name], _read(known[name], settings), other, known)
        if form in tables.FOR_PROGRAMS:
            return Rendered(list(tables.render(figures.data, form)), subject.notes)
        chapter = Chapter(subject, [for_people(figures, _most_rows(form))])
        return Rendered(list(_pieces(manifest, [chapter], form, has_headings=False)), [])


def report_folders(store: Store, manifest: Manifest) -> list[Path]:
    """A mistake in a project's models or UDFs need not stop the reports and formats that ship."""
    try:
        return Project.find(store.project_folder(manifest)).report_folders
    except GlothouseError:
        return [SHIPPED_REPORTS]


def _check(
    name: str, known: Mapping[str, Analysis], form: str, settings: Mapping[str, str], against: str | None
) -> None:
    if name != ALL and name not in known:
        raise unknown("report", name, [ALL, *known])
    if name == ALL and form in tables.FOR_PROGRAMS:
        raise UsageError(f"{form} holds one table. Name one report, or use --format html or markdown.")
    if settings and name in (ALL, _COMPARISON, _COMPARED):
        raise UsageError(f"The report {name} has nothing to --set.")
    if name == _COMPARISON and not against:
        raise UsageError(f"The report {name} compares two versions. Name the other with --against.")


def _read(analysis: Analysis, settings: Mapping[str, str]) -> dict[str, object]:
    """The settings, with the rows of the file that one of them names."""
    key, *columns = analysis.file or [""]
    if key not in settings:
        return dict(settings)
    rows = list(csv_files.rows(path := local_path(f"The setting {key}", settings[key]), columns))
    for row in (one for one in rows or [{}] if len(one) < len(columns)):
        raise UsageError(f"{path} needs rows with a {' and a '.join(columns)} under a line of these names, not {row}.")
    return {**settings, key: [{name: row[name] for name in columns} for row in rows]}


def _built(connection: "DuckDBPyConnection", recipe: str | None) -> list[str]:
    first = recipes.choose(connection, recipe)
    return [first] if recipe else recipes.having(connection, "documents")


def _first(subjects: list[Subject], analysis: Analysis) -> Subject:
    """The first recipe that a report suits, or else that has what it needs."""
    return min(subjects, key=lambda one: (not one.is_suited_by(analysis), analysis.needs not in one.columns))


def _whole(
    connection: "DuckDBPyConnection", manifest: Manifest, built: list[str], other: "DuckDBPyConnection | None",
    known: Mapping[str, Analysis], form: str,
) -> list[str]:  # fmt: skip
    comparable = recipes.having(other, "documents") if other else []
    has_signals = consent.has_signals(connection, manifest)

    def chosen(subject: Subject) -> list[Analysis]:
        found = [one for one in known.values() if one.place is not None and subject.is_suited_by(one)]
        if subject.recipe not in comparable:
            found = [one for one in found if one.name != _COMPARISON]
        if form == _PAGE and not subject.has_languages:  # the overview gives its size
            found = [one for one in found if "of_sizes" not in one.sql]
        if form == _PAGE and not has_signals:  # the overview says that no page opts out
            found = [one for one in found if one.rule != consent.RULE]
        return found

    def chapter(subject: Subject, wanted: list[Analysis], earlier: "DuckDBPyConnection | None") -> Chapter:
        reports = [_if_text_is_kept(subject, one, earlier, known, form) for one in wanted]
        return Chapter(subject, reports, overview.outcome(subject, manifest) if form == _PAGE else None)

    sharing.prepare(connection, manifest)
    subjects = [Subject(sharing.cursor(connection), one) for one in built]
    tasks = [
        (subject, wanted, sharing.cursor(other) if other and subject.recipe in comparable else None)
        for subject, wanted in zip(subjects, sharing.side_by_side(chosen, [[one] for one in subjects]), strict=True)
    ]
    tasks.sort(key=lambda task: -len(task[1]))  # a long chapter that started last would leave the other cores idle
    chapters = sharing.in_bounded_memory(connection, manifest, lambda: sharing.side_by_side(chapter, tasks))
    chapters.sort(key=lambda one: built.index(one.subject.recipe))
    return list(_pieces(manifest, chapters, form, has_headings=True))


def _if_text_is_kept(
    subject: Subject, analysis: Analysis, other: "DuckDBPyConnection | None", known: Mapping[str, Analysis], form: str
) -> Report:
    try:
        return for_people(_figures(subject, analysis, {}, other, known), _most_rows(form))
    except GlothouseError as error:
        if not lacks_text(error):
            raise
        why = "This report was not made: it reads dropped documents, and their text was not kept."
        return Report(analysis, [], [], tables.Table([], [], []), [why], why)


def _figures(
    subject: Subject, analysis: Analysis, settings: Mapping[str, object], other: "DuckDBPyConnection | None",
    known: Mapping[str, Analysis],
) -> Figures:  # fmt: skip
    if other and analysis.name == _COMPARISON:
        sides = _earlier(other, subject), subject
        sizes = (make(side, known[_COMPARED], {}).data.to_arrow_table() for side in sides)
        return compare(subject.connection, analysis, *sizes)
    figures = make(subject, analysis, settings)
    if not (other and analysis.keys):
        return figures
    return beside(subject.connection, figures, make(_earlier(other, subject), analysis, settings))


def _earlier(other: "DuckDBPyConnection", subject: Subject) -> Subject:
    return Subject(other, recipes.choose(other, subject.recipe))


def _add_timings(connection: "DuckDBPyConnection", store: Store, manifest: Manifest) -> None:
    """meta.timings. Only reports read the journals: with many shards that takes a while."""
    partitions = Partitions(store)
    rows = [
        {
            "model": name,
            "seconds": sum(journal[one].seconds for one in model.partitions(manifest.shards) if one in journal) + 0.0,
        }
        for name, model in manifest.models.items()
        for journal in [partitions.journal(model.folder)]
    ]
    connection.execute(
        f"create or replace table meta.timings as select unnest({sqltext.literal(rows)}, recursive := true)"
    )


def _most_rows(form: str) -> int | None:
    return _MOST_ROWS_ON_A_PAGE if form == _PAGE else None


def _pieces(manifest: Manifest, chapters: list[Chapter], form: str, has_headings: bool) -> Iterator[str]:
    if form == _PAGE:
        from glothouse.reports import page

        yield page.page(manifest, chapters)
        return
    titled = [
        (f"{subject.recipe}: {one.analysis.title}" * has_headings, one._replace(notes=[*one.notes, *subject.notes]))
        for subject, reports, _ in chapters
        for one in reports
    ]
    if form == "latex":
        yield from latex.document(titled)
        return
    for title, one in titled:
        if title:
            yield f"\n{'## ' if form == 'markdown' else ''}{title}\n\n"
        yield from render(one, form)
