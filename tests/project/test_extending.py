"""Recipes that extend others, and variables that must be applied or refused."""

from pathlib import Path

import fasttext
import pytest

import glothouse
from glothouse.project import selection, settings
from glothouse.project.project import Project
from tests.given import given, line, rendered, values
from tests.support import TEST_MODEL, write
from tests.tokenizing import byte_tokenizer

SHIPPED = sorted(Project(None).recipes.keys() - {"raw"})


@pytest.mark.parametrize("base", SHIPPED)
def test_an_extension_reads_nothing_of_its_base(base):
    write(
        {"glothouse.toml": "", "models/a/recipe.toml": 'extends = "z"', "models/z/recipe.toml": f'extends = "{base}"'}
    )
    required = {"sources": {"web": "raw.documents"}, "tokenizer": "tokenizer.json"} if base == "mix" else {}
    byte_tokenizer(Path("tokenizer.json"))
    models, original = rendered("a", **required), rendered(base, **required)
    assert {name.replace("a.", f"{base}.", name.startswith("a.")) for name in models} == set(original)
    variables = {name for model in models.values() for name in model.variables}
    assert not [name for name in variables if name.startswith((f"{base}.", "z."))]


def test_the_overriding_model_is_the_one_that_is_read():
    adult = "{{ config(scope='shard') }} select doc_id, true as is_adult from {{ ref('raw.documents') }}"
    write(
        {
            "glothouse.toml": "",
            "models/strict/recipe.toml": 'extends = "oscar"',
            "models/strict/blocklisted.sql": adult,
            "models/strict/extra.sql": "select 1",
        }
    )
    texts = [line(200, probability=0.99), line(200, probability=0.9)]
    tables = given("strict", texts, min_document_confidence=0.95)
    assert values(tables, "select reasons from strict.verdicts order by doc_id") == [[], ["low_confidence"]]
    assert values(tables, "select 'adult' in annotations from strict.documents") == [True]
    assert {name: one.replaces_ours for name, one in rendered("strict").items() if one.is_own} == {
        "strict.blocklisted": True,
        "strict.extra": False,
    }


def test_a_recipe_that_names_itself_can_be_extended_and_given_another_method():
    write(
        {
            "glothouse.toml": "",
            "models/base/recipe.toml": 'methods.near = "minhash"\nvars = { near_source = "base.texts", n = 1 }',
            "models/base/texts.sql": "{{ config(scope='shard') }} from {{ ref('raw.documents') }}",
            "models/base/out.sql": "select {{ var('base.n') }} from {{ ref('base.near_duplicates') }}",
            "models/also/recipe.toml": 'extends = "base"\nmethods.near = "simhash"\nvars.n = 2',
        }
    )
    models = rendered("also")
    assert {model.recipe for model in models.values()} == {"raw", "consent", "also"}
    assert models["also.out"].variables == {"also.n": 2}
    assert "also.near_signatures" not in models


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"models/a/recipe.toml": 'extends = "b"', "models/b/recipe.toml": 'extends = "a"'}, "a → b → a"),
        ({"models/a/recipe.toml": 'extend = "oscar"'}, "Did you mean extends"),
        ({"models/a/recipe.toml": 'extends = "oscar"\nvars.length_filter = "papr"'}, "takes code or paper"),
        ({"glothouse.toml": "[var.oscar]"}, "Did you mean vars"),
        ({"glothouse.toml": "vars.code.dropped_flags = ['tests']"}, "takes config or test"),
        ({"glothouse.toml": "vars.catalogue.steps.dedup_document = { key = 'url', keep = 'true' }"}, "just one of"),
        ({"glothouse.toml": "vars.catalogue.steps.dedup_document.lines.min_cuont = 2"}, "Did you mean min_count"),
        ({"glothouse.toml": "vars.catalogue.steps.dedup_document.lines.rule = 'menus'"}, "rule takes first or"),
        ({"models/catalogue/steps/mine.sql": "select true"}, "as NAME"),
    ],
)
def test_a_setting_that_cannot_be_applied_is_refused(files, message):
    write({"glothouse.toml": ""} | files)
    with pytest.raises(glothouse.GlothouseError, match=message):
        rendered("catalogue")


