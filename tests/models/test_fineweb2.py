"""The recipe fineweb2. benchmarks/languages.py compares it with datatrove itself."""

import csv
import gzip
import json
import shutil
from pathlib import Path

import duckdb
import fasttext
import pytest

import glothouse
from tests.given import given, rendered, values
from tests.support import DATA, ROOT, column, jsonl, needs_data, paragraphs, rows, write


def prose(language, start=0, count=3):
    return "\n".join(paragraphs(language)[start : start + count])


MENU = "\n".join(f"Página {word}" for word in prose("pt").split()[:60])
PAGES = {
    "pt": ("por_Latn", prose("pt")),
    "pt again": ("pt", prose("pt")),
    "the same in Galician": ("glg_Latn", prose("pt")),
    "menu": ("por_Latn", MENU),
    "code in pt": ("por_Latn", prose("pt", 3) + "\nO símbolo { abre um bloco."),
    "code in en": ("eng_Latn", prose("en", 3) + "\nThe sign { opens a block."),
    "en": ("en", f"Home\n{prose('en')}"),
    "zh": ("zho_Hans", prose("zh", count=4)),
    "ru": ("rus_Cyrl", prose("ru")),
    "ru as Latin": ("rus_Latn", prose("ru", 3)),
    "unlabelled": (None, prose("de")),
}
FATES = "select fields->>'id', reasons[1] from fineweb2.verdicts join raw.documents using (doc_id) where not kept"


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    texts, meta = {key: text for key, (_, text) in PAGES.items()}, [{"lang": label} for label, _ in PAGES.values()]
    result = glothouse.build(
        jsonl(folder / "pages.jsonl", texts, meta=meta), warehouse=folder / "corpus", select="fineweb2",
        variables={"fineweb2.label_field": "meta.lang"}, jobs=1,
    )  # fmt: skip
    assert "fineweb2.signals" in result.built
    return folder / "corpus"


def test_each_label_gets_its_own_rules_and_duplicates(labelled):
    assert dict(rows(FATES, labelled)) == {
        "pt again": "near_duplicate",
        "menu": "line_punct_ratio",
        "code in en": "curly_bracket",
        "ru as Latin": "no_parameters",
        "unlabelled": "no_label",
    }
    assert rows("select language, label, weight, text from fineweb2.documents order by doc_id", labelled) == [
        ("pt", "por_Latn", 2, prose("pt")),
        ("gl", "glg_Latn", 1, prose("pt")),
        ("pt", "por_Latn", 1, PAGES["code in pt"][1]),
        ("en", "eng_Latn", 1, prose("en")),
        ("zh", "cmn_Hani", 1, PAGES["zh"][1]),
        ("ru", "rus_Cyrl", 1, prose("ru")),
    ]
    assert "no parameters for rus_Latn" in column("select note from meta.notes", labelled)[0]
    assert column("select has_run from meta.rules where name = 'language_score'", labelled) == [False]


def test_a_release_has_a_folder_and_the_bounds_of_each_language(labelled, run):
    run("export", "fineweb2", "out", "-w", labelled)
    card = Path("out/README.md").read_text()
    assert sorted(path.name for path in Path("out").glob("*/")) == ["en", "gl", "pt", "ru", "zh"]
    assert ("| por_Latn | pt | 0.799 |" in card, "swh_Latn" in card) == (True, False)
    [words] = column("select words from report_languages('fineweb2') where language = 'zh'", labelled)
    assert 0.4 < words / len(PAGES["zh"][1]) < 0.7


def test_a_changed_bound_is_one_cell_and_reads_no_text(labelled):
    shutil.copytree(labelled, "corpus")
    write({"own.csv": "sep=;\r\nLabel;max_list_ratio;min_content_words\r\npor_Latn;;5000\r\ngl;0,125;\r\n"})
    built = glothouse.build(variables={"fineweb2.parameters": "own.csv"}, jobs=1).built
    measuring = "languages", "signals", "c4", "near_signatures", "formatted", "pii", "token_counts"
    assert {f"fineweb2.{name}" for name in measuring}.isdisjoint(built)
    assert column("select language from fineweb2.documents order by doc_id") == ["gl", "en", "zh", "ru"]
    query = "select max_list_ratio, min_content_words from fineweb2.parameters where language in ('gl', 'pt')"
    assert rows(f"{query} order by label") == [(0.125, 50), (0.186, 5000)]


