"""From the last version, the rendered models and the inputs, to what a build must do."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import msgspec

from glothouse.core import tasks
from glothouse.core.manifest import Input, Manifest
from glothouse.core.model import (
    BUCKET,
    CAPTURES,
    LATE_COLUMNS,
    RECORDS,
    TABLE,
    VIEW,
    WHOLE,
    Model,
    bucket_name,
    upstream,
)
from glothouse.planning import graph, inputs, shards
from glothouse.storage.partitions import Partitions


@dataclass(frozen=True)
class Facts:
    """All that a plan follows from, besides what is stored."""

    previous: Manifest
    held: tuple[Input, ...]  # by that version
    draft: Manifest  # the settings and the rendered models
    wanted: tuple[Input, ...]
    purged: frozenset[str] = frozenset()  # shards from whose partitions pages were erased


@dataclass(frozen=True)
class Plan:
    """Shards are known only once their files are read, so a plan with `pending` files is made again after that."""

    facts: Facts
    manifest: Manifest
    files: tuple[Input, ...]  # as the new version holds them
    pending: tuple[Input, ...]  # to be read
    prunings: tuple[tasks.Prune, ...]
    missing: Mapping[str, Sequence[str]]  # partitions, by model

    @property
    def is_same_as_previous(self) -> bool:
        """A touched file or an edited comment makes no new version."""
        ours, theirs = (
            (
                one.shards,
                one.changed_variables,
                one.not_applied,
                {name: (own.fingerprint, own.lasting, own.kind, own.not_run) for name, own in one.models.items()},
            )
            for one in (self.manifest, self.facts.previous)
        )
        return ours == theirs


def make(facts: Facts, stored: Partitions) -> Plan:
    """Asks `stored` what there is, and changes nothing."""
    ingested = graph.fingerprinted({name: one for name, one in facts.draft.models.items() if not one.sql}, [], [])
    wanted = list(inputs.with_copies_marked(facts.wanted, facts.held))
    lost = {shard for one in wanted for shard in one.shards if not shards.is_stored(shard, ingested, stored)}
    lost |= {shard for one in wanted for shard in shards.lost_captures(one, ingested, stored)}
    wanted = [one if lost.isdisjoint(one.shards + one.capture_shards) else one.unread() for one in wanted]
    files, prunings = shards.pruned(facts.held, wanted, facts.purged)
    names = list(dict.fromkeys(shard for one in files for shard in one.shards)) or [shards.EMPTY]
    models = graph.fingerprinted(_as_ingested(facts.draft.models, files), names, file_rows(files))
    for name, model in models.items():
        before = facts.previous.models.get(name, model)
        if (before.fingerprint, before.folder) == (model.fingerprint, model.folder) and names == facts.previous.shards:
            models[name] = model = dataclasses.replace(model, stamps=before.stamps, shuffled=before.shuffled)
        if model.scope == BUCKET:
            models[name] = dataclasses.replace(model, buckets=_stored_buckets(model, facts.previous, stored))
    manifest = dataclasses.replace(
        facts.draft,
        models=models,
        shards=names,
        files=sum(not one.duplicate_of for one in files),
        documents=sum(one.documents for one in files),
    )
    return Plan(
        dataclasses.replace(facts, wanted=tuple(wanted)),
        manifest,
        tuple(files),
        tuple(shards.to_read(files)),
        tuple(task if task.shard in facts.purged else _with_models(task, models, stored) for task in prunings),
        missing(manifest, stored),
    )


def _as_ingested(models: Mapping[str, Model], files: Sequence[Input]) -> dict[str, Model]:
    """With what the files say of the tables that ingest writes. A version of format 1 has no raw.captures."""
    has_old_shards = any(one.reader == 1 for one in files)
    changes: dict[str, dict[str, Any]] = {
        RECORDS: {"late_columns": LATE_COLUMNS if has_old_shards else {}},
        CAPTURES: {"shards": sorted({shard for one in files for shard in one.capture_shards})},
    }
    return {name: dataclasses.replace(one, **changes[name]) if name in changes else one for name, one in models.items()}


def missing(manifest: Manifest, stored: Partitions) -> Mapping[str, Sequence[str]]:
    """A model that has yet to get its stamps may lack any shard."""

    models = manifest.models.values()
    wanted = {model.folder: model.partitions(manifest.shards) for model in models}
    known = stored.lacking({one.folder: wanted[one.folder] for one in models if one.stamps or not one.lasting})
    return MappingProxyType({one.name: known.get(one.folder, wanted[one.folder]) for one in models})


def file_rows(files: Sequence[Input]) -> list[dict[str, object]]:
    """The rows of raw.files."""
    columns = "path", "collection", "documents", "batch", "problems", "size", "checksum"
    rows, before = [], 0
    for one in files:
        if not one.duplicate_of:
            skipped = sum(one.skipped.values())
            records = one.documents + one.captures + skipped + one.problems
            counts = {"skipped": skipped, "records": records, "documents_before": before}
            others = {"skipped_types": one.skipped, "first_doc_id": inputs.first_doc_id(one) if one.checksum else None}
            rows.append({name: getattr(one, name) for name in columns} | counts | others)
            before += one.documents
    return rows


def _stored_buckets(model: Model, previous: Manifest, stored: Partitions) -> int:
    """Any whole set of buckets will do, and the last version's is the best."""
    before = previous.models.get(model.name, model).buckets
    counts = {int(name.rpartition("-")[2]) for name in stored.journal(model.folder) if name != WHOLE} | {before} - {0}
    for count in sorted(counts, key=lambda count: count != before):
        if all(stored.has(model.folder, bucket_name(number, count)) for number in range(count)):
            return count
    return 0


def _with_models(task: tasks.Prune, models: Mapping[str, Model], stored: Partitions) -> tasks.Prune:
    if any(path != label[0] for path, label in task.kept.items()):
        return task  # a model may have used the collection

    def needs_files(table: Model) -> bool:
        """Itself, or in a view that it reads."""
        read = upstream(models, table.refs, lambda one: one.kind == VIEW)
        return bool(table.resources) or any(one.resources for one in read if one.kind == VIEW)

    tables = (one for one in models.values() if (one.phase, one.kind) == (0, TABLE) and needs_files(one))
    return msgspec.structs.replace(task, models=tuple(one.name for one in tables if stored.has(one.folder, task.shard)))
