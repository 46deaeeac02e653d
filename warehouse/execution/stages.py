"""Run the stages that a step has left for all workers. udfs/steps/stages.py says what those are."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from glothouse.core import sqltext
from glothouse.core.mail import KEPT, PILES, RESULT, Address, Deliver, Parcel, Sent, Stretch, kept_folder
from glothouse.core.manifest import Input, Manifest
from glothouse.core.model import BUCKET, CORPUS, RECORDS, SHARD
from glothouse.storage import versions

if TYPE_CHECKING:
    from glothouse.execution.executors.pool import Pool
    from glothouse.execution.runner import Runner

MOST_ROOM = 256 << 20  # more would only miss the processor's caches
_QUICKEST = 24 << 20  # of a bucket: its arrays are then small enough for the allocator to use them again
_SHARDS_AT_ONCE = 256


def room(pool: "Pool[Any]") -> int:
    """The bytes of mail that a worker holds. Sorting and comparing take several times more."""
    return min(pool.memory // pool.jobs // 20, MOST_ROOM)


def finish(runner: "Runner", manifest: Manifest, first: Sent, files: Sequence[Input]) -> None:
    _Driver(runner, manifest, first.model, files).finish(first)


class _Driver:
    def __init__(self, runner: "Runner", manifest: Manifest, model: str, files: Sequence[Input]) -> None:
        self._runner, self._manifest, self._model, self._inputs = runner, manifest, model, files
        self._jobs, self._room = runner.pool.jobs, room(runner.pool)

    def finish(self, first: Sent) -> None:
        waiting: dict[Address, list[Parcel]] = defaultdict(list, {RESULT: []})
        reports = [first]
        while waiting:
            for sent in reports:
                waiting |= {to: waiting[to] for to in sent.stages}
                for parcel in sent.parcels:
                    waiting[parcel.to].append(parcel)
            parcels = waiting.pop(to := min(waiting))
            tasks = self._groups(to) if to.scope else self._buckets(to, parcels)
            if to == KEPT:
                tasks = [replace(tasks[0], kept=self._kept_name(len(self._manifest.shards)))]
            reports = self._run([replace(task, is_alone=len(tasks) == 1) for task in tasks])
            if to == KEPT:
                versions.sweep_folder(self._runner.store, kept_folder(self._model), {tasks[0].kept})
            self._runner.store.files.delete(_files(tasks))

    def _run(self, tasks: Sequence[Deliver]) -> list[Sent]:
        """A task that is tried again may report twice."""
        numbered = [replace(task, number=number) for number, task in enumerate(tasks)]
        reports = {sent.number: sent for sent in self._runner.run("Building", self._manifest, numbered)}
        return [reports[number] for number in sorted(reports)]

    def _kept_name(self, count: int) -> str:
        """For rows that were kept of the first so many shards."""
        models, shards = self._manifest.models, self._manifest.shards[:count]
        read = [models[ref] for ref in models[self._model].refs if models[ref].scope == SHARD]
        known = {one.folder: self._runner.stamps.identities(self._manifest, one.name) for one in read}
        sources = {folder: [own[shard] for shard in shards] for folder, own in known.items()}
        return f"{count}-{sqltext.fingerprint(models[self._model].functions, sources)}"

    def _kept(self) -> str:
        folder, partitions = kept_folder(self._model), self._runner.partitions
        valid = (name for name in partitions.journal(folder) if name == self._kept_name(int(name.partition("-")[0])))
        return next((name for name in valid if partitions.has(folder, name)), "")

    def _groups(self, to: Address) -> list[Deliver]:
        models, shards, task = self._manifest.models, self._manifest.shards, Deliver(self._model, to)
        if to.scope == CORPUS:
            return [replace(task, shards=shards, kept=self._kept())]
        if to.scope == SHARD:
            if to.files is not None:
                wanted = set(to.files)
                shards = sorted({shard for one in self._inputs if one.checksum in wanted for shard in one.shards})
            stored = self._runner.partitions.journal(models[RECORDS].folder)
            sizes = [max(stored[shard].size, self._room // 16 // _SHARDS_AT_ONCE) for shard in shards]
            return [
                replace(task, shards=shards[part], weight=sum(sizes[part]))
                for part in _parts(sizes, self._room // 16, self._jobs)
            ]
        parts = {ref: models[ref].partitions([]) for ref in models[self._model].refs if models[ref].scope == BUCKET}
        count = min([*map(len, parts.values()), 2 * self._jobs]) if parts else 1
        return [
            replace(task, shards=shards, buckets={ref: names[number::count] for ref, names in parts.items()}, weight=1)
            for number in range(count)
        ]

    def _buckets(self, to: Address, parcels: Sequence[Parcel]) -> list[Deliver]:
        """In the order of their keys. A pile that is too large is dealt again, so each file has few readers."""
        tasks = list(self._dealt(to, parcels))
        while crowded := [task for task in tasks if task.shift is not None]:
            again = iter(self._run(crowded))
            parted = ([task] if task.shift is None else self._dealt(to, next(again).parcels) for task in tasks)
            spent, tasks = tasks, [task for part in parted for task in part]
            self._runner.store.files.delete(_files(spent) - _files(tasks))
        return tasks

    def _dealt(self, to: Address, parcels: Sequence[Parcel]) -> Iterator[Deliver]:
        sizes = [sum(one.offsets[pile + 1] - one.offsets[pile] for one in parcels) for pile in range(PILES)]
        is_whole = to >= KEPT or sum(sizes) <= self._room
        for part in [slice(0, PILES)] if is_whole else _parts(sizes, min(self._room, _QUICKEST), self._jobs):
            held = [one for one in parcels if one.offsets[part.start] < one.offsets[part.stop]]
            mail = [
                Stretch(one.box, one.file, one.schema, one.offsets[part.start], one.offsets[part.stop]) for one in held
            ]
            task = Deliver(self._model, to, mail, weight=sum(sizes[part]))
            if not is_whole and task.size > self._room:
                differing = min(one.lows[part.start] for one in held) ^ max(one.highs[part.start] for one in held)
                task = replace(task, shift=max(differing.bit_length() - 8, 0) if differing else None)
            if mail or is_whole:
                yield task


def _files(tasks: Sequence[Deliver]) -> set[str]:
    return {one.file for task in tasks for one in task.mail}


def _parts(sizes: Sequence[int], most: int, jobs: int) -> Iterator[slice]:
    """Neighbours, as even as gives each job the same number of parts. Only a single one can be larger than `most`."""
    even = sum(sizes) / (math.ceil(sum(sizes) / most / jobs) * jobs or 1)
    start, total = 0, 0
    for place, size in enumerate(sizes):
        if place > start and (total >= even or total + size > most):
            yield slice(start, place)
            start, total = place, 0
        total += size
    if sizes:
        yield slice(start, len(sizes))
