"""What the card of a training set says beyond that of any release."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from glothouse.core.sqltext import identifier
from glothouse.reports import escapes, paths, recipes, tables
from glothouse.reports.releases import Format
from glothouse.reports.token_shards import CONTENTS, TOKENIZER, TokenFormat, Tokenizer

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SAMPLES = "written_samples"  # a table that the export makes of the rows of `samples` that it writes


def tokenizer_of(connection: "DuckDBPyConnection", recipe: str) -> Tokenizer:
    [row] = connection.sql(f"select {', '.join(Tokenizer._fields)} from {identifier(f'{recipe}.tokenizer')}").fetchall()
    return Tokenizer(*row)


def sections(connection: "DuckDBPyConnection", recipe: str, form: Format) -> Iterator[str]:
    present = recipes.Columns(connection, recipe)
    if present.has_all("samples.source", "samples.tokens"):
        yield "## Contents"
        yield "A sample is one use of a document. The files of a split, in the order of their names, are shuffled."
        yield _markdown(
            connection,
            f"""select split, source, count(*) as samples, sum(tokens) as tokens,
                round(sum(tokens) / sum(sum(tokens)) over (partition by split), 4) as share
            from {SAMPLES} group by split, source order by split, source""",
        )
    if "plan.epochs" in present:
        rounded = "round(epochs, 4) as epochs" + ", round(share, 4) as share" * ("plan.share" in present)
        yield "## Plan"
        yield _markdown(connection, f"select * replace ({rounded}) from {identifier(f'{recipe}.plan')}")
    if "tokenizer" in present:
        yield "## Tokenizer"
        yield from map(escapes.markdown, _on_tokens(tokenizer_of(connection, recipe), form))


def _on_tokens(tokenizer: Tokenizer, form: Format) -> Iterator[str]:
    yield (
        f"Tokens are those of {paths.shareable(tokenizer.name)}, which has {tokenizer.vocabulary_size:,} entries. "
        f"Its tokenizer.json has the SHA-256 {tokenizer.sha256}. "
        f"Each document's tokens include one {tokenizer.end_token}, the id {tokenizer.end_id}, at its end."
    )
    if isinstance(form, TokenFormat):
        yield (
            f"Ids are {form.id_type().name}, little-endian. The folder {TOKENIZER} has a copy of the tokenizer. "
            f"Beside each shard, a file that ends in {CONTENTS} says at which token each document starts."
        )


def _markdown(connection: "DuckDBPyConnection", query: str) -> str:
    return "".join(tables.render(connection.sql(query), "markdown")).rstrip()
