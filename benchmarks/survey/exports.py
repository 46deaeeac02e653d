"""Each format, and each recipe in its own. The floor is plain DuckDB, writing the same rows in a like form."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import glothouse
from benchmarks.measure import WORK
from benchmarks.survey import inputs, ranking
from benchmarks.survey.ranking import OUT, Case, Floor, Result

_OF_DOCUMENTS, _OF_TOKENS = ("oscar", "jsonl", "parquet", "text"), ("megatron", "nanotron", "olmo")
_PLAIN = {"oscar": "format json, compression gzip", "jsonl": "format json", "text": "format csv"}


def _cases(warehouse: Path, words: Sequence[str]) -> Iterator[Case]:
    connection = glothouse.connect(warehouse)
    in_python_too = [*(("oscar", one) for one in _OF_DOCUMENTS), *(("mix", one) for one in _OF_TOKENS)]
    others = [("mix", "jsonl"), ("mix", "parquet"), *((one, "jsonl") for one in inputs.WITH_DOCUMENTS[1:])]
    for recipe, form in (one for one in in_python_too + others if set(one) & set(words) or not words):
        table = "mix.token_ids" if form in _OF_TOKENS else f"{recipe}.documents"
        rows = WORK / f"{warehouse.name}-rows.parquet"
        connection.execute(f"copy (select {'text' if form == 'text' else '*'} from {table}) to '{rows}'")
        floor = Floor("DuckDB's copy", ranking.copying(f"'{rows}' /* {table} */", _PLAIN.get(form, ranking.PARQUET)))
        script = f"glothouse.export('{recipe}', '{OUT}', format='{form}', warehouse=w)"
        command = "export", recipe, OUT, "--format", form
        yield Case(f"{recipe} as {form}", floor, command, script * ((recipe, form) in in_python_too))


def results(name: str, words: Sequence[str]) -> Iterator[Result]:
    yield from ranking.timed(_cases(warehouse := inputs.every_recipe(name), words), warehouse, name, ())
