"""Build a warehouse and publish the result."""

import contextlib
import dataclasses
import functools
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from glothouse.core.errors import GlothouseError, UsageError, explained, unknown
from glothouse.core.manifest import Manifest
from glothouse.core.model import TABLE
from glothouse.execution import executors, loading, parts, repair, tallies, texts
from glothouse.execution.executors.local import LocalPool, usable_cores
from glothouse.execution.executors.pool import Pool
from glothouse.execution.result import Result
from glothouse.execution.runner import Runner, definitions_of
from glothouse.execution.survey import corrected, survey
from glothouse.planning import changes, estimate, inputs
from glothouse.planning import plan as planning
from glothouse.planning.plan import Facts, Plan
from glothouse.planning.request import Request, checked_options, discards_text
from glothouse.project import settings
from glothouse.storage import ledger, seals, versions
from glothouse.storage.partitions import Partitions
from glothouse.storage.store import DEFAULT_FOLDER, Store
from glothouse.takedowns import publishing
from glothouse.udfs import cache


def build(
    *inputs: str | Path | Sequence[str | Path],
    warehouse: str | Path = DEFAULT_FOLDER,
    select: str | Sequence[str] = (),
    variables: Mapping[str, Any] | None = None,
    reset: Sequence[str] = (),
    collection: str | None = None,
    extractor: str | None = None,
    extract_timeout: float | None = None,
    text_field: str | None = None,
    html_field: str | None = None,
    url_field: str | None = None,
    read_as: str | None = None,
    encoding: str | None = None,
    base_url: str | None = None,
    limit: int | None = None,
    lid_model: str | Path | None = None,
    blocklist: str | Path | None = None,
    jobs: int | None = None,
    memory: str | None = None,
    executor: str | None = None,
    ray_address: str | None = None,
    buckets: int | None = None,
    dropped_text: str | None = None,
    verify: bool = False,
    dry_run: bool = False,
    show_progress: bool = False,
) -> Result:
    """Add inputs to a warehouse and bring it up to date, as `glothouse build` does.

    Raises GlothouseError if nothing could be published. Damaged input raises nothing: see `Result.damaged`.
    """
    shared = {"lid_model": lid_model, "blocklist": blocklist}
    request = Request(
        inputs=[one for given in inputs for one in ([given] if isinstance(given, str | Path) else given)],
        collection=collection,
        options=checked_options(
            extractor=extractor,
            extract_seconds=extract_timeout,
            text_field=text_field,
            html_field=html_field,
            url_field=url_field,
            read_as=read_as,
            encoding=encoding,
            base_url=base_url,
        ),
        limit=limit,
        selection=[select] if isinstance(select, str) else select,
        variables={f"{settings.EVERY_RECIPE}.{key}": value for key, value in shared.items() if value is not None}
        | dict(variables or {}),
        resets=reset,
        buckets=buckets,
        discards_text=discards_text(dropped_text),
        verify=verify,
        is_dry=dry_run,
        show_progress=show_progress,
    )
    if not request.inputs and (request.options or collection or limit):
        raise UsageError("A collection and reading options bind to a call's inputs. Name the inputs again.")
    for option, count in ("--limit", limit), ("--buckets", buckets):
        _check_count(option, count)
    if dry_run:
        with _pool("local", None, jobs, memory) as pool:
            return _rehearse(Store(warehouse), request, pool)
    with _pool(executor, ray_address, jobs, memory) as pool:
        return _run(Store(warehouse), request, pool)


def remove(
    *names: str | Path,
    warehouse: str | Path = DEFAULT_FOLDER,
    jobs: int | None = None,
    memory: str | None = None,
    executor: str | None = None,
    ray_address: str | None = None,
    show_progress: bool = False,
) -> Result:
    """Take files, folders or collections out, and publish the rest. Older versions keep them until `gc`."""
    with _pool(executor, ray_address, jobs, memory) as pool:
        try:
            return _run(Store(warehouse), Request(removed=list(map(str, names)), show_progress=show_progress), pool)
        except GlothouseError as error:
            if str(cache.location("")) not in str(error):  # only a build reads the lists and model files into it
                raise
            raise GlothouseError(f"{error}. Run `glothouse build` once to fill the cache, and remove again.") from error


def _check_count(option: str, count: int | None) -> None:
    if count is not None and count < 1:
        raise UsageError(f"{option} takes 1 or more, not {count}.")


