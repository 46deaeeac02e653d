"""Bucket models and the shard models after them do work that follows the change."""

import os
import shutil
from pathlib import Path

import duckdb
import pytest

import glothouse
from glothouse.core import tasks
from glothouse.execution import shuffle, stages
from glothouse.execution.runner import Runner
from glothouse.planning import shards
from glothouse.project.parsing import reads_own_rows
from glothouse.storage import runs, versions
from glothouse.storage.partitions import Partitions, place
from glothouse.storage.store import Store
from tests.support import column, flip_a_bit, jsonl, rows, write

MODELS = {
    "words": """{{ config(scope='shard', materialized='view') }}
        select doc_id, arrival, text as word from raw.documents join raw.arrivals using (doc_id)""",
    "firsts": """{{ config(scope='bucket', key='word') }}
        select arg_min(doc_id, arrival) as doc_id, noted(word) as word, count(*) as copies from mine.words group by 2""",
    "counts": """{{ config(scope='shard') }}
        select doc_id, word, copies from raw.records join (from mine.firsts where may_be_in_shard(doc_id)) using (doc_id)""",
}
NOTED = """
import glothouse

@glothouse.udf(["VARCHAR"], "VARCHAR")
def noted(word: str) -> str:
    with open({log!r}, "a") as log:
        print(word, file=log)
    return word
"""
COUNTS = "select word, copies from mine.counts where copies > 1 order by all"


@pytest.fixture
def done(monkeypatch, local_only):
    """The tasks that were run, in a project in which each file is a shard and a lot."""
    write({"glothouse.toml": 'select = ["mine"]', "udfs/noted.py": NOTED.format(log=str(Path("log").absolute()))})
    write({f"models/mine/{name}.sql": sql for name, sql in MODELS.items()})
    monkeypatch.setattr(shards, "_PACK_FILES", 1)
    monkeypatch.setattr(shuffle, "_LOT_SHARDS", 1)
    monkeypatch.setattr(shuffle, "_FAN_IN", 3)
    seen, run = [], Runner.run
    monkeypatch.setattr(Runner, "run", lambda *given: seen.extend(given[3]) or run(*given))
    return seen


def files(count):
    return [jsonl(f"{n:02}.jsonl", {"own": f"word{n}", "shared": "common"}) for n in range(count)]


def of_kind(done, kind):
    return [task for task in done if isinstance(task, kind)]


@pytest.mark.on_disk
def test_an_added_file_reads_no_other_shard_and_works_out_only_its_keys(done):
    glothouse.build(files(8), buckets=2)
    before, old = rows(COUNTS), Store("corpus").manifest().shards
    Path("log").unlink()
    done.clear()
    glothouse.build(jsonl("new.jsonl", {"again": "word3", "other": "fresh"}))
    [new] = set(Store("corpus").manifest().shards).difference(old)
    assert rows(COUNTS) == [("common", 8), ("word3", 2)]
    assert rows(COUNTS, at="1") == before == [("common", 8)]
    assert set(Path("log").read_text().split()) == {"word3", "fresh"}
    assert [task.shards for task in of_kind(done, tasks.Shuffle)] == [[new]]
    rebuilt = [task.shards for task in of_kind(done, tasks.Build) if "mine.counts" in task.models]
    assert sorted(rebuilt) == sorted([[old[3]], [new]])

    glothouse.remove("new.jsonl")
    glothouse.remove("07.jsonl")
    assert rows(COUNTS) == [("common", 7)]
    versions.collect_garbage(Store("corpus"), 1)
    assert "word7" not in column("select word from 'corpus/runs/*/*/*.parquet'")


@pytest.mark.on_disk
def test_of_a_large_file_only_the_shard_with_a_changed_row_is_built_again(done):
    write({"models/mine/firsts.sql": MODELS["firsts"].replace("noted(word) as", "")})
    write({"large.csv": "text\n" + "\n".join(map(str, range(250_000)))})
    glothouse.build("large.csv")
    [large] = Store("corpus").inputs(Store("corpus").manifest())
    done.clear()
    glothouse.build(jsonl("new.jsonl", {"again": str(large.starts[1])}))
    assert rows(COUNTS) == [(str(large.starts[1]), 2)]
    rebuilt = {task.shards[0] for task in of_kind(done, tasks.Build) if "mine.counts" in task.models}
    assert rebuilt.intersection(large.shards) == {large.shards[1]}


