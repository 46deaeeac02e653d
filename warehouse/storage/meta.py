"""The schema `meta`: what a version says of itself."""

import json
from collections.abc import Iterator, Mapping, Sequence

from glothouse.core.manifest import Manifest
from glothouse.core.model import Model, Rule, model_sources
from glothouse.core.sqltext import literal

_TYPES = {str: "varchar", int: "integer", bool: "boolean", list: "varchar[]"}


def statements(manifest: Manifest, models: Sequence[Model]) -> Iterator[str]:
    yield _view("version", [(manifest.version, manifest.created)], version=int, created=str)
    yield _view("rules", manifest.rules, **Rule.__annotations__)
    yield f"create or replace macro stage_of(reason) as coalesce(({stage_map(manifest.rules)})[reason], reason)"
    yield _view("rules_not_run", manifest.rules_not_run, recipe=str, rule=str, cause=str)
    notes = [(name, note) for name, one in manifest.tallies.items() for note in one.notes]
    yield _view("notes", notes, recipe=str, note=str)
    yield _view("recipes", _lineage(models, manifest.selected), recipe=str, built_on=list, place=int)
    origins = [(one.recipe, one.name, one.is_own, one.replaces_ours) for one in models]
    yield _view("models", origins, recipe=str, name=str, is_own=bool, replaces_ours=bool)
    used = {name: value for model in models for name, value in model.variables.items()}
    rows = [(name, _shown(value), name not in manifest.changed_variables) for name, value in sorted(used.items())]
    yield _view("variables", rows, name=str, value=str, is_default=bool)


def _lineage(models: Sequence[Model], selected: Sequence[str]) -> list[tuple[str, list[str], int]]:
    """Each recipe, with itself and the recipes that it reads from, and its place: the selected come first."""
    sources, recipes = model_sources(models), {model.name: model.recipe for model in models}
    of_recipe: dict[str, set[str]] = {}
    for model in models:
        of_recipe.setdefault(model.recipe, set()).update(recipes[name] for name in sources[model.name])
    order = dict.fromkeys([*(name.partition(".")[0] for name in selected), *of_recipe])
    return [(recipe, sorted(of_recipe.get(recipe, ())), place) for place, recipe in enumerate(order, 1)]


def _shown(value: object) -> str:
    return str(value) if type(value) in (str, int, float) else literal(value)


def rules_query(rules: Sequence[Rule]) -> str:
    return _query(rules, Rule.__annotations__)


def stage_map(rules: Sequence[Rule]) -> str:
    """SQL for the stage of each reason. Where recipes differ on one, the first counts."""
    return f"{_json({rule.name: rule.stage for rule in reversed(rules)})}::json::map(varchar, varchar)"


def _view(table: str, rows: Sequence[Sequence[object]], /, **columns: type) -> str:
    return f"create or replace view meta.{table} as {_query(rows, columns)}"


def _query(rows: Sequence[Sequence[object]], columns: Mapping[str, type]) -> str:
    """The rows go in as one JSON text, which DuckDB binds much faster than a list of values."""
    content = _json([dict(zip(columns, row, strict=True)) for row in rows])
    structure = _json([{name: _TYPES[kind] for name, kind in columns.items()}])
    return f"select entry.* from (select unnest(from_json({content}, {structure})) as entry)"


def _json(value: object) -> str:
    return literal(json.dumps(value, ensure_ascii=False))
