"""A warehouse that a release wrote opens whole and goes on building, though its input files are gone."""

import json
import tarfile
from pathlib import Path

import pytest

import glothouse
from glothouse.core.manifest import FORMAT
from tests.storage.make_fixture import digests
from tests.support import ENGLISH, TEST_MODEL, column, exchange, rows, wet, write


@pytest.fixture
def released(request):
    """The digests of its tables, by version. It is of format 1 unless a test asks for another."""
    with tarfile.open(Path(__file__).with_name(f"format_{getattr(request, 'param', 1)}.tar.xz")) as archive:
        archive.extractall(filter="data")
    return json.loads(Path("digests.json").read_text())


@pytest.mark.on_disk
@pytest.mark.parametrize("released", range(1, FORMAT + 1), indirect=True)
def test_it_opens_whole_and_goes_on_building(released, run):
    assert {version: digests("corpus", version) for version in released} == released
    doc_id = column("select min(doc_id) from oscar.documents")[0]
    for command in ["status"], ["diff", "first", "2"], ["explain", doc_id], ["report", "all", "--format", "markdown"]:
        assert run(*command).status == 0
    assert "Wrote 4 documents" in run("export", "oscar", "out", "--at", "first").err
    run("export", "roots", "redacted", "--at", "first")
    is_first_format = json.loads(Path("corpus/versions/1.json").read_text())["format"] == 1
    assert ("most phone numbers remain" in Path("redacted/README.md").read_text()) == is_first_format

    old = rows("select doc_id, collection, text from raw.documents order by all")
    assert glothouse.build(wet("new.wet.gz", ENGLISH), lid_model=TEST_MODEL, verify=True).beyond_repair == []
    assert column("select distinct tokens from fineweb.funnel") == [None]  # it has no tokenizer
    assert rows("select doc_id, collection, text from raw.documents where batch < 3 order by all") == old
    assert rows("select language, documents from oscar.language_sizes order by 1") == [("en", 5), ("fr", 4)]
    assert json.loads(Path("corpus/versions/3.json").read_text())["format"] == FORMAT
    assert run("gc", "--keep", "1").status == 0
    assert digests("corpus", "first") == released["first"]


def test_a_robots_txt_reaches_shards_that_have_no_headers(released, run):
    run("export", "oscar", "before")
    assert "Opt-outs were not checked" in Path("before/README.md").read_text()
    [(doc_id, site)] = rows("select doc_id, site_of(url) from oscar.documents where url is not null order by 1 limit 1")
    robots = exchange(f"https://{site}/robots.txt", "User-agent: *\nDisallow: /", "Content-Type: text/plain")
    write({"new.warc": robots + exchange("https://new.example/", ENGLISH, "Content-Type: text/plain")})
    glothouse.build("new.warc", select="oscar", lid_model=TEST_MODEL)
    assert column(f"select reasons from oscar.verdicts where doc_id = {doc_id}") == [["opt_out"]]
    assert rows("select count(*), count(http_headers) from raw.responses") == [(11, 1)]


def test_an_input_is_removed_without_a_build_first(released, run):
    assert run("remove", "later").status == 0
    assert rows("select language, documents from oscar.language_sizes") == [("en", 4)]


def test_a_view_whose_udf_has_changed_refuses(released, run):
    udf = Path("udfs/capitals.py")
    udf.write_text(udf.read_text().replace("isupper", "isalpha"))
    assert run("sql", "select n from mine.capitals").refused(1, "needs capital_share() as it was then")
    udf.unlink()
    assert run("sql", "from mine.capitals", "--at", "first").refused(1, "mine.capitals of version 1")
    assert column("select count(*) from raw.documents") == [10]


@pytest.mark.on_disk
def test_a_manifest_that_breaks_its_schema_is_named(corpus, run):
    path = corpus / "versions/1.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"shards": "one"}))
    assert run("sql", "select 1").refused(1, "1.json is damaged", "shards")