def test_files_and_opens_grow_with_shards_plus_buckets(done, monkeypatch):
    monkeypatch.setattr(shuffle, "_PIECE_BYTES", 1500)
    count = 9
    glothouse.build(files(count), buckets=count)
    assert rows(COUNTS) == [("common", count)]
    merges, buckets = of_kind(done, tasks.Merge), of_kind(done, tasks.BuildBucket)
    assert len(of_kind(done, tasks.Shuffle)) + len(merges) <= 3 * count
    assert max(len(task.rows.keys) for task in merges) <= 2 * 3
    assert max(len(task.rows["mine.words"].keys) for task in buckets) <= 2
    # The shards read one copy of the table, and not its buckets.
    for path in Path("corpus/tables/mine.firsts").glob("*/*-of-*.parquet"):
        flip_a_bit(path, at=path.stat().st_size - 1)
    for path in Path("corpus/tables/mine.counts").glob("*/*.parquet"):
        path.unlink()
    glothouse.build()
    assert duckdb.sql("select sum(copies) from 'corpus/tables/mine.counts/*/*.parquet'").fetchall() == [(2 * count,)]


@pytest.mark.on_disk
def test_a_query_that_does_not_repeat_itself_and_damaged_runs_give_the_right_rows(done):
    unsteady = "{{ config(scope='bucket', key='word') }} select word, count(*) over () as words from mine.words"
    write({"models/mine/unsteady.sql": unsteady})
    glothouse.build(files(4), buckets=1)
    glothouse.build(jsonl("a.jsonl", {"again": "word1"}))
    assert column("select words from mine.unsteady") == [9] * 9
    flip_a_bit(max(Path("corpus/runs").rglob("*.parquet"), key=os.path.getsize))
    assert not glothouse.build(verify=True).is_new
    done.clear()
    glothouse.build(jsonl("b.jsonl", {"again": "word2"}))
    assert rows(COUNTS) == [("common", 4), ("word1", 2), ("word2", 2)]
    assert len(of_kind(done, tasks.Shuffle)) == 3 + 1


@pytest.mark.on_disk
def test_a_lost_bucket_is_not_mixed_with_those_of_another_hash(done, monkeypatch):
    glothouse.build(jsonl("in.jsonl", {n: f"word{n}" for n in range(40)}), buckets=2)
    shutil.rmtree("corpus/runs")
    lost, other = sorted(Path("corpus/tables/mine.firsts").glob("*/*-of-2.parquet"))
    # As if the second had the keys that are now the first's.
    store, folder = Store("corpus"), str(other.parent.relative_to("corpus"))
    (partitions := Partitions(store)).record(place(lost, store.files, folder, other.stem, 0))
    partitions.flush()
    monkeypatch.setattr(runs, "hashed_by", lambda: "another")
    glothouse.build(buckets=2)
    assert rows("select count(*), count(distinct word) from mine.firsts") == [(40, 40)]


def test_a_new_document_joins_two_old_clusters(done):
    def page(number):
        return " ".join(f"w{word}" for word in range(11 * number, 100 + 11 * number))

    pages = [page(0), page(0), page(20), page(2), page(2), page(1)]
    names = [jsonl(f"{number}.jsonl", {number: text}) for number, text in enumerate(pages)]
    options = {"select": "dedup", "variables": {"dedup.near_clusters": "chains", "dedup.near_threshold": 0.72}}
    sizes = "select cluster_size from dedup.verdicts where kept order by all"
    glothouse.build(names[:-1], **options)
    assert column(sizes) == [1, 2, 2]
    done.clear()
    glothouse.build(names[-1])
    assert column(sizes) == [1, 5]
    assert column(sizes, at="1") == [1, 2, 2]
    assert all(task.update for task in of_kind(done, tasks.BuildBucket))
    rebuilt = [task.shards[0] for task in of_kind(done, tasks.Build) if "dedup.verdicts" in task.models]
    assert sorted(map(Store("corpus").manifest().shards.index, rebuilt)) == [0, 3, 4, 5]


