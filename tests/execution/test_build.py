"""`glothouse build`, from files to published tables."""

import gzip
import os
import pty
import random
import subprocess
import sys
import termios
from pathlib import Path

import pytest

import glothouse
from glothouse.udfs.model_files import PUBLISHED, Published
from tests.support import (
    DATA,
    ENGLISH,
    FRENCH,
    TEST_MODEL,
    column,
    jsonl,
    members,
    needs_data,
    paragraphs,
    record,
    response,
    rows,
    serving,
    wet,
    write,
)

RAW = "--select", "raw"


def test_the_sample_shows_every_verdict_and_annotation(sample):
    cases = rows(
        """select regexp_extract(raw.url, '//(cases.example/)?(.*)', 2), reasons, language, annotations
        from raw.documents as raw join oscar.verdicts using (doc_id) left join oscar.documents using (doc_id)""",
        sample,
    )
    found = {name: reasons or [language, *annotations] for name, reasons, language, annotations in cases}
    expected = {
        "no-long-line": ["no_long_line"],
        "mostly-short-lines": ["mostly_short_lines"],
        "unidentified": ["unidentified"],
        "low-confidence": ["low_confidence"],
        "multilingual": ["multi"],
        "tiny": ["en", "tiny"],
        "short-sentences": ["en", "short_sentences"],
        "header": ["en", "header"],
        "footer": ["de", "footer"],
        "noisy": ["ru", "noisy"],
        "www.adults-only.example/terms": ["en", "adult"],
        "forum.example/after-dark/rules": ["fr", "adult"],
    }
    assert {name: found[name] for name in expected} == expected
    assert len(column("select language from oscar.language_sizes", sample)) >= 15


def test_raw_tables_give_the_text_back_exactly(run):
    texts = ["a\nb", "a\r\n\r\nb\r\r\n", "", "\n", "\r", "é\0\u2028\rx\n", "\nlast\r"]
    wet("in.wet.gz", *texts, b"bad \xff\xc3")
    assert run("build", "in.wet.gz", *RAW, "--collection", "it's mine").status == 0
    texts.append("bad \ufffd\ufffd")
    assert column("select text from raw.documents order by position") == texts
    assert texts == column("""
        select coalesce(string_agg(lines.text || line_end, '' order by line_no), '')
        from raw.documents left join raw.lines as lines using (doc_id) group by position order by position""")
    assert rows("select distinct collection, date::text, headers['warc-type'] from raw.documents") == [
        ("it's mine", "2024-05-18 01:58:10", "conversion")
    ]
    assert column("select count(distinct doc_id) from raw.documents") == [len(texts)]


def test_files_folders_and_globs_add_up_and_twins_are_held_once(run):
    for name in "a/1.wet.gz", "a/deep/2.wet.gz", "b/3.wet.gz", "b/4.other", "odd [x]/5*.wet.gz":
        wet(name, name)
    write({"a/.hidden": "no", "plain.wet": record("plain"), "twin.wet": record("plain")})
    assert run("build", "a", *RAW, "b/*.gz", "a/1.wet.gz", "-w", "a/it's [a]=b").status == 0
    second = run("build", "odd [x]/5*.wet.gz", "plain.wet", "twin.wet", "a", "-w", "a/it's [a]=b")
    assert "twin.wet is the same as" in second.err
    assert rows("select batch, text from raw.documents order by all", "a/it's [a]=b") == [
        (1, "a/1.wet.gz"), (1, "a/deep/2.wet.gz"), (1, "b/3.wet.gz"), (2, "odd [x]/5*.wet.gz"), (2, "plain"),
    ]  # fmt: skip


@pytest.mark.usefixtures("each_executor")
def test_tables_do_not_depend_on_jobs_or_on_slices():
    filler = "x\n" * 1_500_000  # dear in lines, so that a small file makes several slices
    wet("big.wet.gz", *(text for n in range(7) for text in (f"{FRENCH} {n}", filler)))
    results = [glothouse.build("big.wet.gz", warehouse=f"w{jobs}", jobs=jobs, lid_model=TEST_MODEL) for jobs in (1, 2)]
    assert len(results[0].manifest.shards) > 2
    for query in "from oscar.documents order by doc_id", "from oscar.verdicts order by doc_id":
        assert rows(query, "w1") == rows(query, "w2")
    assert column("select documents from oscar.language_sizes", "w2") == [7]


