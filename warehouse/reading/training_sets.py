"""Export a recipe that has a table `samples`: a folder for each split, in the order of `position`."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from glothouse.core.errors import ReportError
from glothouse.core.model import RECORDS
from glothouse.core.sqltext import identifier
from glothouse.reading import ordering, sharing
from glothouse.reports import parts, recipes, training_card, writing
from glothouse.reports.crew import Crew
from glothouse.reports.drafts import Draft
from glothouse.reports.releases import Format
from glothouse.reports.token_shards import TOKENIZER, TokenFormat, Tokenizer
from glothouse.reports.training_card import SAMPLES

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SPLITS = "train", "validation"
TABLES = "samples", "token_ids", "tokenizer", "plan"  # what an export may read, besides the documents
_ROWS_AT_ONCE = 512
_MOST_ROOM, _ROOMS_IN_MEMORY = 256 << 20, 20  # for the rows that are sorted at once


def is_one(connection: "DuckDBPyConnection", recipe: str) -> bool:
    return recipes.Columns(connection, recipe).has_all("samples.doc_id", "samples.split", "samples.position")


def tokenizer(connection: "DuckDBPyConnection", recipe: str, format_name: str) -> Tokenizer:
    if not (is_one(connection, recipe) and recipes.Columns(connection, recipe).has_all("token_ids", "tokenizer")):
        raise ReportError(
            f"The {format_name} format holds tokens, and {recipe} has none. "
            f"Make {recipe}.documents a source of a training set, as docs/training.md shows, and export that."
        )
    return training_card.tokenizer_of(connection, recipe)


def content(recipe: str, form: Format) -> str:
    """The table that has what a format writes of each document."""
    return f"{recipe}.{'token_ids' if isinstance(form, TokenFormat) else 'documents'}"


def rows(connection: "DuckDBPyConnection", samples: str, documents: str) -> str:
    """From two queries, one for the samples, each with the other columns of its document."""
    own = connection.sql(samples).columns
    others = [f"document.{identifier(name)}" for name in connection.sql(documents).columns if name not in own]
    selected = ", ".join(["sample.*", *others])
    return f"select {selected} from ({samples}) as sample join ({documents}) as document using (doc_id)"


def choose(connection: "DuckDBPyConnection", recipe: str, condition: str) -> str:
    """Note the samples to write, in the order that lets a shard find its own. Returns a query for them."""
    chosen = f"from {identifier(f'{recipe}.samples')} where {condition}"
    connection.execute(f"create table {SAMPLES} as {chosen} order by doc_id")
    return f"from {SAMPLES}"


def write(
    connection: "DuckDBPyConnection", shards: Iterator[Iterator[pa.RecordBatch]], form: Format, draft: Draft,
    part_bytes: int, memory: int | None, crew: Crew,
) -> dict[str, writing.Written]:  # fmt: skip
    """What does not fit in memory goes through the draft's disk."""
    [(first, last)] = connection.sql(f"select min(position)::bigint, max(position)::bigint from {SAMPLES}").fetchall()
    room = min(memory // _ROOMS_IN_MEMORY, _MOST_ROOM) if memory else _MOST_ROOM
    samples = crew.mingled(shards, room // _ROOMS_IN_MEMORY * crew.readers)
    tables = ordering.ordered(samples, range(first or 0, (last or 0) + 1), room, draft.scratch, crew)
    written = writing.write((table.drop_columns([ordering.RANK]) for table in tables), draft, form, part_bytes, crew)
    for split in SPLITS:
        (draft.folder / form.folder(split)).mkdir(exist_ok=True)
    if isinstance(form, TokenFormat):
        _copy_tokenizer(form.tokenizer, draft.folder / TOKENIZER)
    return written


def batches(
    connection: "DuckDBPyConnection", documents: str, shards: Sequence[str], form: Format,
    advance: Callable[[int], object],
) -> Iterator[Iterator[pa.RecordBatch]]:  # fmt: skip
    """For each shard, what the format selects of its samples."""
    own = rows(connection, f"from {SAMPLES} semi join {RECORDS} using (doc_id)", documents)
    added = f"_row.split as {writing.LANGUAGE}, _row.position::bigint as {ordering.RANK}"

    def read(cursor: "DuckDBPyConnection") -> Iterator[pa.RecordBatch]:
        for batch in cursor.sql(f"select {form.select()}, {added} from ({own}) as _row").to_arrow_reader(_ROWS_AT_ONCE):
            yield batch
            advance(batch.nbytes)

    return (read(sharing.on_shard(connection, shard)) for shard in shards)


def _copy_tokenizer(tokenizer: Tokenizer, folder: Path) -> None:
    """As `AutoTokenizer.from_pretrained` loads it."""
    folder.mkdir()
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": tokenizer.end_token}
    (folder / "tokenizer.json").write_bytes(tokenizer.definition.encode())
    (folder / "tokenizer_config.json").write_text(json.dumps(config) + "\n")
    parts.list_checksums(folder, {path.name: parts.checksum(path) for path in folder.iterdir()})
