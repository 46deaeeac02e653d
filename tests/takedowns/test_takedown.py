"""A page that is taken down is in nothing that any command shows, and after a purge in no file."""

import contextlib
import json
import re
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest

import glothouse
from glothouse.explorer import server
from glothouse.explorer.desk import Desk
from glothouse.storage import partitions, versions
from glothouse.storage.store import Store
from glothouse.takedowns import erasing
from tests.support import ROOT, TEST_MODEL, column, rows, write
from tests.takedowns.planted import contents, crawl, files_with, page, tables_with

GONE, COPIED, PART = "https://gone.example/a", "https://copied.example/", "https://parts.example/2"
SECRET = page(GONE, "zebrafish", 0, title="zebrafish", note="zebrafish")
MODELS = {
    "documents": "{{ config(scope='shard', materialized='view') }} select doc_id, url, 'en' as language, text"
    " from raw.documents, mine.mean where length(text) >= mean - 1e6",
    "mean": "select avg(length(text)) as mean from raw.documents",
    "words": "select split_part(text, ' ', 1) as word, count(*) as n from dedup.documents group by all",
    "shouted": "{{ config(scope='shard') }} select doc_id::varchar as doc_id, text || '!' as text from raw.documents",
    "sites": "{{ config(scope='bucket', key='site') }} select min(doc_id) as doc_id, string_agg(text) as text"
    " from mine.pages group by site",
    "pages": "{{ config(scope='shard') }} select doc_id, host_of(url) as site, text from raw.documents",
    "before": "select doc_id, lag(url) over (order by url) as other_url, text as body from raw.documents",
    "notes": "select 'The last word is ' || max(word) as note from mine.words",
    "stamped": "select text, tag from raw.documents, 'tags.csv'",
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Two shards and two versions, the first with a tag."""
    with contextlib.chdir(folder := tmp_path_factory.mktemp("planted")):
        write({f"models/mine/{name}.sql": sql for name, sql in MODELS.items()})
        write({"models/mine/recipe.toml": "", "tags.csv": "tag\nx"})
        pages = SECRET, page(COPIED, "quokka", 1), page("https://copy.example/", "quokka", 1)
        parts = page("https://parts.example/1", "first", 2), page(PART, "axolotl", 3)
        write({"glothouse.toml": 'select = ["dedup", "mine"]\n[vars.dedup]\nnear = "none"'})
        glothouse.build(crawl("a.jsonl", *pages, *parts), jobs=1)
        versions.tag(Store("corpus"), "v1", None)
        glothouse.build(crawl("b.jsonl", page("https://ok.example/", "harmless", 4)), jobs=1)
    return folder


@pytest.fixture
def warehouse(planted, tmp_path):
    """A copy to change. Its inputs stay where they are."""
    shutil.copytree(planted, tmp_path, dirs_exist_ok=True)


def id_of(url):
    [doc_id] = column(f"select doc_id from raw.documents where url = '{url}'")
    return doc_id


@pytest.mark.on_disk
def test_no_command_shows_the_page_and_undo_brings_it_back(warehouse, run):
    doc_id, before = id_of(GONE), contents(glothouse.connect("corpus", "v1"))
    glothouse.export("dedup", "held", at="v1")
    glothouse.export("dedup", "other", where=f"url != '{GONE}'")
    explorer = server._site(Desk(Store("corpus"), "v1")).test_client()
    assert "zebrafish" in explorer.get("/dedup/documents").text
    shown = run("takedown", "HTTP://www.gone.example/a/", "--reason", "A letter", "nothing.example").out
    assert Path("corpus/takedowns/receipts/1.txt").read_text() in shown
    lines = [line.split() for line in shown.splitlines()]
    assert ["1", "v1", "1"] in lines and ["2", "1"] in lines and ["nothing.example", "host", "0"] in lines
    assert str(Path("held").absolute()) in shown and str(Path("other").absolute()) not in shown

    assert tables_with("zebrafish") == tables_with("gone.example", at="v1") == []
    assert rows(f"select kept, reasons from dedup.verdicts where doc_id = {doc_id}", at="v1") == [(False, ["takedown"])]
    assert column("select count(*) from mine.documents") == [5] and column("select sum(n) from mine.words") == [4]
    commands = [
        ["search", "zebrafish", "--recipe", "raw", "--at", "v1"],
        ["report", "examples", "--at", "v1"],
        ["explain", doc_id],
        ["explain", GONE],
        ["diff", "v1", "2"],
        ["export", "dedup", "out", "--at", "v1"],
    ]
    for outcome in (run(*command) for command in commands):
        assert outcome.status == 0 and "zebrafish" not in outcome.out, outcome
    for answer in map(explorer.get, ["/dedup/", "/dedup/documents", f"/dedup/documents/{doc_id}", "/dedup/by/site"]):
        assert answer.status_code < 500 and not re.search("zebrafish|gone.example", answer.text)
    assert not files_with("zebrafish", "out") and "1 document was withheld" in Path("out/README.md").read_text()
    with contextlib.chdir("corpus"), duckdb.connect() as stock:
        stock.execute(Path("catalog.sql").read_text())
        assert "zebrafish" not in (found := str(contents(stock))) and "harmless" in found

    assert "A letter" in run("takedown").out
    listed = map(json.loads, run("takedown", "--format", "jsonl").out.splitlines())
    assert [(one["kind"], one["documents"], one["purged"]) for one in listed] == [("url", 1, False), ("host", 0, False)]
    assert run("takedown", "--undo", "gone.example").refused(2, "No takedown of the host gone.example")
    assert run("takedown", "a.jsonl").refused(2, "a.jsonl is a file", "--from")
    assert "restored 1 document" in run("takedown", "--undo", GONE).out
    assert contents(glothouse.connect("corpus", "v1")) == before


@pytest.mark.on_disk
def test_a_purge_leaves_the_text_in_no_file_whatever_is_built_next(warehouse, run):
    [untouched] = column("select filename from 'corpus/tables/raw.records/*/*.parquet' where url like '%//ok.%'")
    times = {path: path.stat().st_mtime_ns for path in Path("corpus/tables").rglob(Path(untouched).name)}
    assert glothouse.takedown(id_of(GONE), PART).joined >= 2
    hidden = contents(glothouse.connect("corpus", "v1"))
    assert "axolotl" not in str(hidden) and "parts.example/1" in str(hidden["dedup.documents"])

    receipt = glothouse.takedown(GONE, PART, purge=True)
    assert [Path(path).name for path, is_there in receipt.inputs if is_there] == ["a.jsonl"]
    assert files_with("zebrafish") == files_with("axolotl") == []
    assert times == {path: path.stat().st_mtime_ns for path in times}
    assert contents(glothouse.connect("corpus", "v1")) == hidden
    assert "The text was erased earlier" in glothouse.takedown(GONE).text()

    # The shard is lost and read again, and a later crawl has the page under another spelling.
    min(set(Path("corpus/tables/raw.records").glob("*/*.parquet")) - {Path(untouched)}).unlink()
    assert not glothouse.build(verify=True, jobs=1).beyond_repair
    later = crawl("c.jsonl", page("http://gone.example/a?utm_source=x", "zebrafish", 5))
    assert glothouse.build(later, jobs=1).manifest.tallies["dedup"].reasons["takedown"] == 3
    assert files_with("zebrafish") == files_with("axolotl") == []
    assert column("select count(*) from mine.sites where text like 'first%'") == [1]
    assert "1 document unrecoverable" in run("takedown", "--undo", PART).out
    assert "| Before | Gained | Lost | Changed | Withheld | After |\n" in (
        notes := run("diff", 1, 4, "--format", "markdown").out
    )
    assert (
        "| 2 | 1 | 0 | 0 | 3 | 3 |" in notes
        and "| c.jsonl | new |" in notes
        and "| English | en | 0 | 0 | 0 | 3 |" in notes
    )


def test_later_crawls_and_duplicates_stay_out(warehouse):
    assert glothouse.takedown(COPIED, purge=True).duplicates == 1
    assert "Nothing matched" in glothouse.takedown("later.example").text()
    gone = id_of(GONE)
    assert "still stored" in glothouse.takedown(gone).text()
    again = SECRET, page("https://copy.example/", "quokka", 1)
    glothouse.build(crawl("c.jsonl", page("https://blog.later.example/", "wombat", 5), *again), jobs=1)
    assert tables_with("wombat") == tables_with("zebrafish") == []
    assert column("select count(*) from dedup.documents where text like 'quokka%'") == [0]
    assert column("select count(*) from dedup.verdicts") == column("select count(*) from raw.documents") == [9]
    glothouse.remove(Store("corpus").inputs(Store("corpus").manifest())[0].path, jobs=1)  # the copy is now the first
    assert column("select count(*) from dedup.documents where text like 'quokka%'") == [0]
    glothouse.takedown(COPIED, "later.example", gone, undo=True)
    assert column("select count(*) from dedup.documents where text ~ '(?s)(quokka|wombat).*'") == [2]


def test_a_takedown_does_not_wait_for_a_build_or_miss_an_export(warehouse, monkeypatch):
    with Store("corpus").locked(), pytest.raises(glothouse.GlothouseError, match="withheld, but not yet erased"):
        glothouse.takedown(GONE, purge=True)
    assert column("select count(*) from raw.documents where text like 'zebrafish%'") == [0]
    monkeypatch.setattr("glothouse.reports.card.card", lambda *_: glothouse.takedown(PART).text())
    with pytest.raises(glothouse.GlothouseError, match="during the export"):
        glothouse.export("dedup", "out")
    assert not Path("out").exists()


@pytest.mark.on_disk
def test_a_stopped_purge_leaves_sound_files_and_is_finished_by_the_same_command(warehouse, monkeypatch):
    """It stops once a file is replaced, and before the journal knows."""
    stray = Path("corpus/tables/mine.shouted/unpublished/all.parquet")
    write({stray: "zebrafish", "corpus/scratch/spill": "zebrafish"})

    def place_and_stop(*arguments):
        partitions.place(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(erasing, "place", place_and_stop)
        glothouse.takedown(GONE, purge=True)
    store = Store("corpus")
    assert not any(partitions.Partitions(store, verify=True).damaged(store.manifest(at)) for at in (1, 2))
    assert files_with("zebrafish") and not tables_with("zebrafish")
    glothouse.takedown(GONE, purge=True)
    assert not files_with("zebrafish")


def test_no_shipped_table_refuses_to_be_read_after_a_takedown(everything):
    shutil.copytree(everything, "corpus")
    glothouse.takedown(column("select min(doc_id) from fineweb2.documents"))
    query = "select schema_name, view_name from duckdb_views() where contains(sql, 'may hold text that was taken down')"
    assert glothouse.connect().sql(query).fetchall() == []


def test_two_recipes_are_compared(everything, run):
    [(gained, lost)] = rows(
        """select count(*) filter (b.kept and not a.kept), count(*) filter (a.kept and not b.kept)
        from oscar.verdicts as a join fineweb.verdicts as b using (doc_id)""",
        everything,
    )
    assert f"oscar → fineweb: {gained} gained, {lost} lost" in run("diff", "oscar", "fineweb", "-w", everything).out
    assert run("diff", "1:oscar", "fineweb", "-w", everything, "-o", "notes.md").status == 0
    notes = Path("notes.md").read_text()
    assert "| low_confidence | Unless" in notes and "| at least 0.6 | (none) |" in notes and str(ROOT) not in notes
    assert run("diff", "oscar", "finweb", "-w", everything).refused(2, "Did you mean fineweb?")


@pytest.mark.on_disk
def test_a_warehouse_of_format_1_is_purged_and_goes_on_building():
    with tarfile.open(ROOT / "tests/storage/format_1.tar.xz") as archive:
        archive.extractall(filter="data")
    [text] = column("select text from fineweb.documents order by all limit 1", at="first")
    marker = " ".join(text.split()[1:8])
    assert len(files_with(marker)) > 1
    urls = column(f"select url from raw.documents where contains(text, $${marker}$$)")
    assert [one.tags for one in glothouse.takedown(urls, purge=True).versions] == [["first"], []]
    assert tables_with(marker, at="first") == files_with(marker) == []
    assert not glothouse.build(select="oscar", lid_model=TEST_MODEL, verify=True, jobs=1).beyond_repair
    assert column("select sum(documents) from oscar.language_sizes") == column("select count(*) from oscar.documents")
