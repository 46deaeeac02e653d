"""Each command, at the command line and where it can be in Python and Ibis, on a warehouse with every recipe.

`node` is left out, as it only starts Ray. The benchmark `scale` times builds there.
"""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import glothouse
from benchmarks import fixtures
from benchmarks.measure import COMPACT_MODEL, WORK
from benchmarks.survey import inputs, ranking
from benchmarks.survey.ranking import OUT, Case, Floor, Result

_QUERY = "select language, sum(strlen(text)) from oscar.documents group by all"
_IN_IBIS = """t = glothouse.connect_ibis(w).table('oscar.documents')
t.group_by('language').agg(n=t.text.length().sum()).to_pyarrow()"""
_IBIS_MODEL = '''import glothouse
@glothouse.model()
def sizes(ref):
    """One row per language."""
    return (t := ref("oscar.documents")).group_by("language").agg(n=t.text.length().sum())
'''
_EXPLORING = """import subprocess, sys, urllib.request as web
with subprocess.Popen([sys.executable, '-m', 'glothouse', 'explore', '-w', w], stdout=-1, text=True) as server:
    try:
        web.build_opener(web.ProxyHandler({})).open(server.stdout.readline().strip()).read()
    finally:
        server.terminate()"""
_LABELLED = "select language as label, left(text, 40) as text from oscar.documents order by doc_id limit 1000"
_FASTTEXT = """import fasttext; from glothouse.reading import training
fasttext.train_supervised('{rows}', epoch=100, thread=1, **training._SETTINGS).save_model('{out}')"""
_TEXTS = "select text from oscar.documents where doc_id % 16 = 0"
_RUSTBPE = """import duckdb, rustbpe
rustbpe.Tokenizer().train_from_iterator((text for text, in duckdb.sql("from '{rows}'").fetchall()), 32767)"""


def _readers(warehouse: Path, doc_id: int) -> Iterator[Case]:
    start = Floor("starting DuckDB", ranking.in_duckdb("select 1"))
    scan = Floor("a scan", ranking.in_duckdb(f"select sum(strlen(lines::text)) from {inputs.records(warehouse)}"))
    search = "glothouse.Search(glothouse.connect(w), 'oscar')"
    yield Case("help", start, ["--help"])
    yield Case("init", start, ["init", OUT])
    yield Case("status", start, ["status"])
    yield Case("build with nothing to do", start, ["build"], "glothouse.build(warehouse=w)")
    yield Case("build --dry-run", start, ["build", "--dry-run"], "glothouse.build(warehouse=w, dry_run=True)")
    yield Case("build --verify", scan, ["build", "--verify"])
    yield Case("sql without a table", start, ["sql", "select 1"], "glothouse.connect(w)", "glothouse.connect_ibis(w)")
    yield Case("sql on the text", scan, ["sql", _QUERY], f"glothouse.connect(w).sql({_QUERY!r}).fetchall()", _IN_IBIS)
    yield Case("report languages", start, ["report", "languages"])
    yield Case("report all", scan, ["report", "all", "-o", OUT, "--format", "html"])
    yield Case("explain", start, ["explain", doc_id])
    yield Case("explore, to its first page", scan, python=_EXPLORING)
    yield Case("try_text", start, python="glothouse.try_text('A line. ' * 50, recipe='fineweb', warehouse=w)")
    yield Case("search --count", start, ["search", "of the", "--count"], f"{search}.find('of the').matches")
    yield Case("search --limit", start, ["search", "of the", "--limit", 20], f"{search}.find('of the').page(20)")
    yield Case("search --collocates", scan, ["search", "of the", "--collocates"])
    yield Case("search --ngrams", scan, ["search", "--ngrams", 2])
    yield Case("diff of versions", scan, ["diff", 1, 2])
    yield Case("diff of recipes", scan, ["diff", "oscar", "fineweb"])


def _trainers(warehouse: Path) -> Iterator[Case]:
    connection, labelled, texts = glothouse.connect(warehouse), WORK / "survey-labelled.txt", WORK / "survey.parquet"
    lines = f"select '__label__' || label || ' ' || replace(text, chr(10), ' ') from ({_LABELLED})"
    connection.execute(f"copy ({lines}) to '{labelled}' (header false, quote ''); copy ({_TEXTS}) to '{texts}'")
    fasttext = Floor("fastText", _FASTTEXT.format(rows=labelled, out=WORK / "survey.bin"))
    yield Case("train a classifier", fasttext, ["train", _LABELLED, "-o", OUT])
    rustbpe = Floor("rustbpe", _RUSTBPE.format(rows=texts))
    yield Case("train a tokenizer", rustbpe, ["train", _TEXTS, "--kind", "tokenizer", "-o", OUT])


def _writers(warehouse: Path, doc_id: int, other_id: int) -> Iterator[Case]:
    """In this order, on a copy of the warehouse."""
    start = Floor("starting DuckDB", ranking.in_duckdb("select 1"))
    copy = Floor("a copy", ranking.copying(inputs.records(warehouse)))
    (page := WORK / "survey-page.txt").write_text("This is one more page, with little to say. " * 20)
    (project := fixtures.fresh("survey-project") / "models/mine").mkdir(parents=True)
    (project / "sizes.py").write_text(_IBIS_MODEL)
    (project.parents[1] / "glothouse.toml").touch()
    yield Case("tag", start, ["tag", "v1"])
    yield Case("mark", start, python=f"glothouse.mark({doc_id}, 'bad', warehouse=w)")
    yield Case("build with one more page", copy, ["build", page, "--lid-model", COMPACT_MODEL])
    yield Case("remove that page", copy, ["remove", page])
    yield Case("gc", start, ["gc", "--keep", 1])
    yield Case("takedown", start, ["takedown", doc_id], f"glothouse.takedown({other_id}, warehouse=w)")
    yield Case("takedown's list", start, ["takedown"])
    yield Case("sql after a takedown", start, ["sql", "select count(*) from oscar.verdicts"])
    yield Case("takedown --undo", start, ["takedown", other_id, "--undo"])
    in_project = f"import os; os.chdir('{project}'); glothouse.build(warehouse=w, select='mine')"
    yield Case("build of one model", copy, ibis=in_project)
    yield Case("takedown --purge", copy, ["takedown", doc_id, "--purge"])


def results(name: str, words: Sequence[str]) -> Iterator[Result]:
    warehouse = inputs.every_recipe(name)
    kept = "select doc_id from oscar.documents semi join dedup.documents using (doc_id) order by doc_id limit 2"
    [(doc_id,), (other_id,)] = glothouse.connect(warehouse).sql(kept).fetchall()
    yield from ranking.timed([*_readers(warehouse, doc_id), *_trainers(warehouse)], warehouse, name, words)
    copied = shutil.copytree(warehouse, fixtures.fresh("survey-copy"))
    yield from ranking.timed(_writers(warehouse, doc_id, other_id), copied, name, words)
