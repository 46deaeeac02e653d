"""The verdict that a build would give one more text, from a version's own models. Nothing is written."""

import contextlib
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from glothouse.core.errors import UsageError, explained, unknown
from glothouse.core.manifest import Manifest
from glothouse.core.model import FILES, RECORDS, SHARD, VIEW, Model, kept_texts, upstream
from glothouse.core.sqltext import identifier
from glothouse.execution.worker.staging import Desk
from glothouse.ingest import slices
from glothouse.ingest.events import Document as Record
from glothouse.project import binding, engine, user_udfs
from glothouse.reading.connection import open_version
from glothouse.reading.inspection import document
from glothouse.reading.inspection.version import Version
from glothouse.storage import text_guards
from glothouse.storage.store import DEFAULT_FOLDER, Store

LONGEST_TEXT = 1_000_000  # characters
_DOC_ID = (1 << 63) - 2  # above those of all files
_ROOM = 1 << 30  # bytes that the stages of a step may pass to each other
_SEES_CORPUS = "trial_sees_corpus"


class Pasted(NamedTuple):
    text: str
    url: str | None = None
    collection: str = "default"
    fields: str | None = None  # JSON, as the other fields of an input's row


def try_text(
    text: str, recipe: str | None = None, warehouse: str | Path = DEFAULT_FOLDER, *, at: str | int | None = None,
    url: str | None = None, collection: str = "default", fields: Mapping[str, Any] | None = None, compare: bool = True,
) -> document.Document:  # fmt: skip
    """What a recipe would make of a text that a later build added.

    Unless `compare` is false, it is also held against the warehouse's documents, which takes as long as deduplication.
    """
    store = Store(warehouse)
    with explained():
        trials = Trials(store, store.manifest(at))
    pasted = Pasted(text, url, collection, json.dumps(fields) if fields else None)
    return trials.judge(recipe or next(iter(trials.recipes), "oscar"), pasted, compare)


def compares(manifest: Manifest, recipe: str) -> bool:
    """Whether a document's verdict depends on other documents."""
    models = _models(manifest, recipe)
    spread = _reading(models, RECORDS)
    return any(one.name in spread and one.scope != SHARD for one in models)


def _models(manifest: Manifest, recipe: str) -> list[Model]:
    return upstream(manifest.models, [f"{recipe}.verdicts", f"{recipe}.documents", kept_texts(recipe)], lambda _: True)


def _reading(models: list[Model], name: str) -> set[str]:
    found = {name}
    for model in models:
        if found.intersection(model.refs):
            found.add(model.name)
    return found


