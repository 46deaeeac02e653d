"""A model, rendered: what the planner orders, the workers run and a version records."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from glothouse.core import sqltext

TABLE, VIEW, AUDIT = "table", "view", "audit"
SCOPES = SHARD, BUCKET, CORPUS = "shard", "bucket", "corpus"  # in the order that their phases run
SLOTS = 1 << 16  # a key hashes to one of these, and a bucket is a range of them
WHOLE = "all"  # the one partition of a corpus model
PARTS = "parts"  # the warehouse's folder for what `in_parts` subqueries gave

RECORDS, PROBLEMS, CAPTURES, FILES = "raw.records", "raw.problems", "raw.captures", "raw.files"
ARRIVALS = "raw.arrivals"
# The columns of raw.records that shards of format 1 lack, with their types.
LATE_COLUMNS = dict.fromkeys(["http_headers", "marks", "licence_marks", "published"], "varchar")
CAPTURE_COLUMNS = {
    "source_file": "varchar", "collection": "varchar", "batch": "integer", "source_offset": "bigint",
    "url": "varchar", "date": "varchar", "status": "integer", "location": "varchar", "text": "varchar",
}  # fmt: skip


class Rule(NamedTuple):
    """A row of meta.rules."""

    recipe: str
    stage: str
    name: str  # the reason that a verdict gives
    description: str = ""  # what it asks
    signal: str = ""  # the SQL that is held against the bounds; empty for a plain condition
    min_variable: str = ""  # RECIPE.VARIABLE, or RECIPE.TABLE.COLUMN for a bound that a table gives
    max_variable: str = ""
    has_run: bool = True
    stage_no: int = 0  # the order in which verdicts give reasons, from 1
    is_strict: bool = False  # a value that equals a bound fails


@dataclass
class Model:
    name: str
    kind: str = TABLE
    scope: str = CORPUS  # the slower default, but right for any query
    sql: str = ""  # empty for the tables that ingest writes
    refs: list[str] = field(default_factory=list)
    origin: str = ""  # its file
    is_own: bool = False  # the project's, and not one that ships
    replaces_ours: bool = False
    replaced_functions: list[str] = field(default_factory=list)  # macros and UDFs of ours that the project redefines
    rules: list[Rule] = field(default_factory=list)  # of a recipe's verdicts: every reason that they can give
    template: str = ""  # a fingerprint of that file's tokens
    description: str = ""
    column_descriptions: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)  # those it reads
    resources: dict[str, str] = field(default_factory=dict)  # model files and lists, with their checksums
    functions: dict[str, str] = field(default_factory=dict)  # the macros and UDFs it calls, with their fingerprints
    late_macros: list[str] = field(default_factory=list)  # those it calls, if one of them names a table
    needs: dict[str, str] = field(default_factory=dict)  # of a view: UDFs that must have these fingerprints
    not_run: dict[str, str] = field(default_factory=dict)  # rules, and what each lacks
    key: str = ""  # of a bucket model: the column that rows are shuffled by
    needs_only_repeats: bool = False  # a key that has one row gives none
    buckets: int = 0  # how many it was built in; its rows do not depend on that
    shuffled: str = ""  # a fingerprint of what it was built from, by which a later build knows what has changed
    step: str = ""  # the Python step that the query's rows go through
    arguments: dict[str, Any] = field(default_factory=dict)  # of that step
    parts: list[str] = field(default_factory=list)  # subqueries that can run on any groups of shards
    text_from: list[str] = field(default_factory=list)  # a row's text is that of the last of these that has it
    is_compressed: bool = True
    is_by_document: bool = False  # a document's rows hang on no other document, though it is built from all at once
    reads_earlier: bool = False  # its own rows, from builds on other inputs
    awaits_captures: bool = False  # it, or a model that it reads, is rendered otherwise once there are any
    shards: list[str] | None = None  # of a corpus table that ingest writes: those that have a part of it
    late_columns: dict[str, str] = field(default_factory=dict)  # with their types; null where a partition lacks one
    phase: int = 0  # phases go round the scopes, and each waits for the one before
    fingerprint: str = ""
    reads_by_row: list[str] = field(default_factory=list)  # corpus and bucket tables, of which it reads its own rows
    lasting: str = ""  # if it hangs on such a table, a fingerprint that leaves those rows out
    stamps: dict[str, str] = field(default_factory=dict)  # and then, by shard, a digest of them

    @property
    def folder(self) -> str:
        return f"tables/{self.name}/{self.lasting or self.fingerprint}"

    @property
    def recipe(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_seen_whole(self) -> bool:
        """By each bucket that reads it. A corpus table is small or decides for all, so it is not shuffled."""
        return (self.scope, self.kind) == (CORPUS, TABLE)

    def partitions(self, shards: list[str]) -> list[str]:
        if self.shards is not None:
            return self.shards
        if self.scope == BUCKET:
            return [bucket_name(number, self.buckets) for number in range(self.buckets or 1)]
        if self.kind == VIEW or self.scope != SHARD:
            return [] if self.kind == VIEW else [WHOLE]
        return list(map(self.partition, shards)) if self.stamps else shards

    def partition(self, shard: str) -> str:
        return f"{shard}_{self.stamps[shard]}" if self.stamps else shard

    def from_files(self, paths_sql: str) -> str:
        """The query for a table's stored rows."""
        if not self.late_columns:
            return sqltext.read_parquet(paths_sql)
        nulls = ", ".join(f"null::{kind} as {sqltext.identifier(name)}" for name, kind in self.late_columns.items())
        stored = f"from read_parquet({paths_sql}, hive_partitioning = false, union_by_name = true) union all by name "
        return f"from ({stored if self.shards != [] else ''}select {nulls} where false)"


