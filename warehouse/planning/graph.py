"""The fingerprints that follow from how models depend on each other."""

import dataclasses
from collections.abc import Mapping, Sequence

from glothouse.core import sqltext
from glothouse.core.model import FILES, SHARD, Model, upstream

RAW_LAYOUT = "1"  # of the tables that ingest writes; changing it takes a migration


def fingerprinted(models: Mapping[str, Model], shards: Sequence[str], files: object) -> dict[str, Model]:
    """Name each model by all that its rows depend on. A shard model's partitions add their shard's name."""
    corpus, named = sqltext.fingerprint(shards), dict[str, Model]()
    by_document: dict[str, str] = {}  # what a shard depends on in such a model: all but the other shards
    for name, model in models.items():
        lasting = ""
        if model.sql:
            exact = [identity(named[ref]) for ref in model.refs]
            for_a_shard = [by_document.get(ref, one) for ref, one in zip(model.refs, exact, strict=True)]
            inputs = for_a_shard if model.scope == SHARD else exact, corpus if _sees_all(model, models) else None
            own = definition(model)
            # Builds that differ only in their inputs find each other by the first part.
            family = f"{sqltext.fingerprint(*own)}-" if model.reads_earlier else ""
            fingerprint = family + sqltext.fingerprint(*own, inputs)
            if model.is_by_document:
                by_document[name] = sqltext.fingerprint(*own, for_a_shard)
            is_stamped = model.reads_by_row or any(named[ref].lasting for ref in model.refs)
            if is_stamped and model.scope == SHARD and not model.reads_earlier:
                refs = zip(model.refs, for_a_shard, strict=True)
                rest = [ref if ref in model.reads_by_row else named[ref].lasting or one for ref, one in refs]
                lasting = sqltext.fingerprint(*own, rest)
        else:
            fingerprint = sqltext.fingerprint(RAW_LAYOUT, files) if name == FILES else RAW_LAYOUT
        named[name] = dataclasses.replace(model, fingerprint=fingerprint, lasting=lasting, stamps={}, shuffled="")
    return named


def definition(model: Model) -> tuple[object, ...]:
    """What its rows depend on, besides the models that it reads."""
    return sqltext.tokens(model.sql), model.functions, sorted(model.resources.values()), model.key, model.arguments


def read_by_row(models: Mapping[str, Model], name: str) -> tuple[str, ...]:
    """The tables whose rows make up a model's stamps."""
    stamped = (one for one in upstream(models, [name], lambda one: bool(one.lasting)) if one.lasting)
    return tuple(sorted({table for one in stamped for table in one.reads_by_row}))


def identity(model: Model) -> object:
    """What reads raw.captures depends on the shards that have any, and on no other."""
    return model.fingerprint if model.shards is None else model.shards


def _sees_all(model: Model, models: Mapping[str, Model]) -> bool:
    """A table of settings reads no shard, so an added file rebuilds neither it nor the shards that use it."""
    return model.scope != SHARD and any(models[ref].scope == SHARD for ref in model.refs)
