"""What the survey builds, and from what."""

import functools
import sys
from collections.abc import Sequence
from pathlib import Path

import glothouse
from benchmarks import fixtures, measure, mix
from benchmarks.measure import COMPACT_MODEL, WORK

WITH_DOCUMENTS = "oscar", "dedup", "lines", "substrings", "roots", "catalogue", "code", "fineweb", "ptpt", "fineweb2"
RECIPES = "raw", *WITH_DOCUMENTS, "mix", "search", "consent"
CORPORA = "sample", "crawl"
_LONG_LINES = "select distinct on (text) doc_id, line_no, text from raw.lines where line_chars > 100"
_TINY = """select left(text, 30 + range * 3) as text from raw.lines, range(12) where line_chars > 64
    order by range, doc_id, line_no limit """
SHAPES = {
    "other scripts": r"""select text from raw.documents
        where regexp_matches(left(text, 200), '[^\p{Latin}\p{Common}]{4}') order by doc_id""",
    "one giant": f"""select string_agg(text, chr(10) order by doc_id, line_no) as text from ({_LONG_LINES})
        where (predict_language(text, '{COMPACT_MODEL}')).language = 'en'""",
    "tiny documents": _TINY + "100000",
    "many files": f"select text from ({_LONG_LINES}) order by doc_id, line_no limit 5000",
    "one page": "select text from raw.documents where strlen(text) > 4000 order by doc_id limit 1",
    "two million tiny": _TINY + "2000000",
}
SURVEYED_SHAPES = tuple(SHAPES)[:4]  # the others only when they are named


@functools.cache
def corpus(name: str) -> list[Path]:
    if name == "crawl":
        return sorted(measure.DATA.glob("bench/text-*"))
    WORK.mkdir(parents=True, exist_ok=True)
    measure.run([sys.executable, measure.ROOT / "sample/make_crawl.py", path := WORK / "sample.wet.gz"])
    return [path]


def shaped(name: str) -> tuple[Path, str]:
    """A file or folder, and how DuckDB reads it."""
    path = WORK / f"shape-{name.replace(' ', '-')}.jsonl"
    if not path.exists():
        glothouse.connect(fixtures.base_warehouse()).execute(f"copy ({SHAPES[name]}) to '{path}'")
    if name != "many files":
        return path, f"read_json('{path}', maximum_object_size = 99999999)"
    if not (folder := path.with_suffix("")).exists():
        folder.mkdir()
        for number, (text,) in enumerate(glothouse.connect(WORK / "base").sql(f"from '{path}'").fetchall()):
            (folder / f"{number}.txt").write_text(text)
    return folder, f"read_text('{folder}/*')"


def records(warehouse: Path) -> str:
    """Its text, as plain DuckDB reads it."""
    return f"'{warehouse}/tables/raw.records/*/*.parquet'"


def build(warehouse: Path, paths: Sequence[Path], recipes: Sequence[str], *options: str) -> measure.Run:
    variables: dict[str, object] = {"*.tokenizer": mix.tokenizer_file(mix.GPT2[0])}
    variables |= {"mix.sources": '{all = "raw.documents"}'} if "mix" in recipes else {}
    chosen = [*(f"--select={one}" for one in recipes), *(f"--var={key}={one}" for key, one in variables.items())]
    return measure.as_installed("build", *paths, "-w", warehouse, "--lid-model", COMPACT_MODEL, *chosen, *options)


@functools.cache
def every_recipe(name: str) -> Path:
    """A warehouse with two versions, which differ in a threshold. Later runs use it again."""
    if not (warehouse := WORK / f"survey-{name}").exists():
        build(warehouse, corpus(name), RECIPES[1:], "--var=oscar.min_document_confidence=0.7")
    build(warehouse, corpus(name), RECIPES[1:], "--reset=oscar.min_document_confidence")
    return warehouse