def test_a_cell_wins_over_a_variable_and_that_over_the_published_bound(tmp_path):
    write({"own.csv": 'language,min_language_score,stopwords\nde,0.2,"der, die"\nqaa_Cyrl,0.5,\nfra_Latn,,\n'})
    tables = given("fineweb2.parameters", [""], parameters=tmp_path / "own.csv", min_language_score=0.1)
    found = tables.sql("""select label, min_language_score, stopwords[:7], min_stop_words, max_top_2_gram is null
        from fineweb2.parameters where language in ('de', 'en', 'qaa-Cyrl')""")
    assert found.fetchall() == [
        ("deu_Latn", 0.2, "der die", 2, False), ("eng_Latn", 0.1, "the be ", 2, False), ("qaa_Cyrl", 0.5, None, None, True),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("content", "variables", "message"),
    [
        ("label,max_list_raito\npor_Latn,1", {}, "no column max_list_raito. Did you mean max_list_ratio"),
        ("label;max_content_words\npt;20,000", {}, "max_content_words of pt must be a number such as .*, not 20,000"),
        ("label;max_content_words\npt;20.000", {}, "such as 0.25 or 20000, not 20.000"),
        ("label,max_list_ratio,Max_list_ratio\npt,1,", {}, "the column max_list_ratio twice"),
        ("Our bounds,\nlabel,max_list_ratio\npt,1", {}, "first line must name every column"),
        ("", {}, "own.csv is empty"),
        ("label,stopwords\npor_Latn,de,a", {}, "more cells than columns"),
        ("label,max_list_ratio\n,1", {}, "needs a label"),
        ("label", {"languages": ["por_Ltn"]}, "por_Ltn has no parameters.*nearest are por_Latn"),
    ],
)
def test_a_mistake_in_the_settings_is_named(content, variables, message):
    write({"own.csv": content})
    with pytest.raises(glothouse.GlothouseError, match=message):
        rendered("fineweb2", parameters="own.csv", **variables)


def test_a_model_of_glotlids_kind_keeps_scripts_and_varieties_apart(tmp_path):
    texts = {"srp_Cyrl": prose("ru"), "srp_Latn": prose("pl"), "ary_Arab": prose("ar"), "zxx_Latn": prose("de")}
    write({"train": "".join(f"__label__{label} {' '.join(text.split())}\n" for label, text in texts.items()) * 50})
    fasttext.train_supervised("train", dim=16, lr=1, epoch=20, thread=1, verbose=0).save_model("glot.bin")
    write({"own.csv": "label,min_language_score\nary_Arab,1.1"})
    settings = {"lid_model": tmp_path / "glot.bin", "parameters": tmp_path / "own.csv"}
    tables = given("fineweb2.language_rules", texts.values(), [None] * 4, False, languages=["sr", "ary"], **settings)
    query = "select label, language, reasons from fineweb2.languages join fineweb2.language_rules using (doc_id)"
    assert tables.sql(f"{query} order by doc_id").fetchall() == [
        ("srp_Cyrl", "sr", []),
        ("srp_Latn", "sr-Latn", ["language"]),
        ("ary_Arab", "ary", ["language_score"]),
        ("zxx_Latn", "zxx", ["language", "no_parameters"]),
    ]


@pytest.mark.parametrize("lists", [{"lists/por_Latn.txt": "zebra\nolá"}, {"lists": "label,word\npt,zebra\npt,olá"}])
def test_a_word_list_asks_for_one_word_unless_the_url_names_the_language(lists, tmp_path):
    write(lists | {"own.csv": "label,url_terms\npor_Latn,.pt lusofon"})
    pages = {
        "https://a.example/1": (f"{prose('pt')} «ola\u0301»", []),
        "https://a.example/portal.pt": (f"{prose('pt')} Zebra zebras", ["word_list"]),
        "https://a.example/por/": (prose("pt"), []),
        "https://a.example/Luso-fonia": (prose("pt"), []),
        "https://a.pt/": (prose("pt"), []),
        "https://a.example/2": (prose("fr"), []),
    }
    settings = {"word_lists": tmp_path / "lists", "parameters": tmp_path / "own.csv"}
    tables = given("fineweb2.filtered", [text for text, _ in pages.values()], list(pages), False, **settings)
    assert values(tables, "select reasons from fineweb2.filtered order by doc_id") == [one for _, one in pages.values()]