def test_a_step_can_be_a_file_and_only_steps_in_use_are_listed():
    write(
        {
            "glothouse.toml": "",
            "models/catalogue/steps/calm.sql": "-- It is calm.\nselect not contains(text, ',!') as keep",
        }
    )
    variables = {"chains": {"other": ["calm"]}, "languages": {"nowhere": "fr"}}
    tables = given("catalogue", ["a,!", "b"], **variables)
    assert values(tables, "select reasons from catalogue.verdicts order by doc_id") == [["calm"], []]
    assert "No input is in the collection nowhere" in values(tables, "from catalogue.notes")[0]
    verdicts = rendered("catalogue", **variables)["catalogue.verdicts"]
    assert (verdicts.rules[-1].description, list(verdicts.variables["catalogue.steps"])) == ("It is calm.", ["calm"])


def test_variables_that_nothing_reads_are_named():
    write(
        {"glothouse.toml": "vars.oscar.tiny_lines = 3", "models/mine/recipe.toml": 'extends = "dedup"\nvars.neer = 1'}
    )
    project = Project(Path.cwd())
    changes = {"*.blocklist": "ut1", "mine.near": "simhash", "mine.near_threshold": 0.9, "mine.simhash_window": 4}
    remembered = settings.updated(project, {}, changes, [])
    models = selection.select(project, ["mine"], settings.in_force(project, remembered))
    assert settings.not_applied(project, remembered, models) == [
        "*.blocklist", "mine.near_threshold", "mine.neer",
    ]  # fmt: skip
    remembered = settings.updated(project, {}, {"catalogue.steps": {"dedup_documnet": {"key": "url"}}}, [])
    models = selection.select(project, ["catalogue"], settings.in_force(project, remembered))
    assert settings.not_applied(project, remembered, models) == ["catalogue.steps.dedup_documnet"]


@pytest.mark.parametrize(
    ("recipe", "variables", "message"),
    [
        ("fineweb", {"language": "ru"}, r"fineweb\.stop_words are those of en.*fineweb\.config"),
        ("ptpt", {"language": "es"}, r"ptpt\.stop_words are those of pt"),
        ("fineweb", {"language": "english", "stop_words": ["a"]}, "knows no language english.*nearest are"),
        ("fineweb", {"language": "pt-BR", "stop_words": ["a"]}, "knows no language pt-BR.*nearest are pt"),
    ],
)
def test_a_language_that_would_keep_nothing_is_refused(recipe, variables, message):
    with pytest.raises(glothouse.GlothouseError, match=message):
        rendered(recipe, **variables)


def test_a_language_may_be_written_in_any_style():
    for language, variables in ("eng", {}), ("eng_Latn", {}), ("rus", {"stop_words": ["и", "в"]}):
        likely = rendered("fineweb", language=language, **variables)["fineweb.likely"]
        assert likely.variables["fineweb.language"] == language[:2]
    assert rendered("fineweb", language="ru", min_stop_words=0)


def test_one_labels_probability_needs_labels_that_exclude_each_other():
    write({"train": "__label__good a\n__label__bad b\n"})
    variables = {"quality_label": "good", "min_medium_score": 0.2, "min_high_score": 0.8}
    for loss in "softmax", "ova":
        fasttext.train_supervised("train", dim=2, loss=loss, thread=1, verbose=0).save_model(f"{loss}.bin")
    assert rendered("fineweb", quality_model="softmax.bin", **variables)
    with pytest.raises(glothouse.GlothouseError, match="quality_model scores each by itself"):
        rendered("fineweb", quality_model="ova.bin", **variables)
    with pytest.raises(glothouse.GlothouseError, match="quality_model has 176"):
        rendered("fineweb", quality_model=TEST_MODEL, **variables | {"quality_label": "en"})


def test_a_build_says_what_it_did_not_apply(run):
    write({"a.jsonl": '{"text": "a"}'})
    settings = "dedup.near_clusters=components", "dedup.near_bands=8", "dedup.near_rows=16", "dedup.near_threshold=0.9"
    said = run("build", "a.jsonl", "--select", "dedup", "--jobs", 1, *(f"--var={one}" for one in settings)).err
    assert "Not applied: dedup.near_threshold, as nothing" in said
    assert "In force: dedup.near_threshold" not in said


def test_cutoffs_may_name_a_language_in_any_style():
    write({"own.csv": "language,min_word_count\neng_Latn,7"})
    tables = given("roots.cutoffs", ["a"], cutoffs=Path("own.csv").absolute())
    assert values(tables, "select min_word_count from roots.cutoffs where language = 'en'") == [7]