class Part(Model):
    """A model's `in_parts` subquery, as a table with a partition for each group of shards."""

    @property
    def folder(self) -> str:
        return f"{PARTS}/{self.name}"


def text_tables(name: str, models: Mapping[str, Model]) -> list[str]:
    """The tables in which a model's texts arise, by `text_from`. It may hold only some of their rows."""
    sources = models[name].text_from if name in models else []
    return [*text_tables(sources[0], models), *sources[1:]] if sources else [name]


def is_notes(name: str) -> bool:
    """Whether the table's column `note` is shown after a build, and on cards."""
    return name.endswith(("_notes", ".notes"))


def kept_texts(recipe: str) -> str:
    """The table that lists the documents whose text a version keeps for a recipe."""
    return f"{recipe}.kept_texts"


def candidate_texts(recipe: str) -> str:
    return f"{recipe}.candidate_texts"


def upstream(models: Mapping[str, Model], names: Collection[str], is_followed: Callable[[Model], bool]) -> list[Model]:
    """The named models and, for each that is followed, those that it reads; in an order to run them."""
    needed = set(names)
    for model in reversed(list(models.values())):
        if model.name in needed and is_followed(model):
            needed.update(model.refs)
    return [model for model in models.values() if model.name in needed]


def model_sources(models: Iterable[Model]) -> dict[str, set[str]]:
    """Each of these models, which are in an order to run them, with itself and all of them that it is made from."""
    found: dict[str, set[str]] = {}
    for model in models:
        found[model.name] = {model.name}.union(*(found.get(ref, ()) for ref in model.refs))
    return found


def load_of(shard: str) -> str:
    """The key of the task that read a shard."""
    return shard.partition("-")[0]


def shard_of(partition: str) -> str:
    return partition.partition("_")[0]


def slots_of(number: int, buckets: int) -> range:
    return range(number * SLOTS // buckets, (number + 1) * SLOTS // buckets)


def bucket_name(number: int, buckets: int) -> str:
    return f"{number + 1}-of-{buckets}"


def ingested_models() -> dict[str, Model]:
    of_records = "One row per page or text read, with its lines: what raw.documents and raw.lines show."
    of_captures = "One row per captured robots.txt or tdmrep.json, or redirect on the way to one."
    return {
        RECORDS: Model(RECORDS, scope=SHARD, description=of_records),
        PROBLEMS: Model(PROBLEMS, scope=SHARD, description="One row per damaged or unreadable stretch of input."),
        CAPTURES: Model(CAPTURES, description=of_captures, phase=2, shards=[], late_columns=CAPTURE_COLUMNS),
        FILES: Model(FILES, description="One row per input file.", phase=2),
    }
