"""Opt-outs from ingest to release: in every recipe, as robots.txt files come and go, and on the card."""

import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import glothouse
import glothouse.cli
from glothouse.core.model import SHARD, TABLE, upstream
from glothouse.planning import graph
from glothouse.project import selection, settings
from glothouse.project.project import Project
from glothouse.udfs.robots import disallowed_paths
from tests.support import TEST_MODEL, column, exchange, members, paragraphs, record, rows, wet, write

TEXTS = [paragraphs("en")[start : start + 5] for start in (0, 5, 10)]
LICENCE = '<link rel="license" href="https://creativecommons.org/licenses/by-sa/4.0/">'
PROJECT = {
    # As the first release's manual has it, with verdicts that know nothing of consent.
    "models/plain/verdicts.sql": "select doc_id, true as kept, []::varchar[] as reasons from raw.documents",
    "models/plain/documents.sql": "select *, 'en' as language from raw.documents",
    "models/bare/documents.sql": "select doc_id, url, text from {{ ref('raw.documents') }}",
    "models/keyed/documents.sql": "{{ config(scope='bucket', key='url') }} select doc_id, url from raw.documents",
    "models/totals/documents.sql": "select count(*) as documents from raw.documents",
}
RECIPES = ["oscar", "dedup", "mine", "plain", "bare", "keyed"]


def page(url, text, *headers, head=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in text)
    return exchange(url, f"<html><head>{head}</head><body>{body}</body></html>", *headers)


def robots(host, text="User-agent: GPTBot\nDisallow: /", **options):
    return exchange(f"https://{host}/robots.txt", text, "Content-Type: text/plain", **options)


def hosts(recipe, warehouse="corpus", at=None):
    return column(f"select host_of(url)[1] from {recipe}.documents order by 1", warehouse, at)


