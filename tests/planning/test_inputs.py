"""Stored rows come from the file that they name, once, and never go unasked."""

import shutil
from pathlib import Path

import pytest

import glothouse
from tests.support import ENGLISH, FRENCH, TEST_MODEL, column, flip_a_bit, record, rows, texts, wet, write

RAW = "--select", "raw"
HELD = "select text, collection from raw.documents order by batch, source_file"


def test_a_file_that_is_replaced_during_a_build_and_put_back(run, local_only):
    swap = """import glothouse, pathlib
@glothouse.udf
def swap(n: int) -> int:
    if pathlib.Path("new").exists():
        with open("a.wet", "r+b") as file:
            file.write(pathlib.Path("new").read_bytes())
        pathlib.Path("new").unlink()
    return n"""
    model = "{{ config(scope='shard') }} select swap(position) as n from raw.records"
    write({"glothouse.toml": "", "udfs/swap.py": swap, "models/m/m.sql": model})
    for name in "old", "new":  # dear in lines, so that the file makes three shards
        Path(name).write_bytes(b"".join(record(f"{name}\n" * 1_500_000) for _ in range(8)))
    shutil.copy("old", "a.wet")
    assert run("build", "a.wet", "--select", "m", "--jobs", 1).refused(1, "changed while it was read")
    shutil.copy("old", "a.wet")
    assert len(glothouse.build("a.wet", select="m", jobs=1).manifest.shards) > 2
    assert column("select distinct unnest(list_distinct(lines)) from raw.records") == ["old"]


def test_a_name_used_again_under_another_collection(run):
    run("build", texts("a.jsonl", "first"), "--collection", "jan", "--select", "dedup")
    assert "replaced" not in run("build", texts("a.jsonl", "second", "first"), "--collection", "feb").err
    assert rows(HELD) == [("first", "jan"), ("second", "feb"), ("first", "feb")]
    assert rows("select text, collection from dedup.documents order by 1") == [("first", "jan"), ("second", "feb")]
    assert "Wrote 2 documents" in run("export", "dedup", "out").err
    assert "up to date" in run("build", "a.jsonl").err
    run("remove", "jan")
    assert rows(HELD) == [("second", "feb"), ("first", "feb")]


@pytest.mark.parametrize("named", [[], ["a.jsonl"]])
def test_a_name_used_again_after_a_build_saw_the_file_gone(run, named):
    run("build", texts("a.jsonl", "first"), *RAW)
    for text in "first", "second":
        Path("a.jsonl").unlink()
        run("build")
        texts("a.jsonl", text)
        run("build", *named)
    assert column("select text from raw.documents order by batch") == ["first", "second"]


def test_an_edit_says_what_it_replaces(run):
    run("build", texts("a.jsonl", "one", "two"), *RAW)
    said = run("build", texts("a.jsonl", "three")).err
    assert "its 2 documents of version 1 are replaced" in said and "another --collection" in said
    assert column("select text from raw.documents") == ["three"]


def test_a_copy_takes_over_though_its_own_file_is_gone(run):
    run("build", texts("a.jsonl", "same"), texts("c.jsonl", "other"), "--select", "dedup")
    run("build", texts("b.jsonl", "same"), "--collection", "copy")
    Path("b.jsonl").unlink()
    assert run("build", texts("a.jsonl", "edited")).status == 0
    assert rows(HELD) == [("edited", "default"), ("other", "default"), ("same", "copy")]


@pytest.mark.on_disk
@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(path.read_bytes()[:-30]), Path.unlink])
def test_a_torn_or_lost_journal_loses_nothing(run, harm):
    run("build", texts("a.jsonl", "one"), "--select", "dedup")
    Path("a.jsonl").unlink()
    for journal in Path("corpus/tables").rglob("journal.tsv"):
        harm(journal)
    assert "Version 1 is up to date" in run("build").err
    run("gc", "--keep", "1")
    assert (glothouse.build(verify=True).built, column("select text from dedup.documents")) == ([], ["one"])


@pytest.mark.on_disk
def test_remove_needs_no_list_model_or_cache(run, monkeypatch, local_only):
    write({"ut1/adult/domains": "a.example", "lid.ftz": TEST_MODEL.read_bytes()})
    run("build", wet("a.wet", FRENCH), wet("b.wet", ENGLISH), "--blocklist", "ut1", "--lid-model", "lid.ftz")
    shutil.rmtree("ut1")
    for name in "lid.ftz", "b.wet":
        Path(name).unlink()
    monkeypatch.setenv("GLOTHOUSE_CACHE", str(Path("empty").absolute()))
    assert "oscar read 1 document and kept 1." in run("remove", "a.wet").err
    assert rows("select language, 'adult' in annotations from oscar.documents") == [("en", True)]


@pytest.mark.parametrize("scope", ["shard", "corpus"])
def test_remove_without_the_list_that_a_view_reads(run, monkeypatch, local_only, scope):
    query = "select doc_id, stop_list from {{ ref('raw.documents') }}, {{ ref('fineweb2.stop_lists') }} where language = 'de'"
    write({"glothouse.toml": "", "models/m/t.sql": "{{ config(scope='" + scope + "') }}" + query})
    run("build", texts("a.jsonl", "one"), texts("b.jsonl", "two"), "--select", "m", "--jobs", 1)
    monkeypatch.setenv("GLOTHOUSE_CACHE", str(Path("empty").absolute()))
    outcome = run("remove", "a.jsonl", "--jobs", 1)
    if scope == "shard":
        assert column("select 'und' in stop_list from m.t") == [True]
    else:  # it has to run again
        assert outcome.refused(1, "Run `glothouse build` once")


@pytest.mark.on_disk
def test_a_corrupt_shard_is_not_copied(run):
    run("build", texts("a.jsonl", "one"), texts("b.jsonl", "two"), *RAW)
    flip_a_bit(path := next(Path("corpus/tables/raw.records").rglob("*.parquet")))
    assert run("remove", "a.jsonl").refused(1, path.name, "--verify")


@pytest.mark.parametrize(
    "arguments", [["a.jsonl", "-w", "gs://bucket/x"], ["a.jsonl", "-w", "HTTPS://h/x"], ["no://x/y"]]
)
def test_an_address_is_not_taken_for_a_folder(run, arguments):
    texts("a.jsonl", "one")
    assert run("build", *arguments, *RAW).refused(2, "://", "path")
    assert [path.name for path in Path().iterdir()] == ["a.jsonl"]