@contextlib.contextmanager
def _pool(executor: str | None, address: str | None, jobs: int | None, memory: str | None) -> Iterator[Pool[Any]]:
    _check_count("--jobs", jobs)
    size = settings.byte_count("--memory", memory) if memory else None
    executor = executor or ("ray" if address else os.environ.get("GLOTHOUSE_EXECUTOR")) or "local"
    if executor not in executors.NAMES:
        raise unknown("executor", executor, executors.NAMES)
    with explained():
        if executor == "local":
            with contextlib.closing(LocalPool(jobs, size)) as pool:
                yield pool
            return
        from glothouse.execution.executors import ray_connection

        with ray_connection.connected(address, jobs or usable_cores()):
            from glothouse.execution.executors.ray_pool import RayPool

            yield RayPool(jobs, size)


def _stored(store: Store, facts: Facts, request: Request) -> Partitions:
    """A build with changed models is about to read old partitions, so it looks at them all."""
    if request.verify or definitions_of(facts.draft) != definitions_of(facts.previous):
        return Partitions(store, request.verify)
    return seals.trusting(store, facts.previous)


def _rehearse(store: Store, request: Request, pool: Pool[Any]) -> Result:
    seen = survey(store, request, pool)
    plan = planning.make(seen.facts, stored := _stored(store, seen.facts, request))
    manifest, numbers = functools.cache(store.manifest), store.versions()[::-1]
    cost = estimate.estimate(plan, stored, lambda: map(manifest, numbers), pool.jobs)
    is_new = not plan.is_same_as_previous
    return Result(plan.manifest, is_new, strays=seen.strays, steps=changes.steps(plan), estimate=cost)


def _run(store: Store, request: Request, pool: Pool[Any]) -> Result:
    started = time.perf_counter()
    early = None
    if not store.versions():
        pool.hire_ahead()
        early = survey(store, request, pool)  # a call that fails on its arguments should leave no folder behind
    with store.locked(), seals.broken_by_failure(store), contextlib.closing(pool):
        seen = early if early and not store.versions() else survey(store, request, pool)
        partitions, facts = _stored(store, seen.facts, request), seen.facts
        plan, runner = planning.make(facts, partitions), Runner(store, partitions, pool, request, facts.previous)
        runner.texts = held_texts = texts.watch(runner, plan, seen.addresses)
        read = loading.read(runner, plan, seen.addresses)
        wanted = inputs.after_reading(plan.facts.wanted, read, facts.held)
        facts = corrected(dataclasses.replace(facts, wanted=tuple(wanted)), seen, store, request)
        if read or facts.draft is not seen.facts.draft:
            inputs.check_doc_ids(wanted)
            plan = planning.make(facts, partitions)
        if held_texts:
            held_texts.plan = plan
        loading.complete(runner, plan)
        built = runner.build(plan.manifest, plan.missing, plan.files, facts.previous)
        built = dataclasses.replace(built, tallies=tallies.count(runner, built, facts.previous))
        manifest = _publish(store, plan, held_texts.settled(built, read) if held_texts else built)
        beyond_repair = list(repair.older_versions(runner)) if request.verify else []
        if request.verify:
            versions.sweep_unusable_runs(store, manifest, partitions)
        for entry in partitions.restamped:
            partitions.record(entry)
        partitions.flush()
        parts.tidy(runner, manifest, [*manifest.models.values(), *tallies.models(manifest)])
        seals.renew(store, manifest, partitions)
    place: Callable[[str], Path | str] = Path if store.files.is_local else str
    named, keys = {one.path for one in seen.found}, {one.key for one in read}
    return Result(
        tallies.after_takedowns(store, manifest),
        not plan.is_same_as_previous,
        read=[one for one in plan.files if one.key in keys],
        twins=[one for one in plan.files if one.duplicate_of and one.path in named],
        replaced=inputs.replaced(facts.held, plan.files),
        unfetched=[one for one in plan.files if one.unfetched and one.key not in keys],
        refetched=sorted(held_texts.refetched) if held_texts else (),
        strays=seen.strays,
        built=[one.name for one in manifest.models.values() if one.folder in runner.built and one.kind == TABLE],
        repaired=[place(store.files.address(entry.key)) for entry in runner.repaired],
        beyond_repair=[(version, place(address)) for version, address in beyond_repair],
        seconds=time.perf_counter() - started,
    )


def _publish(store: Store, plan: Plan, built: Manifest) -> Manifest:
    previous = plan.facts.previous
    version, created = previous.version, previous.created
    if not plan.is_same_as_previous:
        version, created = version + 1, ledger.now()
    listed = previous.inputs if plan.files == plan.facts.held and previous.inputs else store.save_inputs(plan.files)
    manifest = dataclasses.replace(built, version=version, created=created, inputs=listed)
    publishing.publish(store, manifest, previous)
    return manifest
