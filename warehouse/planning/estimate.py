"""What a plan will cost, going by the seconds and sizes that earlier builds wrote into the journals."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from glothouse.core.manifest import Input, Manifest
from glothouse.core.model import CORPUS, RECORDS, SHARD, VIEW, Model, load_of, upstream
from glothouse.planning import shards
from glothouse.planning.plan import Plan
from glothouse.storage.partitions import Partitions, Total

_SAMPLED_FILES, _FEW_SHARDS = 2000, 100


@dataclass(frozen=True)
class Estimate:
    """Of the part of the work that has been measured. Starting the workers is not counted."""

    seconds: float = 0  # on `jobs` workers
    work_seconds: float = 0  # of all of them together
    size: int = 0  # the bytes that the warehouse grows by, until `gc`
    jobs: int = 1
    unmeasured_files: Sequence[str] = ()  # the warehouse holds none of their kind
    unmeasured_tables: Sequence[str] = ()  # no version has them
    guessed_files: int = 0  # only a request would tell their size, so they count as average ones of their kind
    refetch_seconds: float = 0  # more work, at the most, if text that was discarded turns out to be needed

    @property
    def is_complete(self) -> bool:
        return not (self.unmeasured_files or self.unmeasured_tables)


def estimate(plan: Plan, stored: Partitions, versions: Callable[[], Iterable[Manifest]], jobs: int) -> Estimate:
    """`versions` gives those of the warehouse, the newest first."""
    previous, models = plan.facts.previous, plan.manifest.models
    if not (plan.pending or any(plan.missing.values())):
        return Estimate(jobs=jobs)
    held = _total(stored, previous, RECORDS) if previous.documents else Total()
    reading = _Reading(plan, stored)
    grown = {model.name for model in models.values() if plan.pending and _reads_input(plan, model)}
    shared, alone, size, unmeasured = reading.seconds, 0.0, reading.size, []
    stale = {name: _stale_share(plan, model) for name, model in models.items() if model.sql and model.kind != VIEW}
    for name in (one for one in stale if stale[one] or one in grown):
        earlier = next((one for one in versions() if one.documents and _has(one, name)), None)
        if not earlier or not held.size:
            unmeasured.append(name)
            continue
        then, is_of_shards = _without_warming_up(stored, earlier, name), models[name].scope == SHARD
        text = held.size * (stale[name] if is_of_shards else 1) + reading.size
        scale = text / _total(stored, earlier, RECORDS).size if _reads_input(plan, models[name]) else 1
        size += then.size * scale
        if models[name].scope == CORPUS:
            alone += then.seconds * scale
        else:
            shared += then.seconds * scale
    stale_shards = max((share for name, share in stale.items() if models[name].scope == SHARD), default=0)
    tasks = round(stale_shards * held.partitions + reading.shards)
    may_refetch = previous.keepers and (stale_shards or plan.prunings or not plan.manifest.keepers)
    return Estimate(
        shared / max(min(jobs, tasks), 1) + alone, shared + alone, round(size), jobs,
        reading.unmeasured, unmeasured, reading.guessed, held.seconds if may_refetch else 0,
    )  # fmt: skip


class _Reading:
    """The pending files, each taken to be like the files of its kind that the warehouse has read."""

    def __init__(self, plan: Plan, stored: Partitions) -> None:
        self.seconds = self.size = self.shards = 0.0
        self.guessed, self.unmeasured = 0, list[str]()
        journal = stored.journal(plan.manifest.models[RECORDS].folder) if plan.pending else {}
        begun = set(map(load_of, journal))  # by a build that was interrupted
        loads = (files for key, files in shards.loads(plan.pending) if not (key in begun and _is_new(plan, files)))
        pending = _by_kind(one for files in loads for one in files)
        read = [one for one in plan.facts.held if one.size and one.documents] if pending else []
        known, documents = _by_kind(read), Counter[str]()
        for one in read:  # small files share a shard, and each counts for its part of it
            documents.update(dict.fromkeys(one.shards, one.documents))
        for kind, files in pending.items():
            if not (
                like := [one for one in known[kind][-_SAMPLED_FILES:] if all(map(journal.__contains__, one.shards))]
            ):
                self.unmeasured += (one.path for one in files)
                continue
            usual = statistics.fmean(one.size for one in like)
            scale = sum(one.size or usual * (not one.checksum) for one in files) / (usual * len(like))
            parts = [(journal[shard], one.documents / documents[shard]) for one in like for shard in one.shards]
            self.seconds += scale * sum(entry.seconds * part for entry, part in parts)
            self.size += scale * sum(entry.size * part for entry, part in parts)
            self.shards += scale * sum(part for _, part in parts)
            self.guessed += sum(not (one.size or one.checksum) for one in files)


def _is_new(plan: Plan, files: Sequence[Input]) -> bool:
    return not plan.facts.held or files[0].batch > plan.facts.held[-1].batch


def _by_kind(files: Iterable[Input]) -> dict[object, list[Input]]:
    """The format, the compression and the way to the text decide what a byte costs."""
    found: dict[object, list[Input]] = defaultdict(list)
    for one in files:
        *_, inner, last = ["", "", *PurePosixPath(one.path.partition("?")[0].lower()).suffixes]
        way = (one.options.get(name) for name in ("extractor", "html_field", "read_as"))
        found[inner * (last in (".gz", ".zst", ".bz2", ".xz")), last, *way].append(one)
    return found


def _total(stored: Partitions, manifest: Manifest, name: str) -> Total:
    return stored.total(manifest.models[name].folder, manifest.models[name].partitions(manifest.shards))


def _without_warming_up(stored: Partitions, manifest: Manifest, name: str) -> Total:
    """A worker's first shard pays for loading models and kernels. Among few shards, the quicker ones tell more."""
    model, total = manifest.models[name], _total(stored, manifest, name)
    if model.scope != SHARD or not 1 < total.partitions == len(manifest.shards) <= _FEW_SHARDS:
        return total
    own, records = stored.journal(model.folder), stored.journal(manifest.models[RECORDS].folder)
    sizes = {shard: records[shard].size for shard in manifest.shards if shard in records}
    rates = sorted((own[model.partition(shard)].seconds / size, size) for shard, size in sizes.items())
    reached, whole = itertools.accumulate(size for _, size in rates), sum(sizes.values())
    usual = (rate * whole for (rate, _), size in zip(rates, reached, strict=True) if size >= whole / 3)
    return total._replace(seconds=next(usual, total.seconds))


def _has(manifest: Manifest, name: str) -> bool:
    return name in manifest.models and manifest.models[name].kind != VIEW


def _reads_input(plan: Plan, model: Model) -> bool:
    return any(not one.sql for one in upstream(plan.manifest.models, [model.name], lambda _: True))


def _stale_share(plan: Plan, model: Model) -> float:
    """Of the partitions that it has for what is read already. Most of a stamped model's outlast a change of inputs."""
    before = plan.facts.previous.models.get(model.name)
    if model.lasting and before and before.folder == model.folder and plan.pending:
        return 0
    return len(plan.missing[model.name]) / max(len(model.partitions(plan.manifest.shards)), 1)
