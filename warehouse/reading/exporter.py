"""Export a recipe's documents, shard by shard and in the order that they were read, or else as a training set."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from glothouse.core.errors import GlothouseError, ReportError, UsageError, explained, unknown
from glothouse.core.manifest import Input, Manifest
from glothouse.core.model import AUDIT, RECORDS, SHARD, VIEW, upstream
from glothouse.core.sqltext import identifier, literal
from glothouse.execution import progress
from glothouse.execution.executors.local import LocalPool
from glothouse.project import modules, settings
from glothouse.reading import sharing, training_sets, uploading
from glothouse.reading.connection import naming_damage, open_version
from glothouse.reading.reporting import report_folders
from glothouse.reports import analyses, card, drafts, recipes, releases, writing
from glothouse.reports.crew import Crew
from glothouse.reports.releases import Format
from glothouse.reports.token_shards import TokenFormat
from glothouse.storage.partitions import Partitions, partition_key
from glothouse.storage.store import DEFAULT_FOLDER, Store, files_at
from glothouse.takedowns import exports, hiding

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_READER_BYTES = 1 << 30  # of --memory, for each shard that is read at once
_LEAST_BACKLOG = 128 << 20


class Exported(NamedTuple):
    documents: dict[str, int]  # by language, or a training set's samples by split
    notes: list[str]  # the rules that were not run, and the recipes' own notes
    is_training_set: bool = False


def export(
    recipe: str,
    folder: str | Path,
    *,
    warehouse: str | Path = DEFAULT_FOLDER,
    format: str | None = None,
    where: str | None = None,
    at: str | int | None = None,
    rehydrate: bool = False,
    part_size: str | int = "1GB",
    jobs: int | None = None,
    memory: str | None = None,
    show_progress: bool = False,
) -> Exported:
    """Write a release, as `glothouse export` does."""
    target, store = files_at("A release", folder), Store(warehouse)
    part_bytes = settings.byte_count("--part-size", part_size)
    most_bytes = settings.byte_count("--memory", memory) if memory else None
    with explained():
        manifest = store.manifest(at)
        folders = report_folders(store, manifest)
        recorder = exports.Recorder(store, exports.Export(target.root, recipe, manifest.version))
    with naming_damage(store, manifest):
        connection = open_version(store, manifest, f"report_rules {where}")
        _limit(connection, jobs, most_bytes)
        is_training_set = training_sets.is_one(connection, recipes.choose(connection, recipe))
        form = _format(connection, recipe, releases.find(folders), format, target.root)
        if rehydrate and (is_training_set or "weight" not in form.columns):
            advice = f" Set {recipe}.repeats instead." * is_training_set
            raise ReportError(f"{recipe}.documents has no column weight to rehydrate by.{advice}")
        staged = drafts.staged(Path(target.root)) if target.is_local else uploading.staged(target)
        with explained(str(folder)), staged as draft, _crew(jobs, most_bytes, part_bytes) as crew:
            _verify(store, manifest, recipe, where, training_sets.TABLES * is_training_set, crew)
            is_chosen = _choose(connection, recipe, where)
            if is_training_set:
                source = training_sets.choose(connection, recipe, is_chosen)
                content = _by_shard(connection, manifest, training_sets.content(recipe, form))
                with progress.bar("Exporting", None, show_progress) as advance:
                    batches = training_sets.batches(connection, content, manifest.shards, form, advance)
                    written = training_sets.write(connection, batches, form, draft, part_bytes, most_bytes, crew)
            else:
                source = f"{_by_shard(connection, manifest, f'{recipe}.documents')} where {is_chosen}"
                files = store.inputs(manifest)
                selected = f"{form.select()}, _row.language::varchar as {writing.LANGUAGE}"
                with progress.bar("Exporting", sum(one.size for one in files if one.shards), show_progress) as advance:
                    tables = _tables(connection, files, selected, source, rehydrate, advance, crew)
                    written = writing.write(tables, draft, form, part_bytes, crew)
            release = card.Release(recipe, form, written, where, rehydrate, is_training_set)
            text = card.card(connection, manifest, release, analyses.find(folders)["rules"])
            (draft.folder / card.CARD).write_text(text, encoding="utf-8")
            notes = [*recipes.notes(connection, recipe), *recorder.record(connection, source)]
        return Exported({tag: one.documents for tag, one in written.items()}, notes, is_training_set)


def _limit(connection: "DuckDBPyConnection", jobs: int | None, memory: int | None) -> None:
    connection.execute("set global arrow_large_buffer_size = true")
    if jobs is not None:
        if jobs < 1:
            raise UsageError(f"--jobs takes 1 or more, not {jobs}.")
        connection.execute(f"set threads = {jobs:d}")
    if memory:  # half is for what DuckDB does not count
        connection.execute(f"set memory_limit = '{memory // 2}B'")


def _crew(jobs: int | None, memory: int | None, part_bytes: int) -> Crew:
    """A compressed file is one stream. So one language keeps several threads busy only if whole parts may wait."""
    machine = LocalPool(jobs, memory)
    backlog = min(max((machine.jobs - 1) * part_bytes, _LEAST_BACKLOG), machine.memory // 8)
    return Crew(machine.jobs, min(machine.jobs, max(machine.memory // _READER_BYTES, 1)), backlog)


def _format(
    connection: "DuckDBPyConnection", recipe: str, known: Mapping[str, Path], name: str | None, target: str
) -> Format:
    if name and name not in known:
        raise unknown("format", name, known)
    table = connection.sql(query := f"from {_documents(recipe)}")
    if training_sets.is_one(connection, recipe):
        table = connection.sql(training_sets.rows(connection, f"from {identifier(f'{recipe}.samples')}", query))
    kinds = {one: releases.load(known[one], modules.run) for one in ([name] if name else known)}
    missing = {one: [column for column in kind.needs if column not in table.columns] for one, kind in kinds.items()}
    present = recipes.Columns(connection, recipe)
    defaults = [one for one, kind in kinds.items() if kind.default_for in present and not missing[one]]
    name = name or [releases.DEFAULT, *defaults][-1]
    if missing[name]:
        raise ReportError(
            f"The {name} format needs the columns {', '.join(missing[name])} in {recipe}.documents. "
            "Add them to the model, or choose another --format."
        )
    kind, columns = kinds[name], dict(zip(table.columns, table.types, strict=True))
    if issubclass(kind, TokenFormat):
        return kind(columns, training_sets.tokenizer(connection, recipe, name), target)
    return kind(columns)


def _documents(recipe: str) -> str:
    return identifier(f"{recipe}.documents")


def _choose(connection: "DuckDBPyConnection", recipe: str, where: str | None) -> str:
    """A condition on `doc_id`. `where` is run on the whole corpus: a subquery in it must not see just one shard."""
    if not where:
        return "true"
    with explained("--where"):
        connection.sql(f"select doc_id from {_documents(recipe)} where (\n{where}\n)").to_table("chosen")
    return "doc_id in (from chosen)"


def _verify(
    store: Store, manifest: Manifest, recipe: str, where: str | None, also_read: Sequence[str], crew: Crew
) -> None:
    """Changed bytes can still be sound Parquet, and would be published under fresh checksums.

    A bucket checks its bytes itself, and stamps an object anew when they change, so nothing is fetched twice.
    A condition can reach tables through macros, so all those of a recipe that it mentions count as read.
    """
    mentioned = set(re.findall(r"\w+", (where or "").lower()))
    read = [RECORDS, *(f"{recipe}.{table}" for table in ("documents", "verdicts", *also_read))]
    read += [name for name, model in manifest.models.items() if model.recipe in mentioned and model.kind != AUDIT]
    partitions = Partitions(store, verify=store.files.is_local)
    for model in upstream(manifest.models, read, lambda one: one.kind == VIEW):
        names = model.partitions(manifest.shards)
        partitions.journal(model.folder)  # before several threads ask for it
        each = crew.threads.map if store.files.is_local else map
        verdicts = each(partitions.has, itertools.repeat(model.folder), names)
        for partition, is_sound in zip(names, verdicts, strict=True):
            if not is_sound:
                path = store.files.address(partition_key(model.folder, partition))
                raise GlothouseError(f"{path} is missing or corrupt. Run `glothouse build --verify` to rebuild it.")


def _by_shard(connection: "DuckDBPyConnection", manifest: Manifest, name: str) -> str:
    """A query for a table of documents, which can be run for each shard."""
    source = identifier(name)
    if manifest.models[name].scope != SHARD or hiding.reads_all_shards(connection, manifest, name):  # so it is run once
        connection.execute(f"create table whole as from {source}")
        source = "whole"
        if stray := connection.execute(f"select doc_id from whole anti join {RECORDS} using (doc_id)").fetchone():
            raise ReportError(f"{name} has the doc_id {stray[0]}, which is no input's. Keep their ids.")
    return f"from {source}"


def _tables(
    connection: "DuckDBPyConnection", files: list[Input], selected: str, source: str, rehydrate: bool,
    advance: Callable[[int], object], crew: Crew,
) -> Iterator[pa.Table]:  # fmt: skip
    copies = ", unnest(range(_row.weight)) as _copies" * rehydrate

    def read(task: tuple["DuckDBPyConnection", list[Input]]) -> pa.Table:
        cursor, together = task
        listed = ", ".join(f"({literal(one.path)}, {one.batch}, {number})" for number, one in enumerate(together))
        place = f"""select doc_id, _file_no, position as _position from {RECORDS}
            join (values {listed}) as files(source_file, batch, _file_no) using (source_file, batch)"""
        rows = f"({source}) as _row join ({place}) using (doc_id){copies}"
        table = cursor.sql(f"select {selected} from {rows} order by _file_no, _position").to_arrow_table()
        advance(sum(one.size // len(one.shards) for one in together))
        return table

    groups = itertools.groupby(((shard, one) for one in files for shard in one.shards), key=lambda place: place[0])
    tasks = ((sharing.on_shard(connection, shard), [one for _, one in group]) for shard, group in groups)
    return crew.ahead(read, tasks, crew.readers)
