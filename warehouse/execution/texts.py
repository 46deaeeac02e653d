"""Keep only the text that some version needs, and fetch again what a build lacks. See docs/architecture.md."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from glothouse.core import sqltext, tasks
from glothouse.core.errors import GlothouseError
from glothouse.core.manifest import Input, Manifest
from glothouse.core.model import RECORDS, SHARD, TABLE, VIEW, Model, candidate_texts, kept_texts, load_of, upstream
from glothouse.planning.plan import Plan
from glothouse.storage import keeping
from glothouse.storage.keeping import HAS_DISCARDED, Keeping
from glothouse.storage.partitions import REPLACING
from glothouse.storage.text_guards import may_hold_text

if TYPE_CHECKING:
    from glothouse.execution.runner import Runner


def watch(runner: "Runner", plan: Plan, addresses: Mapping[str, str]) -> "Texts | None":
    """None if all text is stored, and is to stay."""
    if not runner.store.files.stat(HAS_DISCARDED):
        if not plan.manifest.keepers:
            return None
        runner.store.files.write(HAS_DISCARDED, b"")
    return Texts(runner, plan, addresses)


class Texts:
    def __init__(self, runner: "Runner", plan: Plan, addresses: Mapping[str, str]) -> None:
        self._runner, self._addresses = runner, addresses
        self.plan = plan  # the builder replaces it, once the files are read
        self.refetched: set[str] = set()  # paths
        self._was_killed = bool(runner.store.files.stat(REPLACING))
        self._touched: set[str] = set()  # shards that may now hold more text than is needed
        self._manifest = functools.cache(runner.store.manifest)
        self._depth = 0

    def for_workers(self, manifest: Manifest, waiting: Sequence[tasks.Task]) -> tasks.Texts:
        loads = {task.key for task in waiting if isinstance(task, tasks.Ingest)}
        published = {load_of(shard) for one in self._versions() for shard in one.shards} if loads else set()
        return tasks.Texts([model.name for model in _early(manifest)], published & loads)

    def after_fetching(self, title: str, manifest: Manifest, failed: Sequence[tasks.Task]) -> Iterator[Any]:
        """See to tasks that lacked text, and give their reports."""
        orders = [one for task in failed if isinstance(task, tasks.Tend) for one in task.shards]
        others, builds = list[tasks.Task](), dict[str, list[str]]()
        for task in (one for one in failed if not isinstance(one, tasks.Tend)):
            if isinstance(task, tasks.Build) and not task.stand_ins and manifest.models[task.models[0]].scope == SHARD:
                builds.update(dict.fromkeys(task.shards, task.models))
            else:
                others.append(task)
        if orders := orders + self._orders(manifest, builds, _early(manifest), builds):
            self._run("Fetching text again", manifest, self._by_file(manifest, orders))
        if not others:
            return
        if self._depth > 1:
            raise GlothouseError("A model lacks text, though all of it was fetched. Run `glothouse build --verify`.")
        # What reads many shards at once needs their text on disk: first that of the candidates, and then all.
        shards = {shard for task in others for shard in getattr(task, "shards", None) or manifest.shards}
        self._tend(manifest, shards.intersection(manifest.shards), [] if self._depth else _early(manifest))
        self._depth += 1
        try:
            yield from self._runner.reports(title, manifest, others)
        finally:
            self._depth -= 1

    def settled(self, manifest: Manifest, read: Iterable[Input]) -> Manifest:
        """Once all models are built. Then the version has all the text that it needs, and others' has gone."""
        previous = self.plan.facts.previous
        lists = {tuple(model.folder for model in keeping.lists_of(one)) for one in [*self._versions(), manifest]}
        tables = [name for name, model in manifest.models.items() if (model.kind, model.scope) == (TABLE, SHARD)]
        mark = sqltext.fingerprint(sorted(lists), manifest.keepers, [manifest.models[name].folder for name in tables])
        shards = set(manifest.shards)
        if mark == previous.settled and not self._was_killed:
            changed = shards.difference(previous.shards).union(self._touched, *(one.shards for one in read))
            for name in tables:
                changed.update(dict(manifest.models[name].stamps.items() - previous.models[name].stamps.items()))
            shards &= changed
        self._tend(manifest, shards, keeping.lists_of(manifest))
        self._runner.store.files.delete([REPLACING] * self._was_killed)
        return dataclasses.replace(manifest, settled=mark)

    def _versions(self) -> list[Manifest]:
        return list(map(self._manifest, self._runner.store.versions()))

    def _tend(self, manifest: Manifest, shards: Iterable[str], lists: Sequence[Model]) -> None:
        """Each shard by itself. Those that lack text come back to `after_fetching`."""
        if shards := sorted(shards):
            self._run("Discarding text", manifest, [tasks.Tend([one]) for one in self._orders(manifest, shards, lists)])

    def _run(self, title: str, manifest: Manifest, waiting: Sequence[tasks.Tend]) -> None:
        self._touched.update(one.shard for task in waiting for one in task.shards)
        with keeping.replacing(self._runner.store, self._runner.partitions):
            self.refetched.update(
                path for report in self._runner.run(title, manifest, waiting) for path in report.paths
            )

    def _orders(
        self, manifest: Manifest, shards: Iterable[str], lists: Sequence[Model], builds: Mapping[str, list[str]] = {}
    ) -> list[tasks.ShardTexts]:
        """`lists` have the documents whose text is needed. Without any, all are."""
        held, orders = Keeping(self._runner.partitions, self._versions()), []
        for shard in shards:
            names = [name for name in builds.get(shard, ()) if not held.entry(manifest.models[name], shard)]
            stored = {
                model.name: (entry.crc32, entry.seconds)
                for model in self._buildable(manifest, held, shard, names)
                if may_hold_text(model) and (entry := held.entry(model, shard))
            }
            needed = keeping.keys_of(lists, shard) if lists else None
            weight = self._runner.partitions.journal(manifest.models[RECORDS].folder)[shard].size
            orders.append(tasks.ShardTexts(shard, stored, needed, held.spared(shard), names, weight))
        return orders

    def _buildable(self, manifest: Manifest, held: Keeping, shard: str, coming: Sequence[str]) -> Iterator[Model]:
        """The models that could run on a shard, as all that they read is stored or about to be."""
        there, has = set[str](), self._runner.partitions.has
        holders = [name for name, model in manifest.models.items() if may_hold_text(model)]
        for model in upstream(manifest.models, holders, lambda one: one.kind == VIEW or may_hold_text(one)):
            name = model.name
            if can_run := there.issuperset(model.refs):
                yield model
            if model.kind == VIEW:
                is_there = can_run
            elif model.scope == SHARD:
                is_there = name in coming or bool(held.entry(model, shard))
            else:
                is_there = all(has(model.folder, partition) for partition in model.partitions([]))
            there.update([name] * is_there)

    def _by_file(self, manifest: Manifest, orders: Sequence[tasks.ShardTexts]) -> list[tasks.Tend]:
        """The shards of a large file go to one worker, which then reads the file just once."""
        copies = {one.checksum: one for one in self.plan.files if one.duplicate_of and not one.is_gone}
        files, groups = defaultdict(list), defaultdict(list)
        for one in self.plan.files:
            copy = copies.get(one.checksum) if one.is_gone else None
            for shard in one.shards:
                files[shard].append(one.but(path=copy.path, is_superseded=False) if copy else one)
        places = {shard: place for place, shard in enumerate(manifest.shards)}
        for order in sorted(orders, key=lambda one: places[one.shard]):
            if not (own := files[order.shard]):
                raise GlothouseError(f"The shard {order.shard} lacks text, and its inputs were removed.")
            groups[own[0].key].append(msgspec.structs.replace(order, files=own))
        return [tasks.Tend(group, _used(self._addresses, group)) for group in groups.values()]


def _used(addresses: Mapping[str, str], orders: Iterable[tasks.ShardTexts]) -> dict[str, str]:
    names = {name for order in orders for one in order.files for name in (one.path, one.options.get("base_url", ""))}
    return {name: addresses[name] for name in names if name in addresses}


def _early(manifest: Manifest) -> list[Model]:
    """Tables of the first phase that have every document which may be kept. None if a recipe has no such table."""
    models = manifest.models
    found = [models.get(candidate_texts(recipe)) or models[kept_texts(recipe)] for recipe in manifest.keepers]
    return [] if any(model.phase for model in found) else found