class Trials:
    """A connection of its own, whose views are replaced for a trial and then rolled back."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._store, self._manifest = store, manifest
        self._connection = open_version(store, manifest, lists_columns=True)
        self._connection.execute(f"create view {engine.EARLIER} as {engine.NO_ROWS}")
        self._connection.execute(f"set variable first_doc_id = {_DOC_ID}; set variable last_doc_id = {_DOC_ID}")
        self._twinned = text_guards.with_text(self._connection, manifest) if manifest.keepers else set()
        self.version = Version(self._connection, manifest)
        self.recipes = self.version.recipes

    def judge(self, recipe: str, pasted: Pasted, compare: bool) -> document.Document:
        if recipe not in self.recipes:
            raise unknown("recipe", recipe, self.recipes)
        _check(pasted)
        with explained(), contextlib.ExitStack() as ending:
            self._connection.begin()
            ending.callback(self._connection.rollback)
            self._ingest(pasted)
            models = _models(self._manifest, recipe)
            self._run(models, compare)
            self._see_corpus(False)
            return document.read(self.version, recipe, _DOC_ID, among={model.name for model in models})

    def _ingest(self, pasted: Pasted) -> None:
        """As the only document of a file in a new batch."""
        [(batch, before)] = self._connection.sql(
            f"select coalesce(max(batch), 0) + 1, coalesce(sum(documents), 0)::bigint from {FILES}"
        ).fetchall()
        source = slices.Source("pasted", pasted.collection, batch, _DOC_ID)
        record = Record(0, pasted.text.encode(errors="replace"), pasted.url, fields=pasted.fields)
        [piece] = slices.cut([(source, [record if pasted.text.strip() else record._replace(failure="no_text")])])
        file = {"path": source.path, "collection": source.collection, "batch": batch}
        counts = {"documents": 1, "records": 1, "documents_before": before, "first_doc_id": _DOC_ID}
        self._connection.register("new_rows", slices.finish(piece)[0])
        self._add(RECORDS, "from new_rows", f"getvariable('{_SEES_CORPUS}')")
        self._connection.register("new_rows", pa.Table.from_pylist([file | counts], binding.INGESTED[FILES]))
        self._add(FILES, "from new_rows", "true")

    def _run(self, models: list[Model], compare: bool) -> None:
        """A shard model runs on the text alone. Any other runs on the whole corpus, if the text has reached it."""
        affected, rebuilt = _reading(models, RECORDS), set[str]()
        for model in (one for one in models if one.name in affected and one.sql):
            with explained(model.origin):
                self._see_corpus(False)
                if model.scope == SHARD:
                    if model.kind != VIEW:
                        self._add(model.name, self._query(model), f"getvariable('{_SEES_CORPUS}')")
                elif compare and any(ref in rebuilt or self._has_text(ref) for ref in affected & set(model.refs)):
                    rebuilt.add(model.name)
                    if model.kind != VIEW:
                        self._see_corpus(True)
                        self._add(model.name, self._query(model), "false")

    def _has_text(self, name: str) -> bool:
        is_sharded = self._manifest.models[name].scope == SHARD
        return is_sharded and bool(self._connection.sql(f"select 1 from {identifier(name)} limit 1").fetchall())

    def _see_corpus(self, sees: bool) -> None:
        self._connection.execute(f"set variable {_SEES_CORPUS} = {sees}")

    def _query(self, model: Model) -> str:
        if not model.step:
            return binding.storable(self._connection, model.sql)
        step: Any = user_udfs.load(self._store.project_folder(self._manifest))[1][model.step].load()
        with tempfile.TemporaryDirectory() as scratch:
            desk = _OnlyDesk(self._connection, model, self._store.files, Path(scratch), _ROOM, shards=1)
            tables = list(desk.begin(step(self._connection, model.sql, Path(scratch), **model.arguments)))
            desk.unfinished()
        self._connection.register("new_rows", pa.concat_tables([step.glothouse_step.empty_table(), *tables]))
        return "from new_rows"

    def _add(self, name: str, query: str, shows_stored: str) -> None:
        """Make a table show the rows of a query, and its stored rows on a condition."""
        name = text_guards.twin(name) if name in self._twinned else name  # all that reads it goes through that
        view, short = identifier(name), name.partition(".")[2]
        self._connection.execute(f"""
            create table {identifier(f"{name} tried")} as {query};
            alter view {view} rename to {identifier(f"{short} stored")};
            create view {view} as from {identifier(f"{name} tried")}
            union all by name from {identifier(f"{name} stored")} where {shows_stored}""")


class _OnlyDesk(Desk):
    """A trial has no workers to pass rows to, and may not write to the warehouse."""

    def send(self) -> None:
        raise UsageError(
            "This corpus is too large to compare a text with. Try the text by itself, or add it in a build."
        )


def _check(pasted: Pasted) -> None:
    if len(pasted.text) > LONGEST_TEXT:
        raise UsageError(f"A text to try may have {LONGEST_TEXT:,} characters. Build a longer one from a file.")
    with contextlib.suppress(ValueError):
        if isinstance(json.loads(pasted.fields or "{}"), dict):
            return
    raise UsageError('The fields of a text are a JSON object, such as {"label": "fra_Latn"}.')