def test_weights_follow_how_often_the_filters_drop_each_size_of_cluster():
    # Each size of cluster, with its documents and how many of them are dropped.
    counts = {
        "pt": {1: (400, 280), 2: (100, 40), 3: (100, 20), 4: (100, 10), 5: (100, 30), 6: (60, 50), 90: (40, 40)},
        "gl": {1: (500, 100), 2: (3, 0)},
    }
    pages = [
        (language, size, number >= dropped)
        for language, sizes in counts.items()
        for size, (documents, dropped) in sizes.items()
        for number in range(documents)
    ]
    connection = duckdb.connect()
    connection.execute(
        """create schema fineweb2;
        create table pages as select row_number() over () as doc_id, page[1] as language, page[2]::int as cluster_size,
            page[3]::boolean as kept, null as duplicate_of from (select unnest(?::json::varchar[][]) as page)""",
        [json.dumps(pages)],
    )
    for name, columns in ("verdicts", "* exclude (language)"), ("languages", "doc_id, language"), ("near_entrants", "doc_id"):  # fmt: skip
        connection.execute(f"create view fineweb2.{name} as select {columns} from pages")
    found = connection.sql(f"select language, from_size, weight from ({rendered('fineweb2')['fineweb2.weights'].sql})")
    # Overall 470 of 900 are dropped, so the weights are 1, 3.6, 7.9, 10, 5.7 and 1 before the middle two are smoothed.
    assert found.fetchall() == [("pt", 1, 1), ("pt", 2, 4), ("pt", 3, 6), ("pt", 4, 6), ("pt", 5, 6), ("pt", 6, 1)]


def test_english_has_finewebs_bounds_and_rules_name_the_table():
    fineweb = given("fineweb.parameters", [""]).sql("from fineweb.parameters")
    english = given("fineweb2.parameters", [""]).sql("from fineweb2.parameters where label = 'eng_Latn'")
    assert english.select(*fineweb.columns).fetchall() == fineweb.fetchall()
    rules = {rule.name: rule for rule in rendered("fineweb2")["fineweb2.verdicts"].rules}
    assert rules["gopher_short_doc"].min_variable == "fineweb2.parameters.min_content_words"
    assert rules["language_score"].min_variable == "fineweb2.parameters.min_language_score"


@needs_data
def test_the_shipped_parameters_are_the_published_ones():
    with (ROOT / "models/fineweb2/published.csv").open(encoding="utf-8") as file:
        shipped = {row["label"]: row for row in csv.DictReader(file)}
    with gzip.open(DATA / "fineweb2/configs.jsonl.gz") as file:
        published = list(map(json.loads, file))
    assert shipped.keys() == {"eng_Latn", *(one["label"] for one in published)}
    for one in published:
        expected = {
            "min_language_score": one["language_score"],
            "max_dup_line_frac": one["dup_line_frac"] or "",
            "min_line_punct_ratio": one["line_punct_thr"],
            "max_list_ratio": one["new_line_ratio"],
            "min_mean_word_length": one["min_avg_word_length"],
            "max_mean_word_length": one["max_avg_word_length"],
            "min_alphabetic_ratio": one["max_non_alpha_words_ratio"],
            "stopwords": " ".join(word for word in one["stopwords"] if " " not in word),
            **{f"max_top_{size}_gram": bound for size, bound in one["top_n_grams"]},
            **{f"max_duplicated_{size}_n_grams": bound for size, bound in one["dup_n_grams"]},
        }
        assert shipped[one["label"]].items() >= {(name, str(value)) for name, value in expected.items()}


def test_an_empty_cache_is_named(labelled, run, monkeypatch):
    monkeypatch.setenv("GLOTHOUSE_CACHE", "elsewhere")
    assert run("sql", "from fineweb2.stop_lists", "-w", labelled).refused(1, "not in the cache", "Build the recipe")