def _read_by(models, name):
    return {one.name for one in upstream(models, [name], lambda _: True)}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Version 1 has the pages, of which a and b are copies and a says noai. Version 2 adds a robots.txt for d."""
    folder = tmp_path_factory.mktemp("consent")
    pages = [
        page("https://a.example/", TEXTS[0], "X-Robots-Tag: noai"),
        page("https://b.example/", TEXTS[0], "Set-Cookie: id=hush", "Server: outspoken", head=LICENCE),
        page("https://c.example/", TEXTS[1], head='<meta name="robots" content="noindex">'),
        record("\n".join(TEXTS[2]), "https://d.example/"),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        glothouse.cli.main(["init"])
        write(PROJECT | {"crawl.warc.gz": members(pages), "more.warc.gz": members([robots("d.example")])})
        options = {"extractor": "resiliparse", "lid_model": TEST_MODEL, "select": [*RECIPES, "totals"]}
        glothouse.build("crawl.warc.gz", **options, variables={"dedup.near": "none"})
        return folder / "corpus", glothouse.build("more.warc.gz")


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_drops_a_page_for_its_header_or_for_a_later_robots_txt(built, recipe):
    assert (hosts(recipe, built[0], at=1), hosts(recipe, built[0])) == (["b", "c", "d"], ["b", "c"])


@pytest.mark.parametrize("recipe", ["oscar", "dedup", "mine", "plain"])
def test_the_reason_is_given_once_and_a_copy_that_is_allowed_is_no_duplicate(built, recipe):
    assert column(f"select reasons from {recipe}.verdicts order by doc_id", built[0]) == [
        *(["opt_out"], [], [], ["opt_out"])
    ]
    assert column(f"select stage_no from meta.rules where recipe = '{recipe}' and name = 'opt_out'", built[0]) == [1]


def test_a_table_without_documents_of_its_own_is_left_alone(built):
    assert column("from totals.documents", built[0]) == [4]


def test_a_capture_is_no_document_and_has_no_text_measured_again(built):
    warehouse, result = built
    assert (result.manifest.documents, column("select url from raw.captures", warehouse)) == (
        4,
        ["https://d.example/robots.txt"],
    )
    assert "oscar.verdicts" in result.built
    assert not {"raw.records", "oscar.lines", "dedup.exact_hashes", "consent.page_statements"} & set(result.built)


@pytest.mark.parametrize(("recipe", "measures"), [("roots", "roots.signals"), ("fineweb", "fineweb.near_signatures")])
def test_what_a_recipe_measures_does_not_wait_for_robots_txt_nor_its_verdicts_without_any(recipe, measures):
    project = Project(None)
    values = settings.in_force(
        project, settings.updated(project, {}, {"*.lid_model": TEST_MODEL, "*.tokenizer": ""}, [])
    )
    with_some, without = (selection.select(project, ["oscar", recipe], values, flag) for flag in (True, False))
    assert "raw.captures" in _read_by(with_some, f"{recipe}.verdicts") - _read_by(with_some, measures)
    assert {one.phase for one in without.values() if (one.recipe, one.scope, one.kind) == ("oscar", SHARD, TABLE)} == {
        0
    }


def test_robots_txt_is_matched_once_for_all_shards_and_an_added_shard_leaves_the_others_verdicts(built):
    models = built[1].manifest.models
    before, after = (graph.fingerprinted(models, shards, None) for shards in (["a"], ["a", "b"]))
    changed = {name for name in models if before[name].fingerprint != after[name].fingerprint}
    assert "consent.site_refusals" in changed and not {"consent.site_statements", "oscar.verdicts"} & changed
    assert set(models["consent.site_statements"].refs) == {"consent.site_refusals", "raw.records"}


def test_leave_for_index_html_is_none_for_the_home_page():
    rules, paths = pa.array(["Disallow: /\nAllow: /index.html"]), pa.array([["/", "/index.html"]])
    assert disallowed_paths(rules, paths).to_pylist() == [[True, False]]


def test_the_reports_give_each_signal_s_cost(built, run):
    by_language = run("report", "opt_outs", "-w", built[0], "--format", "csv").out.split()
    assert by_language[1:] == ["any,en,2,2,0.5", "noai,en,1,1,0.25", "noindex,en,1,1,0.25", "robots,en,1,1,0.25"]
    assert "robots,d.example,1,1" in run("report", "opt_out_sites", "-w", built[0], "--format", "csv").out


def test_a_release_can_be_chosen_by_licence_and_has_no_headers(built):
    where = "doc_id in (select doc_id from raw.documents where licence = 'by-sa')"
    assert glothouse.export("oscar", "open", warehouse=built[0], where=where).documents == {"en": 1}
    glothouse.export("plain", "all", warehouse=built[0], format="jsonl")
    [written] = (path.read_bytes() for path in Path("all").rglob("*.jsonl"))
    assert b"b.example" in written and b"outspoken" not in written
    [headers] = column("select http_headers from raw.records where url like '%b.example/'", built[0])
    assert headers == "content-type: text/html\nserver: outspoken\n"


def test_the_card_says_what_was_not_checked(built):
    for version in 1, 2:
        glothouse.export("oscar", str(version), warehouse=built[0], at=version)
    first, second = (Path(name, "README.md").read_text() for name in "12")
    assert "Not checked: HTTP headers, for 1 of the recipe's 3 documents" in first
    assert "Not checked: robots.txt, for 3 of the recipe's 3 documents, as none was given" in first
    assert "Not checked: robots.txt, for 2 of the recipe's 2 documents" in second
    assert "Not checked: HTTP" not in second


@pytest.mark.on_disk
def test_captures_follow_their_files_and_honour_narrows_the_list():
    write({f"robots/{host}.warc.gz": members([robots(f"{host}.example")]) for host in "ab"})
    write({"pages.wet": record("one", "https://a.example/") + record("two", "https://b.example/")})
    write({"glothouse.toml": "select = ['bare']"} | PROJECT)
    glothouse.build("robots")
    glothouse.build("pages.wet")
    glothouse.build(wet("later.wet.gz", "three"))
    assert hosts("bare") == []
    shutil.rmtree("robots")
    glothouse.remove("robots/b.warc.gz")
    assert (hosts("bare"), rows("select count(*) from raw.captures")) == (["b"], [(1,)])
    glothouse.build(variables={"consent.honour": []})
    assert (hosts("bare"), column("select signal from consent.signals")) == (["a", "a", "b"], ["robots"] * 2)
