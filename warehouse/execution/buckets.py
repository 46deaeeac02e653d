"""Build a bucket model from shuffled runs. After a small change, only the keys of the changed rows are worked out."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from glothouse.core import sqltext, tasks
from glothouse.core.manifest import Manifest
from glothouse.core.model import BUCKET, CORPUS, SLOTS, VIEW, WHOLE, Model, bucket_name, slots_of, upstream
from glothouse.execution.executors.pool import Pool
from glothouse.execution.shuffle import EXPANSION, Shuffled
from glothouse.planning import graph
from glothouse.project import parsing
from glothouse.storage import runs
from glothouse.storage.partitions import partition_key
from glothouse.storage.runs import Run

if TYPE_CHECKING:
    from glothouse.execution.runner import Runner

_SMALLEST_BUCKET = 1 << 20
_QUICKEST_BUCKET, _MOST_FOR_SPEED = 8 << 20, 64  # hash tables that stay in the cache, while that makes few files
_MOST_CHANGED = 1 / 3  # of the shards; an update runs the query twice on their keys


def build(runner: "Runner", manifest: Manifest, model: Model, previous: Model | None) -> Model:
    """Returns the model with what it was built in and from. `previous` is the last version's."""
    models = manifest.models
    whole = [ref for ref in model.refs if models[ref].is_seen_whole]
    tables = {ref: runner.shuffles.of(manifest, model, ref) for ref in model.refs if ref not in whole}

    def fingerprint(held: Iterable[Sequence[Run]]) -> str:
        read = [graph.identity(models[ref]) if ref in whole else models[ref].folder for ref in model.refs]
        members = [sorted(itertools.chain.from_iterable(runs.lots(some).values())) for some in held]
        return sqltext.fingerprint(graph.definition(model), read, members, runs.hashed_by())

    size, asked = sum(one.size for one in tables.values()), model.buckets or runner.request.buckets
    count = min(asked or _count(runner.pool, size), SLOTS)
    if (
        previous
        and previous.shuffled == fingerprint(one.before for one in tables.values())
        and (previous.buckets == asked if asked else 2 * previous.buckets >= count)
        and _is_by_key(model)
        and all(map(_has_changed_little, tables.values()))
    ):
        count = previous.buckets
    else:
        previous = None
    shuffled = fingerprint(one.now for one in tables.values())
    numbers = {bucket_name(number, count): number for number in range(count)}
    stored = {name for name in numbers if runner.partitions.has(model.folder, name)}
    is_resumed = not model.shuffled and all(one.before == one.now for one in tables.values())
    if stored and not is_resumed and model.shuffled != shuffled:  # they may hold other keys than they would now
        runner.store.files.delete(partition_key(model.folder, name) for name in stored)
        stored = set()
    added = {ref: _only_in(one.now, one.before, one.folder) for ref, one in tables.items()}
    removed = {ref: _only_in(one.before, one.now, one.folder) for ref, one in tables.items()}
    waiting = []
    for name in (name for name in numbers if name not in stored):
        slots, update = slots_of(numbers[name], count), None
        if previous and previous.folder != model.folder and runner.partitions.has(previous.folder, name):
            changes = ({ref: rows_of(slots) for ref, rows_of in side.items()} for side in (added, removed))
            update = tasks.Update(partition_key(previous.folder, name), *changes)
        rows = {ref: runs.rows(one.now, one.folder, slots) for ref, one in tables.items()}
        waiting.append(tasks.BuildBucket(model.name, name, rows, update, size // count))
    runner.run("Building", manifest, waiting)
    return dataclasses.replace(model, buckets=count, shuffled=shuffled)


def _count(pool: Pool[Any], size: int) -> int:
    to_fit = math.ceil(size * EXPANSION / (pool.memory / pool.jobs))
    for_speed = min(1 << (size // _QUICKEST_BUCKET // 2).bit_length(), _MOST_FOR_SPEED)  # as row groups are cut
    return max(to_fit, min(pool.jobs, size // _SMALLEST_BUCKET), for_speed)


def _is_by_key(model: Model) -> bool:
    """Whether its rows for some keys can be had again from those keys alone."""
    words = [token.lower() for token in sqltext.tokens(model.sql)]
    spans_keys = ("select", "distinct") in itertools.pairwise(words) or {"pivot", "limit", "sample"}.intersection(words)
    return not (model.step or spans_keys or parsing.is_volatile(model.sql))


def _has_changed_little(table: Shuffled) -> bool:
    before, now = runs.lots(table.before), runs.lots(table.now)
    changed = sum(len(before.get(lot) or now[lot]) for lot in before.keys() ^ now.keys())
    return changed <= _MOST_CHANGED * sum(map(len, now.values()))


def _only_in(some: Sequence[Run], others: Sequence[Run], folder: str) -> Callable[[range], tasks.Rows]:
    """For a range of slots, the rows of the lots that the other runs lack."""
    lots = runs.lots(some).keys() - runs.lots(others)
    holding = [one for one in some if not lots.isdisjoint(one.lots)]
    return functools.partial(runs.rows, holding, folder, of_lots=sorted(lots))


def gathered(runner: "Runner", manifest: Manifest, readers: Sequence[str]) -> Manifest:
    """For shard models: with the bucket tables that they read in one file each, so that no shard opens every bucket."""
    read = upstream(manifest.models, readers, lambda one: one.name in readers or one.kind == VIEW)
    tables = [one for one in read if one.scope == BUCKET and one.buckets > 1]
    runner.run("", manifest, [tasks.Gather(one.name) for one in tables if not runner.partitions.has(one.folder, WHOLE)])
    whole = {one.name: dataclasses.replace(one, scope=CORPUS) for one in tables}
    return dataclasses.replace(manifest, models=manifest.models | whole)
