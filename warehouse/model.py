"""A model, rendered: what the planner orders, the workers run and a version records."""

from dataclasses import dataclass, field
from typing import Any

TABLE, VIEW, AUDIT = "table", "view", "audit"
SHARD, CORPUS = "shard", "corpus"
WHOLE = "all"  # the one partition of a corpus model

RECORDS, PROBLEMS, FILES = "raw.records", "raw.problems", "raw.files"


@dataclass
class Model:
    name: str
    kind: str = TABLE
    scope: str = CORPUS  # the slower default, but right for any query
    sql: str = ""  # empty for the tables that ingest writes
    refs: list[str] = field(default_factory=list)
    origin: str = ""  # its file
    template: str = ""  # a fingerprint of that file's tokens
    description: str = ""
    column_descriptions: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)  # those it reads
    resources: dict[str, str] = field(default_factory=dict)  # model files and lists, with their checksums
    functions: dict[str, str] = field(default_factory=dict)  # the macros and UDFs it calls, with their versions
    not_run: dict[str, str] = field(default_factory=dict)  # rules, and what each lacks
    stage: int = 0  # even for shard models, odd for corpus models; a stage waits for the one before
    fingerprint: str = ""

    @property
    def folder(self) -> str:
        return f"tables/{self.name}/{self.fingerprint}"

    @property
    def recipe(self) -> str:
        return self.name.partition(".")[0]

    def partitions(self, shards: list[str]) -> list[str]:
        return [] if self.kind == VIEW else shards if self.scope == SHARD else [WHOLE]


def ingested_models() -> dict[str, Model]:
    descriptions = {
        RECORDS: "One row per page or text read, with its lines: what raw.documents and raw.lines show.",
        PROBLEMS: "One row per damaged or unreadable stretch of input.",
        FILES: "One row per input file.",
    }
    return {
        name: Model(name, scope=CORPUS if name == FILES else SHARD, description=text, stage=int(name == FILES))
        for name, text in descriptions.items()
    }