def test_a_threshold_identifies_nothing_again_and_stays_until_reset(corpus, run):
    before = rows("from oscar.language_sizes")
    for name, value in ("min_document_confidence", 0.2), ("min_line_confidence", 0.5):
        built = glothouse.build(variables={f"oscar.{name}": value}).built
        assert "oscar.verdicts" in built
        assert not {"raw.records", "oscar.lines", "oscar.shapes"} & set(built)
    assert "id" in column("select language from oscar.language_sizes")
    again = run("build")
    assert "In force: oscar.min_line_confidence = 0.5" in again.err
    assert "up to date" in again.err
    run("build", "--reset", "oscar.min_line_confidence", "--reset", "oscar.min_document_confidence")
    assert rows("from oscar.language_sizes") == before


def test_a_rule_without_its_list_is_shown_as_not_run(run):
    wet("in.wet.gz", ENGLISH)
    assert "Not run: oscar's rule adult" in run("build", "in.wet.gz", "--lid-model", TEST_MODEL).err
    assert "Not run: oscar's rule adult" in run("report", "languages").out
    run("export", "oscar", "out")
    assert "Not run: oscar's rule adult" in Path("out/README.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "phrase"),
    [
        (["nowhere.wet.gz"], 2, "no file or folder nowhere.wet.gz"),
        (["*.none"], 2, "No file matches *.none"),
        (["empty"], 2, "holds no files"),
        (["--lid-model", "in.wet.gz"], 1, "in.wet.gz is not a fastText model"),
        (["--lid-model", "nothing.bin"], 1, "no model file"),
        (["--var", "oscar.min_line_confidance=1"], 2, "Did you mean oscar.min_line_confidence?"),
        (["--var", "oscar.tiny_lines=1; drop table x"], 2, "takes a whole number"),
        (["--var", "oscar.min_line_confidence=0,8"], 2, "takes a number"),
        (["--var", "oscar.length_filter=papers"], 2, "takes code or paper"),
        (["--var", "oscar"], 2, "recipe.key=value"),
        (["--select", "oskar"], 2, "Did you mean oscar?"),
        (["--blocklist", "empty"], 1, "no category adult"),
        (["--jobs", "0"], 2, "--jobs"),
        (["--memory", "lots"], 2, "--memory"),
        (["--memory", "100MB"], 2, "Give at least 500.0 MB"),
        (["--nope"], 2, "--nope"),
        pytest.param(["-w", "."], 2, "holds other files", marks=pytest.mark.on_disk),
    ],
)
def test_a_bad_call_is_one_line_and_leaves_nothing(run, arguments, status, phrase):
    wet("in.wet.gz", ENGLISH)
    Path("empty").mkdir()
    assert run("build", "--lid-model", TEST_MODEL, "in.wet.gz", *arguments).refused(status, phrase)
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "in.wet.gz"]


@pytest.mark.parametrize(
    ("sql", "phrase"),
    [
        ("selct 1", "syntax error"),
        ("select lenguage from {{ ref('oscar.documents') }}", "lenguage"),
        ("from {{ ref('oscar.docs') }}", "no model oscar.docs"),
        ("\nselect {{ var('oscar.nope') }}", "line 2: There is no variable oscar.nope"),
        ("\n\nselect {{ var('x' }}", "line 3"),
        ("{{ config(scope='shards') }} select 1", "not 'shards'"),
        ("select 1; select 2", "2 statements"),
        ("select url::integer from {{ ref('oscar.documents') }}", "Conversion Error"),
    ],
)
def test_a_typo_in_a_model_names_its_file_and_publishes_nothing(corpus, run, sql, phrase):
    write({"glothouse.toml": "", "models/oscar/mine.sql": sql})
    assert run("build").refused(1, "mine.sql", phrase)
    assert column("select version from meta.version") == [1]


@pytest.mark.usefixtures("each_executor")
def test_a_cut_short_archive_keeps_its_whole_records(run):
    write({"cut.wet.gz": members([record("one"), record("two"), record(ENGLISH * 9)])[:-40]})
    outcome = run("build", "cut.wet.gz", *RAW)
    assert outcome.status == 3
    assert "cut.wet.gz ends inside a record at byte" in outcome.err
    assert "(2 documents read). Download it again, or pass --allow-damaged." in outcome.err
    assert column("select text from raw.documents") == ["one", "two"]
    assert column("select kind from raw.problems") == ["cut_short"]
    assert run("build").status == 0  # this call read no damage
    assert run("build", "cut.wet.gz", *RAW, "-w", "other", "--allow-damaged").status == 0


