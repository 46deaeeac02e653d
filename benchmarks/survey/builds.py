"""Each recipe as a whole build: of ordinary text, and of inputs of awkward shapes."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb

from benchmarks import fixtures
from benchmarks.measure import Run
from benchmarks.survey import inputs, ranking
from benchmarks.survey.ranking import Result
from glothouse.storage.partitions import Partitions
from glothouse.storage.store import Store


class Build(NamedTuple):
    run: Run
    warehouse: Path
    text_bytes: int
    slowest_model: str


@functools.cache
def _build(recipe: str, *paths: Path) -> Build:
    run = inputs.build(warehouse := fixtures.fresh("warehouse"), paths, [recipe])
    journals, models = Partitions(store := Store(warehouse)), store.manifest().models.values()
    _, slowest = max((sum(row.seconds for row in journals.journal(one.folder).values()), one.name) for one in models)
    [(size,)] = duckdb.sql(
        f"select sum(strlen(line)) from {inputs.records(warehouse)}, unnest(lines) _(line)"
    ).fetchall()
    return Build(run, warehouse, size, slowest)


def of_corpus(name: str, recipes: Sequence[str]) -> Iterator[Result]:
    """A recipe does more than a copy does, so these figures are best held against earlier ones."""
    for recipe in recipes:
        built = _build(recipe, *inputs.corpus(name))
        floor = ranking.once(ranking.copying(f"{inputs.records(built.warehouse)} /* {name} */")).cpu_seconds
        yield Result(f"{recipe} on the {name} (most in {built.slowest_model})", built.run, floor, "a copy")


def of_shape(name: str, recipes: Sequence[str]) -> Iterator[Result]:
    """The floor is the same recipe's time for as many bytes of the benchmark crawl, with its start-up."""
    for recipe in recipes:
        small, large = (_build(recipe, *inputs.corpus(one)) for one in inputs.CORPORA)
        built, start = _build(recipe, inputs.shaped(name)[0]), small.run.cpu_seconds
        floor = start + (large.run.cpu_seconds - start) * built.text_bytes / large.text_bytes
        yield Result(f"{recipe} on {name} (most in {built.slowest_model})", built.run, floor, "ordinary text")
