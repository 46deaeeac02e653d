"""Each command that is not a build, on a warehouse in a bucket, beside the same warehouse in a folder."""

import json
import re
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

import glothouse
from glothouse.explorer import server
from glothouse.explorer.desk import Desk
from glothouse.reading import uploading
from glothouse.reports import drafts, writing
from glothouse.reports.crew import Crew
from glothouse.reports.releases.text import Text
from glothouse.storage.store import Store, files_at
from tests.reports.test_export import files
from tests.s3 import ACCESS_KEY, SECRET_KEY
from tests.support import column
from tests.takedowns.planted import contents, crawl, files_with, page

pytestmark = pytest.mark.on_disk
GONE = "https://gone.example/"


@pytest.fixture(scope="module")
def built(tmp_path_factory, s3_server):
    """Two shards and two versions, in a folder and in a bucket."""
    folder, bucket = tmp_path_factory.mktemp("twins"), s3_server.new_bucket()
    for name, *pages in [
        ("a", page(GONE, "zebrafish", 0), page("https://a.example/", "quokka", 1)),
        ("b", page("https://b.example/", "quokka", 2)),
    ]:
        options = {"select": ["dedup", "search"], "variables": {"dedup.near": "none"}, "jobs": 1}
        glothouse.build(crawl(folder / f"{name}.jsonl", *pages), warehouse=folder / "w", **options)
    bucket.upload(folder / "w", "w")
    return folder / "w", bucket


def test_those_who_may_only_read_get_what_a_folder_gives(built, run):
    (folder, bucket), url = built, f"{built[1].url}/w"
    commands = [
        ["sql", "select count(*), (select count(*) from meta.marks) from dedup.documents"],
        ["explain", GONE],
        ["diff", "1", "2"],
        ["report", "rules", "--at", "1"],
        ["search", "quokka"],
        ["status"],
        ["takedown"],
        ["train", "select text from raw.documents", "--kind", "tokenizer", "--vocab-size", 300, "-o", "t.json"],
    ]
    with bucket.read_only():
        for command in commands:
            assert (outcome := run(*command, "-w", url)) == run(*command, "-w", folder) and outcome.status == 0
        assert glothouse.connect_ibis(url).table("documents", database="dedup").count().execute() == 3
        assert "will not name this export" in run("export", "dedup", "out", "-w", url).err
        assert run("takedown", GONE, "-w", url).refused(1, url, "403", "AWS_ACCESS_KEY_ID")
        with pytest.raises(glothouse.GlothouseError, match="403"):
            glothouse.mark(1, "good", url)
    assert len(files("out")["und/part-00001.jsonl"].splitlines()) == 3


def test_one_who_may_only_read_is_told_that_gc_took_the_version(built, bucket, run):
    bucket.upload(built[0], "w")
    with bucket.read_only():
        connection = glothouse.connect(url := f"{bucket.url}/w")
    run("remove", built[0].parent / "b.jsonl", "-w", url)
    run("gc", "--keep", 1, "-w", url)
    with pytest.raises(duckdb.Error, match=r"`gc` has deleted version 2 of .* Open the warehouse again"):
        connection.sql("from raw.documents").fetchall()


def test_opening_reads_no_shard_but_the_first(built):
    url = f"{built[1].url}/w"
    built[1].requests()
    glothouse.connect(url)
    last = Store(built[0]).manifest().shards[-1]
    assert (keys := [one.key for one in built[1].requests()]) and not [key for key in keys if last in key]


def test_marks_and_takedowns_in_a_bucket(built, bucket, run):
    bucket.upload(built[0], "w")
    url, connection = f"{bucket.url}/w", glothouse.connect(f"{bucket.url}/w")
    [doc_id] = column("select doc_id from raw.documents where url = 'https://a.example/'", url)
    explorer = server._site(Desk(Store(url), None)).test_client()
    assert "zebrafish" in explorer.get("/dedup/documents").text
    with bucket.failing(ways=["quotes"], kinds=["put"]):
        explorer.post(f"/marks/{doc_id}", data={"label": "bad"})
    assert not json.loads(bucket["w/marks.lock"])["name"]
    assert connection.sql("select doc_id, label from meta.marks").fetchall() == [(doc_id, "bad")]

    assert run("export", "dedup", f"{bucket.url}/release", "-w", url).status == 0
    with bucket.failing(0.1):
        shown = run("takedown", GONE, "-w", url).out
    assert f"{bucket.url}/release" in shown and bucket["w/takedowns/receipts/1.txt"].decode() in shown
    assert "zebrafish" not in explorer.get("/dedup/documents").text
    with duckdb.connect() as stock:
        Store(url).files.attach(stock)
        stock.execute(bucket["w/catalog.sql"].decode())
        assert "zebrafish" not in (found := str(contents(stock))) and "quokka" in found
    assert "restored 1 document" in run("takedown", "--undo", GONE, "-w", url).out
    assert "zebrafish" in run("search", "zebrafish", "-w", url).out

    assert "Erased the text" in run("takedown", GONE, "--purge", "-w", url).out
    assert json.loads(run("search", "quokka", "--count", "--format", "jsonl", "-w", url).out)["documents"] == 2
    bucket.download("w", Path("copy"))
    assert files_with("quokka", "copy") and not files_with("zebrafish", "copy")
    assert not any(re.search(f"{ACCESS_KEY}|{SECRET_KEY}".encode(), one) for one in bucket.files("").values())


def test_a_release_in_a_bucket_has_the_bytes_of_one_in_a_folder(built, bucket, run):
    options = "-w", built[0], "--part-size", "1"
    run("export", "dedup", "out", *options, "--jobs", 1)
    with bucket.failing(0.1):
        assert run("export", "dedup", f"{bucket.url}/out", *options, "--jobs", 3).status == 0
    *_, card, marker = [one for one in bucket.requests() if one.kind in ("put", "delete") and not one.fault]
    assert (card.key, marker.kind) == ("out/README.md", "delete")
    assert bucket.files("out") == files("out") and len(list(Path("out/und").iterdir())) == 4
    assert run("export", "dedup", f"{bucket.url}/out", *options).refused(1, "not empty")

    with bucket.failing(ways=["denied"], kinds=["put"], key="README"):
        assert run("export", "dedup", f"{bucket.url}/failed", *options).refused(1, "README.md", "403")
    assert bucket.keys("failed") == []
    with uploading.staged(files_at("", f"{bucket.url}/busy")):
        assert run("export", "dedup", f"{bucket.url}/busy", *options).refused(1, "unfinished export")


def test_parts_that_have_left_are_renamed_when_another_spelling_wins(bucket):
    def tables():
        for tags in ["en", "en", "fr"], ["EN"] * 3:
            yield pa.table({"text": [f"{tag}{n}" for n, tag in enumerate(tags)], writing.LANGUAGE: tags})
            crew.wait()

    for staged in drafts.staged(Path("out")), uploading.staged(files_at("", f"{bucket.url}/out")):
        with staged as draft, Crew(3, 1, 0) as crew:
            writing.write(tables(), draft, Text({}), 1, crew)
    parts = {name: data for name, data in files("out").items() if name.endswith(".txt")}
    expected = {f"EN/part-0000{n + 1}.txt": data for n, data in enumerate([b"en0", b"en1", b"EN0", b"EN1", b"EN2"])}
    assert parts == expected | {"fr/part-00001.txt": b"fr2"} and not Path("out/en").exists()
    assert bucket.files("out") == files("out")
