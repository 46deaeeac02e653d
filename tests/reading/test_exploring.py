"""Reports, explain, the shell, the example queries and the release card."""

import json
import os
import pty
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml

import glothouse
from glothouse.project.project import SHIPPED_REPORTS
from glothouse.reports import analyses
from tests.support import ENGLISH, ROOT, TEST_MODEL, column, jsonl, rows, wet


def figures(run, warehouse, name, *options):
    outcome = run("report", name, "-w", warehouse, "--format", "jsonl", *options)
    assert outcome.status == 0, outcome.err
    return [tuple(json.loads(line).values()) for line in outcome.out.splitlines()]


def test_figures_equal_independent_counts(everything, run):
    documents = rows("select language, annotations, text, url from oscar.documents", everything)
    english = [notes for language, notes, *_ in documents if language == "en"]
    assert ("en", "tiny", sum("tiny" in notes for notes in english) / len(english)) in figures(
        run, everything, "annotations"
    )
    assert ("low", "tiny", sum("tiny" in notes for _, notes, *_ in documents) / len(documents)) in figures(
        run, everything, "annotation_tiers"
    )
    assert figures(run, everything, "multilingual") == [("de es ru", 1), ("en fr", 1)]
    assert figures(run, everything, "adult_domains") == [("adults-only.example", "en", 1), ("forum.example", "fr", 1)]
    clean = [len(text.encode()) for _, notes, text, _ in documents if not notes]
    [pooled, _] = figures(run, everything, "lengths", "--set", "pooled=true")
    assert pooled[:3] == ("clean", len(clean), pytest.approx(sum(clean) / len(clean)))
    assert {row[:2] for row in figures(run, everything, "tiny_languages", "--set", "most_documents=4")} == {
        pair for pair in Counter(language for language, *_ in documents).items() if pair[1] <= 4
    }
    assert (
        "Japonic",
        column("select sum(strlen(text)) from roots.documents where language = 'ja'", everything)[0],
    ) in [row[:2] for row in figures(run, everything, "families")]
    removed = {row[:2]: row[2] for row in figures(run, everything, "removed", "--recipe", "roots")}
    shares = rows(
        "select language, avg((len(reasons) > 0)::int) from roots.filtered join roots.signals using (doc_id) group by 1",
        everything,
    )
    assert [removed[language, "any"] for language, _ in shares] == pytest.approx([share for _, share in shares])
    assert removed["en", "perplexity"] is None
    first_reasons = Counter(
        reasons[0] if reasons else "kept" for reasons in column("select reasons from ptpt.verdicts", everything)
    )
    assert {row[0]: row[1] for row in figures(run, everything, "reasons", "--recipe", "ptpt")} == first_reasons
    assert sum(row[3] for row in figures(run, everything, "clusters", "--recipe", "dedup")) == 112
    [(hours, _, _, kwh, _, grams)] = figures(run, everything, "energy", "--set", "watts_per_core=10")
    assert hours > 0 and (kwh, grams) == pytest.approx((hours * 0.0158, hours * 0.0158 * 38.64))


def test_every_report_is_in_the_whole(everything, run):
    whole = run("report", "all", "-w", everything, "--format", "markdown", "--against", "1").out
    known = analyses.find([SHIPPED_REPORTS])
    missing = {name for name, one in known.items() if one.title not in whole and one.needs != "documents.uses"}
    assert missing == {name for name, one in known.items() if one.place is None}
    assert "Sizes against another version" in whole
    assert [
        row[1]
        for row in figures(run, everything, "fertility", "--set", f"tokenizer={everything.parent / 'tokenizer.json'}")
    ] == [102]
    assert run("report", "funnel", "--recipe", "oscar", "-w", everything).refused(1, "needs oscar.funnel")


@pytest.mark.parametrize("texts", [[], [ENGLISH]])
def test_a_page_for_no_document_and_for_one(run, texts):
    glothouse.build(wet("in.wet.gz", *texts), select=["oscar", "roots", "dedup"], lid_model=TEST_MODEL)
    assert run("report", "all", "-o", "page.html").status == 0
    assert ("English" in Path("page.html").read_text()) == bool(texts)


def test_a_redacting_recipes_examples_are_redacted(run):
    glothouse.build(
        jsonl("in.jsonl", {"a": "Ask ana@b.pt"}, url=["http://a.example/ana@b.pt"]),
        select="roots",
        lid_model=TEST_MODEL,
    )
    assert figures(run, "corpus", "examples")[0][2:] == (None, "Ask PI:EMAIL")


def test_explain(everything, run):
    shown = " ".join(run("explain", "https://cases.example/low-confidence", "-w", everything).out.split())
    assert "oscar: dropped for low_confidence" in shown
    assert "0.6000000238418579" not in shown
    assert all(
        part in shown for part in ("document_confidence 0.2", "FAILS", "probability", "ptpt: dropped for language")
    )
    [doc_id] = column("select doc_id from dedup.verdicts where not kept", everything)
    shown = run("explain", doc_id, "-w", everything).out
    assert all(part in shown for part in ("dedup: dropped for exact_duplicate", "duplicate of", "\\u001b[2J"))
    assert "\x1b" not in shown
    assert run("explain", "https://nowhere.example/", "-w", everything).refused(1, "No document has the url")


@pytest.mark.parametrize("path", sorted((ROOT / "sql/examples").glob("*.sql")), ids=lambda path: path.stem)
def test_example_queries_find_something(sample, path):
    assert rows(path.read_text(), sample)


def test_tables_and_columns_carry_descriptions(sample):
    described = "select comment from duckdb_columns() where table_name = 'documents' and column_name in "
    assert set(column(described + "('annotations', 'status')", sample)) == {"empty if none", "of the HTTP response"}
    assert column("select comment from duckdb_views() where view_name = 'language_sizes'", sample)[0].startswith(
        "One row per language"
    )


@pytest.mark.on_disk
def test_the_shell_completes_remembers_and_survives_a_mistake(sample):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "glothouse", "sql", "-w", sample, "--format", "csv"]

    def answer(keys, awaited):
        os.write(ours, keys.encode())
        seen = b""
        while awaited.encode() not in seen:
            seen += os.read(ours, 1 << 16)

    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
    ) as shell:
        os.close(theirs)
        answer("", "glothouse>")
        answer("selct;\r", "syntax error")
        answer("select 6 * count(*)\rfrom oscar.verd\t", "icts")
        answer(";\r", "660")
        answer("\x1b[A", "oscar")
        answer("\r", "660")
        answer(".describe oscar.documents\r", "empty if none")
        os.write(ours, b".quit\r")
        assert shell.wait() == 0


def test_the_card_has_front_matter_and_checksums(sample, run):
    run("export", "oscar", "out", "-w", sample, "--format", "parquet")
    _, front, body = Path("out/README.md").read_text().split("---\n", 2)
    configs = {
        one["config_name"]: list(Path("out").glob(one["data_files"])) for one in yaml.safe_load(front)["configs"]
    }
    assert configs == {
        tag: [Path(f"out/{tag}/part-00001.parquet")]
        for tag in column("select language from oscar.language_sizes", sample)
    }
    assert pq.read_schema(configs["fr"][0]).field("headers").type == "large_string"  # datasets reads no map
    subprocess.run(
        ["sha256sum", "--strict", "--quiet", "-c"], input=body.split("```\n")[1], text=True, cwd="out", check=True
    )