@pytest.mark.usefixtures("each_executor")
def test_a_crawl_with_no_documents_gives_empty_tables(run):
    write({"info.wet.gz": gzip.compress(record("software: x", kind="warcinfo"))})
    assert run("build", "info.wet.gz", "--lid-model", TEST_MODEL).status == 0
    assert run("report", "languages", "--format", "csv").out == "language,documents,bytes,words\n"
    assert "Wrote 0 documents" in run("export", "oscar", "out").err


@pytest.mark.on_disk
def test_a_terminal_shows_speed_and_time_left():
    wet("in.wet.gz", ENGLISH)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    subprocess.run([sys.executable, "-m", "glothouse", "build", "in.wet.gz", *RAW], stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    assert "Reading: 100%" in shown
    assert "<00:00" in shown
    assert "B/s" in shown


@needs_data
def test_real_common_crawl_files(run):
    variables = "--blocklist", DATA / "ut1", "--var", "oscar.blocklist_categories=blog,press"
    assert run("build", DATA / "wet/cc-*", "--lid-model", TEST_MODEL, *variables).status == 0
    assert column("select count(*) from oscar.verdicts") == [366]
    assert column("select count(*) from oscar.blocklisted where is_adult")[0] > 0
    assert rows("from oscar.language_sizes order by 1") == rows("from language_sizes('oscar.documents') order by 1")


def test_a_build_says_what_each_recipe_kept_and_why(corpus, run):
    reasons = rows("select reasons[1], count(*) from oscar.verdicts where not kept group by 1 order by 2 desc, 1")
    read, listed = 100 + sum(count for _, count in reasons), ", ".join(f"{n} for {why}" for why, n in reasons[:3])
    assert f"oscar read {read} documents and kept 100. It dropped {listed}" in run("build").err
    said = run(
        "build", "--select", "dedup", "--var", "dedup.source=oscar.documents", "--var", "oscar.short_line_chars=9999"
    )
    why = "The rule no_long_line asks: "
    assert f"oscar read {read} documents and kept none. It dropped {read} for no_long_line. {why}" in said.err
    assert f"dedup read {read} documents and kept none. oscar had dropped {read}. {why}" in said.err


def test_pages_that_took_too_long_are_counted_and_tried_again(run):
    write({"a.warc": response(f"<html><body><article>{f'<p>{ENGLISH}</p>' * 200}</article></body></html>")})
    assert "1 page took too long" in run("build", "a.warc", *RAW, "--extract-timeout", 0.001).err
    assert glothouse.build().read == []
    again = glothouse.build("a.warc", extract_timeout=0.001)
    assert ([one.timeouts for one in again.read], again.is_new) == ([1], False)
    assert "too long" not in run("build", "a.warc").err
    assert column("select failure from raw.documents") == [None]


def test_a_dry_run_downloads_no_model(run, monkeypatch):
    log = []
    with serving(lambda request: log.append(request.path) or (404, {}, b"")) as address:
        monkeypatch.setitem(PUBLISHED, "lid.176.bin", Published(f"{address}/lid", "0" * 64))
        assert "oscar.lines" in run("build", wet("a.wet", ENGLISH), "--dry-run").out
    assert log == []


def test_texts_that_are_held_in_memory_give_the_tables_that_stored_ones_give():
    """A shard of over 2 MB has them held for the later models of the same build."""
    lines = [*paragraphs("en"), "See our privacy policy for more.", "Write to a.b@example.org or call us today."]
    chance = random.Random(0)
    path = jsonl("en.jsonl", {f"page{n}": "\n".join(chance.sample(lines, 9)) for n in range(1500)})
    options = {"lid_model": TEST_MODEL, "variables": {"fineweb.tokenizer": ""}}
    assert Path(path).stat().st_size > 2 << 20
    glothouse.build(path, warehouse="held", select="fineweb.pii", **options)
    glothouse.build(path, select="fineweb.c4", **options)
    glothouse.build(select="fineweb.pii")
    for table in "c4", "signals", "pii":
        assert rows(query := f"from fineweb.{table} order by doc_id", "held") == rows(query) != []
