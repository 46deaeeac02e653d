"""The README of a release: what it holds, and how it was made."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import yaml

from glothouse.core.manifest import Manifest
from glothouse.core.model import CORPUS
from glothouse.core.sqltext import identifier, literal
from glothouse.reports import consent, escapes, features, names, paths, privacy, recipes, report, tables, training_card
from glothouse.reports.analyses import Analysis
from glothouse.reports.parts import CHECKSUMS
from glothouse.reports.releases import Format
from glothouse.reports.subject import Subject
from glothouse.reports.token_shards import TokenFormat
from glothouse.reports.writing import Written

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

CARD = "README.md"
_MOST_BOUNDS = 2000  # rows: one for each language


class Release(NamedTuple):
    recipe: str
    form: Format
    written: Mapping[str, Written]  # by language, or by split
    where: str | None
    is_rehydrated: bool
    is_training_set: bool


def card(connection: "DuckDBPyConnection", manifest: Manifest, release: Release, rules: Analysis) -> str:
    recipe, documents = release.recipe, sum(one.documents for one in release.written.values())
    unit = "sample" if release.is_training_set else "document"
    sums = "".join(
        f"{line.replace('  ', f'  {one.folder.name}/', 1)}\n"
        for one in release.written.values()
        for line in (one.folder / CHECKSUMS).read_text().splitlines()
    )
    sentences = [
        f"{names.plural(documents, unit)} from version {manifest.version} of a glothouse warehouse, "
        f"built {manifest.created}.",
        *([f"Only documents where: {paths.shareable_sql(release.where)}"] if release.where else []),
        *["Each document is written, and counted, as often as its weight says."] * release.is_rehydrated,
        privacy.personal_data(connection, manifest, recipe),
        *consent.opt_outs(connection, manifest, recipe),
        *_own_models(connection, recipe),
        *_origins(manifest, recipes.built_on(connection, recipe)),
        *recipes.notes(connection, recipe),
    ]
    paragraphs = [
        _front_matter(release) + f"# {escapes.markdown(recipe)}",
        *map(escapes.markdown, sentences),
        *_contents(connection, release),
        *_rules(connection, recipe, rules),
        *_bounds(connection, manifest, release),
        "## Settings",
        _markdown(recipes.settings(connection, [recipe])),
        "## Checksums",
        f"In each folder, `sha256sum -c {CHECKSUMS}` checks the files.",
        f"```\n{sums}```\n",
    ]
    return "\n\n".join(paragraphs)


def _markdown(table: tables.Table) -> str:
    return "".join(tables.render_table(table, "markdown")).rstrip()


def _contents(connection: "DuckDBPyConnection", release: Release) -> Iterator[str]:
    if release.is_training_set:
        yield from training_card.sections(connection, release.recipe, release.form)
    else:
        yield _markdown(_sizes(release.written))


def _sizes(written: Mapping[str, Written]) -> tables.Table:
    rows = [(names.language_name(tag), tag, f"{one.documents:,}", names.size(one.size)) for tag, one in written.items()]
    return tables.Table(["Language", "Code", "Documents", "Files"], [False, False, True, True], rows)


def _own_models(connection: "DuckDBPyConnection", recipe: str) -> Iterator[str]:
    own = recipes.own_models(connection, recipe)
    if replacing := [name for name in own if own[name]]:
        yield f"The project's own models that replace those of glothouse: {', '.join(replacing)}."
    if added := [name for name in own if not own[name]]:
        yield f"The project's own models that glothouse does not have: {', '.join(added)}."


def _origins(manifest: Manifest, built_on: list[str]) -> Iterator[str]:
    for name in (one for one in built_on if one in manifest.extended):
        yield f"The recipe {name} extends {' and '.join(manifest.extended[name])}."
    models = (model for model in manifest.models.values() if model.recipe in built_on)
    if replaced := sorted({name for model in models for name in model.replaced_functions}):
        yield f"The project's own macros and UDFs that replace those of glothouse: {', '.join(replaced)}."


def _bounds(connection: "DuckDBPyConnection", manifest: Manifest, release: Release) -> Iterator[str]:
    """The tables that hold the bounds of rules, as a reader of the release cannot look them up.

    One that has a row for every label shows only the release's languages.
    """
    recipe = release.recipe
    bounds = (one for rule in manifest.rules if rule.recipe == recipe for one in (rule.min_variable, rule.max_variable))
    for table in dict.fromkeys(bound.rpartition(".")[0] for bound in bounds):
        if table in manifest.models and manifest.models[table].scope == CORPUS:
            yield f"The bounds in {escapes.markdown(table)}:"
            rows = connection.sql(f"from {identifier(table)}")
            if {"label", "language"}.issubset(rows.columns):
                rows = rows.filter(f"list_contains({literal(list(release.written))}, language)")
            yield "".join(tables.render(rows.limit(_MOST_BOUNDS), "markdown")).rstrip()


def _rules(connection: "DuckDBPyConnection", recipe: str, rules: Analysis) -> Iterator[str]:
    if rules.needs in recipes.Columns(connection, recipe):
        yield f"## {escapes.markdown(rules.title)}"
        yield escapes.markdown(f"These counts are of all the documents that the recipe read. {rules.note}")
        yield _markdown(report.for_people(report.make(Subject(connection, recipe), rules, {})).shown)


def _front_matter(release: Release) -> str:
    """With it, Hugging Face's `load_dataset(folder, "fr")` finds a language. YAML writes shared features once."""
    declared = features.declared(release.form.features())
    files = {one.name: f"{one.folder.name}/*{release.form.suffix}" for one in release.written.values()}
    configs: list[dict[str, Any]] = [{"config_name": name, "data_files": path} for name, path in files.items()]
    if release.is_training_set and configs:
        splits = [{"split": name, "path": path} for name, path in files.items()]
        configs = [] if isinstance(release.form, TokenFormat) else [{"config_name": "default", "data_files": splits}]
    configs = [one | ({"features": declared} if declared else {}) for one in configs]
    listed = yaml.dump({"configs": configs}, Dumper=yaml.CSafeDumper, default_flow_style=None, sort_keys=False)
    return f"---\n{listed}---\n\n" if configs else ""
