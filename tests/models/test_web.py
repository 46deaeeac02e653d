"""The fineweb and ptpt recipes. benchmarks/fineweb.py compares them with datatrove itself."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import fasttext
import ftfy
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import glothouse
from glothouse.udfs.web.repair import repair_text
from glothouse.udfs.web.signals import quality_signals
from glothouse.udfs.web.splitting import split_words
from tests.given import given
from tests.support import DATA, TEST_MODEL, column, jsonl, needs_data, paragraphs, rows, write
from tests.tokenizing import word_tokenizer


def tokens(text, language):
    return split_words(pa.array([text]), pa.array([language]))[0].as_py()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("pt", "Disse-lhe Dr. J. d'água 3,50 2010-2015 https://a.pt/b-c a@b.pt ...", None),
        ("pt", "sim/não 10km 10% R$5 EUA. («a»), b", "sim / não 10 km 10 % R$ 5 EUA . ( « a » ) , b"),
        (
            "en",
            "well-known can't it’s 1-2 a--b e.g., end.Next",
            "well - known ca n't it ’s 1 - 2 a -- b e.g. , end . Next",
        ),
        ("fr", "l'eau est-elle", "l' eau est-elle"),
        ("zh", "今天天气好，OK吗", "今天 天气 好 ， OK 吗"),
    ],
)
def test_words(language, text, expected):
    assert tokens(text, language) == (expected or text).split()


@pytest.mark.parametrize("language", ["en", "pt", "jam"])
def test_words_before_a_space_are_cut_as_those_before_a_tab(language):
    """Only the former take the shortcut for plain words."""
    chance, parts = random.Random(0), [*"  ,.,.aU", "Dr", "etc", "Jan", "word", "abcdefghijklmn"]
    texts = ["".join(chance.choices(parts, k=30)) for _ in range(500)]
    languages, settings = pa.repeat(language, 500), [pa.repeat(one, 500) for one in ("", 30, 0)]
    spaced, tabbed = pa.array(texts), pa.array(text.replace(" ", "\t") for text in texts)
    assert split_words(spaced, languages) == split_words(tabbed, languages)
    assert quality_signals(spaced, languages, *settings) == quality_signals(tabbed, languages, *settings)


def plain_signals(text):
    words, found = tokens(text, "en"), {}
    for name, pieces in ("para", re.split(r"\n{2,}", text.strip())), ("line", re.split(r"\n+", text)):
        repeats = [piece for n, piece in enumerate(pieces) if piece in pieces[:n]]
        found |= {
            f"dup_{name}_frac": len(repeats) / len(pieces),
            f"dup_{name}_char_frac": len("".join(repeats)) / len(text),
        }
    filled, lines = [line for line in text.split("\n") if line.strip()], text.splitlines()
    found["line_punct_ratio"] = sum(line.endswith((".", "!")) for line in filled) / len(filled)
    found["short_line_ratio"] = sum(len(line) <= 30 for line in filled) / len(filled)
    found["char_dup_ratio"] = sum(len(line) for n, line in enumerate(filled) if line in filled[:n]) / len(
        text.replace("\n", "")
    )
    found["list_ratio"] = text.count("\n") / len(words)
    found["ellipsis_ratio"] = (text.count("...") + text.count("…")) / len(words)
    found["bullet_ratio"] = sum(line.lstrip().startswith(("•", "-")) for line in lines) / len(lines)
    found["end_ellipsis_ratio"] = sum(line.rstrip().endswith(("...", "…")) for line in lines) / len(lines)
    found["alphabetic_ratio"] = sum(any(map(str.isalpha, word)) for word in words) / len(words)
    found["stop_words"] = len({"a", "é"} & set(words))
    for size in range(2, 5):
        top = Counter(" ".join(words[n : n + size]) for n in range(len(words) - size + 1)).most_common(1)
        found[f"top_{size}_gram"] = sum(len(gram) * count for gram, count in top if count > 1) / len(text)
    for size in range(5, 11):
        seen, total, at = set(), 0, 0
        while at + size <= len(words):
            gram = "".join(words[at : at + size])
            total, at = (total + len(gram), at + size) if gram in seen else (total, at + 1)
            seen.add(gram)
        found[f"duplicated_{size}_n_grams"] = total / len(text)
    return found


def test_signals_equal_plain_python():
    chance = random.Random(7)
    parts = ["a ", "a ", "a ", "aa ", "é ", "b.", "\n", "\n", "\n\n", "\r\n", "\x85", "- ", "•", "...", "…", " ", "1!"]
    texts = [
        "".join(chance.choices(parts[: chance.randint(2, len(parts))], k=chance.randrange(80)))
        + chance.choice(["x", "x\n"])
        for _ in range(1000)
    ]
    measured = quality_signals(pa.array(texts), *(pa.array([one] * len(texts)) for one in ("en", "a\né", 30, 10)))
    for text, signals in zip(texts, measured.to_pylist(), strict=True):
        assert signals.items() >= plain_signals(text).items(), text


def test_repair_equals_ftfy_on_whole_texts():
    clean = [line for language in ("pt", "ru", "ja", "fr") for line in paragraphs(language)[:8]]
    broken = [
        line.encode().decode(codec, "replace")
        for line in clean
        for codec in ("latin-1", "cp1252", "cp1251", "mac_roman")
    ]
    texts = [*clean, *broken, "a &amp; b\n<i>\nc &amp; d", "x\x1b[31m\0\r\n“ﬁ”", "voilÃ  e Ã s vezes"]
    off = dict.fromkeys(["fix_latin_ligatures", "fix_character_width", "uncurl_quotes", "fix_line_breaks"], False)
    assert repair_text(pa.array(texts)).to_pylist() == [
        ftfy.fix_text(text, normalization=None, **off) for text in texts
    ]


def reasons(recipe, texts, urls=None, **variables):
    tables = given(f"{recipe}.filtered", texts, urls, is_scripted=False, **variables)
    return [one for (one,) in tables.sql(f"select reasons from {recipe}.filtered order by doc_id").fetchall()]


def test_url_rules(tmp_path):
    write(
        {
            "ut1/adult/domains": "bad.pt\nx.host.pt",
            "ut1/adult/urls": "ok.pt/no",
            "hard": "# note\nBad-Word",
            "soft": "one\ntwo",
            "sub": "spam",
        }
    )
    expected = {
        "https://www.braga.pt/brinquedos/pt-brand": [],
        "https://example.com/pt-BR/": ["brazilian_url"],
        "http://A.COM.BR:80": ["brazilian_url"],
        "https://www.bad.pt/br": ["brazilian_url", "domain"],
        "https://x.host.pt/": ["subdomain"],
        "https://ok.pt/no?x": ["url"],
        "https://a.pt/badword/one/one": ["hard_blacklisted"],
        "https://a.pt/one-two/S.pam/note": ["soft_blacklisted", "blacklisted_subword"],
        None: [],
    }
    files = {"blocklist": "ut1", "banned_words": "hard", "soft_banned_words": "soft", "banned_subwords": "sub"}
    found = reasons(
        "ptpt",
        [paragraphs("pt")[0]] * len(expected),
        list(expected),
        **{key: tmp_path / name for key, name in files.items()},
    )
    assert found == list(expected.values())


def test_finewebs_rules_in_their_order():
    good = "\n".join(paragraphs("en")[:3])
    assert reasons("fineweb", [good, paragraphs("fr")[0], good + "\nLorem Ipsum is here. if (x) { y }", "The weather and the harbour have changed completely with morning."]) == [
        [], ["language"], ["lorem_ipsum", "curly_bracket"], ["gopher_short_doc", "too_few_sentences"],
    ]  # fmt: skip
    noisy = f"  Menu\n{good}[12]\nEnable JavaScript {{now}} please\nSee our Privacy Policy here\n{'x' * 1001} y z"
    assert given("fineweb.c4", [noisy], is_scripted=False).sql("select text from fineweb.c4").fetchall() == [(good,)]
    chinese = given("fineweb.c4", [f"首页\n{paragraphs('zh')[0]}"], is_scripted=False, language="zh")
    assert chinese.sql("select text from fineweb.c4").fetchall() == [(paragraphs("zh")[0],)]


@needs_data
@pytest.mark.parametrize(
    ("name", "language"),
    [("cmn_Hani", "zh"), ("jpn_Jpan", "ja"), ("rus_Cyrl", "ru"), ("fra_Latn", "fr"), ("hin_Deva", "hi")],
)
def test_fineweb_2_configurations_keep_good_text_and_drop_bad(name, language):
    good = paragraphs(language)
    found = reasons(
        "fineweb",
        ["\n".join(good[:4]), "\n".join(good[4:8]), " ".join([good[0]] * 6)],
        config=DATA / f"fineweb2/{name}.yml",
    )
    assert found[:2] == [[], []]
    assert "duplicated_10_n_grams" in found[2]


def test_copies_of_the_first_releases_models_still_work():
    write(
        {
            "glothouse.toml": "",
            "models/fineweb/signals.sql": """{{ config(scope='shard') }}
                with measured as (select doc_id, {{ web.signals_of('text') }} as signals, text from {{ ref('likely') }})
                select doc_id, signals.* replace (greatest(signals.stop_words, {{ web.stop_words_in('text') }}) as stop_words)
                from measured""",
            "models/fineweb/checks.sql": """{{ config(scope='shard', materialized='view') }}
                select doc_id, 'en' as language, {{ web.checks() }} || [check_between('one_line', lines, 2, null)] as checks
                from {{ ref('signals') }}""",
        }
    )
    texts = ["\n".join(paragraphs("en")[:3]), "The weather and the harbour have changed."]
    assert reasons("fineweb", texts, filters=["gopher_quality"]) == [[], ["gopher_short_doc", "one_line"]]
    with pytest.raises(glothouse.GlothouseError, match="this copy measures one language"):
        reasons("fineweb2", texts)


def test_ptpt_from_end_to_end(run):
    word_tokenizer("tokenizer.json")
    first, second, third, poor = ("\n".join(paragraphs("pt")[n : n + 3]) for n in (0, 3, 6, 9))
    write(
        {
            "train": "".join(
                f"__label__{label} {text.replace(chr(10), ' ')}\n"
                for label, text in [("high", first), ("medium", second), ("medium", third), ("low", poor)] * 50
            )
        }
    )
    fasttext.train_supervised("train", dim=16, lr=1, epoch=30, thread=1, verbose=0).save_model("quality.bin")
    menu, notice = "".join(f"Item {n}\n" for n in range(60)), "Subscreva a nossa carta semanal e receba as novidades.\n"
    old = {
        "a": first,
        "a2": first + " Fim.",
        "menu": menu + second,
        "notices": notice * 6 + third + " NÃ£o: ana@b.pt.",
        "poor": poor,
    }
    variables = {"ptpt.tokenizer": "tokenizer.json", "ptpt.quality_model": "quality.bin"}
    glothouse.build(
        jsonl("old.jsonl", old),
        collection="old",
        select=["ptpt", "ptpt.ablation_yield"],
        lid_model=TEST_MODEL,
        variables=variables,
    )
    glothouse.build(
        jsonl("new.jsonl", {"a3": first, "a4": first, "en": paragraphs("en")[0], "none": "1 2 3"}), collection="new"
    )

    assert rows("select fields->>'id', reasons from ptpt.verdicts join raw.documents using (doc_id) where not kept order by 1") == [
        ("a2", ["near_duplicate"]), ("a3", ["cross_duplicate"]), ("a4", ["near_duplicate"]), ("en", ["language"]),
        ("none", ["empty"]), ("poor", ["low_quality"]),
    ]  # fmt: skip
    kept = [
        (first, "high", 4, 3),
        (second, "medium", 1, 1),
        (f"{notice}{third} Não: email@example.com.", "medium", 1, 1),
    ]
    assert rows("select text, tier, cluster_size, weight from ptpt.documents order by doc_id") == kept
    assert column("select documents from ptpt.funnel where collection is null") == [9, 9, 9, 8, 7, 7, 7, 7, 5, 4, 3]
    assert rows("select collection, tokens from ptpt.funnel where stage = 'cross_duplicate'") == [
        (None, total := sum(len(text.split()) for text, *_ in kept)), ("new", 0), ("old", total),
    ]  # fmt: skip
    assert rows("select post_scraping, kept, rescued from ptpt.ablation_yield") == [
        ("none", 5, 0),
        ("short_lines", 6, 1),
        ("both", 7, 2),
    ]
    assert ("dup_line_frac", "both") in rows("select reason, rescued_by from ptpt.ablation_rescued")
    run("export", "ptpt", "out", "--rehydrate")
    assert [json.loads(line)["weight"] for line in Path("out/pt/part-00001.jsonl").read_text().splitlines()] == [
        3,
        3,
        3,
        1,
        1,
    ]


@needs_data
def test_arquivo_and_real_portuguese_reach_a_parquet_release(run):
    options = "--select", "ptpt", "--lid-model", TEST_MODEL, "--var", "ptpt.tokenizer="
    assert run("build", DATA / "warc/arquivo-*", DATA / "bench/text-0.warc.wet.gz", *options).status == 0
    assert run("export", "ptpt", "out", "--format", "parquet").status == 0
    urls = pq.read_table("out/pt/part-00001.parquet")["url"].to_pylist()
    print(urls)
    assert any("hplt.example" in url for url in urls)
    assert any("hplt.example" not in url for url in urls)