def test_a_purge_reaches_the_runs_and_spares_what_a_version_without_the_page_shares(done):
    summary = "{{ config(scope='shard') }} select word from (from mine.firsts where may_be_in_shard(doc_id))"
    write({"models/mine/summary.sql": summary})
    glothouse.build(jsonl("a.jsonl", {1: "harmless"}), jsonl("b.jsonl", {1: "secret"}, url=["https://a.example/"]))
    assert "secret" in column("select word from 'corpus/runs/*/*/*.parquet'")
    glothouse.remove("b.jsonl")
    glothouse.takedown("a.example", purge=True)
    assert not list(Path("corpus").glob("runs/**/*.parquet"))
    assert column("from mine.summary") == ["harmless"]


@pytest.mark.parametrize(
    ("sql", "is_by_row"),
    [
        ('select * from (from "a"."b" where may_be_in_shard(doc_id)) where x or y', True),
        ("select doc_id from a.b where may_be_in_shard(doc_id) and (x or y) group by doc_id", True),
        ("from a.b where may_be_in_shard(doc_id) and x or y", False),
        ("from a.b where may_be_in_shard(doc_id) is false", False),
        ("from a.b where may_be_in_shard(duplicate_of)", False),
        ("select x / (select max(x) from a.b) from a.b where may_be_in_shard(doc_id)", False),
        ("from (from a.b where may_be_in_shard(doc_id)), query_table('a.b')", False),
    ],
)
def test_what_counts_as_reading_only_a_shards_own_rows(sql, is_by_row):
    assert reads_own_rows(sql, "a.b") == is_by_row


def test_rows_of_integers_keep_their_values_and_those_with_a_lone_key_can_be_passed_over(monkeypatch):
    monkeypatch.setattr(stages, "MOST_ROOM", 6 << 20)  # less than the rows, and more than a bucket's
    numbers = """select if(range > 2, hash(range % 490000), null) as k, nullif(range % 7 - 3, 0)::tinyint as small,
        -(hash(range) >> 1)::bigint as large from range(500000)"""
    groups = "select k, count(*) as copies, sum(small) as small, min(large) as large from {} group by k"
    view = f"{{{{ config(scope='shard', materialized='view') }}}} select own.* from ({numbers}) as own, raw.records"
    bucket = "{{ config(scope='bucket', key='k', only_repeats=true) }}" + groups.format("mine.numbers")
    write({"glothouse.toml": "", "models/mine/numbers.sql": view, "models/mine/groups.sql": bucket})
    glothouse.build(jsonl("in.jsonl", {"a": "text"}), select="mine", buckets=4, jobs=1)
    repeats = "from ({}) where copies > 1 order by all"
    assert rows(repeats.format("from mine.groups")) == rows(repeats.format(groups.format(f"({numbers})")))
    assert column("select count(*) from mine.groups where copies = 1")[0] < 490_000 / 8


def test_keys_of_different_widths_meet_and_wide_integers_keep_their_digits(done):
    view = "{{ config(scope='shard', materialized='view') }} select "
    shutil.rmtree("models")
    write(
        {
            "models/mine/narrow.sql": view + "(-length(text))::int as k from raw.documents",
            "models/mine/wide.sql": view + "-length(text) as k, (1::hugeint << 100) + 1 as h from raw.documents",
            "models/mine/unshuffled.sql": "select -range / 1 as k from range(9)",  # so its type may differ
            "models/mine/pairs.sql": """{{ config(scope='bucket', key='k') }} select k, sum(h % 2) as pairs
                from mine.narrow join mine.wide using (k) semi join mine.unshuffled using (k) group by k""",
        }
    )
    glothouse.build([jsonl(f"{n}.jsonl", {"a": "x" * n}) for n in range(1, 7)], buckets=3)
    glothouse.build(jsonl("new.jsonl", {"a": "yy"}))
    assert dict(rows("from mine.pairs")) == {-n: 1 for n in range(1, 7)} | {-2: 4}
    write({"models/mine/narrow.sql": view + "-length(text) / 1 as k from raw.documents"})
    with pytest.raises(glothouse.GlothouseError, match=r"its key, k, is DOUBLE in mine\.narrow and BIGINT in"):
        glothouse.build()
