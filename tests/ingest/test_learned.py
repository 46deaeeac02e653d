"""The learned extractor, on pages that it was not trained on."""

import html
import random
from pathlib import Path

import numpy as np
import pytest

from glothouse.ingest.extraction import learned, model_file, parsing
from glothouse.udfs.main_text import choice
from glothouse.udfs.main_text.batch import Batch
from tests.support import ENGLISH, FRENCH

SAMPLES = Path(__file__).parents[2] / "sample/pages"
MENU = "".join(f'<li><a href="/{n}">{name}</a></li>' for n, name in enumerate(["Home", "News", "Sport", "About us"]))


def page(content, head="<title>The harbour | Coast News</title>"):
    return f"""<html><head>{head}</head><body><nav><ul>{MENU}</ul></nav><article><h1>The harbour</h1>{content}</article>
    <footer><p>© 2020 Coast News. All rights reserved.</p></footer></body></html>"""


def extracted(markup):
    return learned.extract([markup.encode()])[0]


def blocks(markup):
    return Batch([parsing.parse(markup.encode()).parsed]).texts(slice(None))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p> a\n b&nbsp;&amp; <b>c</b>d &lt;e&gt;</p>f<hr>g", ["a b & cd <e>", "f", "g"]),
        ("a<br>b<br> <br>c", ["a\nb", "c"]),
        ("<ul><li>a<ul><li>b</ul><li>c</ul>", ["a", "b", "c"]),
        ("<table><tr><th><th>x<th>y<tr><td>a<td><td><p>1</p><p>2</p></table>", ["| x | y", "a | | 1 2"]),
        ("<table><tr><td>menu<td>" + "<p>a" * 5 + "</table>", ["menu", *"aaaaa"]),
        ("<pre>\n  if a &lt; b:\n\n\t<b>go</b> <i>on</i></pre>", ["  if a < b:\n\n\tgo on"]),
        ("<pre><code><span>  </span><span>a</span>\n</code></pre>", ["  a"]),
        ("<pre><div>a</div><div>  b</div>c<br><br>d</pre>", ["a\n  b\nc\n\nd"]),
        ('<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>a\n b</pre></table>', ["a\n b"]),
        ('<pre class="linenos">a</pre><pre> \n </pre>', ["a"]),
        ('a <img class="latex" alt="x &lt; y^2"> b <img alt="A cat">', [r"a \(x < y^2\) b"]),
        ('<span class="katex"><math alttext="x^2"></math><span class="katex-html">x2</span></span>', [r"\(x^2\)"]),
        ('<span class="MathJax_Preview">x</span><span class="MathJax" id="MathJax-Element-1-Frame">x</span><script type="math/tex">x</script>', [r"\(x\)"]),
        ('a<span class="sr-only">(opens a tab)</span><span style="display: none">spam</span>.', ["a."]),
        ('<h2>Use<a class="headerlink" href="#use">¶</a></h2>', ["Use"]),
        ("<a>one</a><a>two</a> <span>Price</span><span>Ten</span> <b>T</b><span>he</span>", ["one two Price Ten The"]),
        ("<ruby>漢<rp>(</rp><rt>kan</rt></ruby>字 co&shy;op\fa\u200cb", ["漢字 coop a\u200cb"]),
        ("a<!-- <p> > -->b<?php x ?><script>c</script><style>d</style><svg><text>e</text></svg><o:p>f</o:p>", ["abf"]),
        ('<table><tr><td rowspan="2">a<td colspan="2">b<td>c<tr><td>1<td>2<td>3<tr><td>x<td>y</table>', ["a | b | | c", "| 1 | 2 | 3", "x | y"]),
        ("<table><tr><td rowspan=9>a<td>b</table><table><tr><td colspan=999>c<td>d</table>", ["a | b", f"c{' |' * 32} d"]),
        ('<div style="white-space: pre"><div>if a:</div><div>  b</div></div><div style="white-space:pre-wrap">c  d</div>', ["if a:\n  b", "c d"]),
        ('<table><tr><td class="rouge-gutter"><pre class="lineno">1\n2</pre><td><pre>a\n b</pre></table>', ["a\n b"]),
        ('<span class="katex"><span class="katex-html">q=7</span></span>', ["q=7"]),
        ('<span><math alttext="x"></math><img class="mwe-math-fallback-image-inline tex" alt="x"></span>', [r"\(x\)"]),
        ('<p>a <img class="mwe-math-fallback-image-inline" alt="x"> <img class="math" alt="y">', [r"a \(x\) \(y\)"]),
        ('<h2><a class="anchor" href="#a">#</a>Use</h2><h2><a class="anchor" href="#b">Go</a></h2>', ["Use", "Go"]),
        ("<p>a <img><noscript><img></noscript> b", ["a b"]),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><title/><script src="a.js"/><p>a', ["a"]),
        ("<frameset><frame></frameset>", []),
        ("", []),
    ],
)  # fmt: skip
def test_blocks(markup, expected):
    assert blocks(markup) == expected


def test_an_article_keeps_its_structure():
    content = f"""<p>{ENGLISH}</p><h2>Tides</h2><ul><li>High water</li><li><a href="/slack">Slack</a></li><li>Low water</li></ul>
    <table><tr><th>Day</th><th>Height</th></tr><tr><td>Monday</td><td>4 m<sup>2</sup></td></tr></table>
    <pre>for tide in tides:\n    print(tide)</pre><p>{FRENCH}</p>"""
    lines = [
        "Tides",
        "High water",
        "Slack",
        "Low water",
        "Day | Height",
        "Monday | 4 m²",
        "for tide in tides:",
        "    print(tide)",
    ]
    assert extracted(page(content)).text.decode().splitlines() == [ENGLISH, *lines, FRENCH]


@pytest.mark.parametrize("language", ["zh", "ja", "ar", "hi", "el", "ru"])
def test_any_script_without_a_telling_tag_or_class(language):
    lines = [line for line in (SAMPLES / f"{language}.txt").read_text().splitlines() if len(line.encode()) > 200][:5]
    links = "".join(f'<div><a href="/">{line[:8]}</a></div>' for line in lines)
    main = "".join(f"<div>{html.escape(line)}</div>" for line in lines)
    markup = f'<body dir="auto"><div class="a">{links}</div><div class="b">{main}</div><div class="c">{links}</div>'
    assert len(lines) > 2
    assert extracted(markup).text.decode().splitlines() == lines


def test_posts_are_main_text_in_a_forum_and_not_under_an_article():
    posts = [
        f"I have tried that {n} times, and the ferry was late again. Does anyone know why that is?" for n in range(4)
    ]
    thread = "".join(
        f'<div class="post"><a class="user">ann</a><div class="message">{post}</div></div>' for post in posts
    )
    forum = (
        f'<title>Late ferry</title><ul class="menu">{MENU}</ul><h1>Late ferry</h1><div class="thread">{thread}</div>'
    )
    assert [line for line in extracted(forum).text.decode().splitlines() if line != "ann"] == posts
    comments = "".join(f'<li class="comment"><b>ann</b><p>{post}</p></li>' for post in posts)
    article = page(f'<p>{ENGLISH}</p><p>{FRENCH}</p></article><ol id="comments">{comments}</ol>')
    assert extracted(article).text.decode().splitlines() == [ENGLISH, FRENCH]


def test_a_second_layout_is_a_copy_and_a_refrain_is_not():
    twice = f'<div class="wide"><p>{ENGLISH}</p></div><div class="narrow"><p>{ENGLISH}</p></div>'
    assert extracted(page(twice)).text.decode() == ENGLISH
    assert extracted(page(f"<p>{ENGLISH}</p>" * 2)).text.decode() == f"{ENGLISH}\n{ENGLISH}"


def test_a_doubtful_text_is_kept_once_unless_it_is_a_heading():
    batch = Batch([parsing.parse(b"<h2>Use</h2><p>Add to basket</p><p>Row, row</p>" * 2).parsed])
    chosen = choice.outcomes(batch, np.array([170, 170, 250] * 2, np.uint8))
    assert [choice.OUTCOMES[one] for one in chosen] == ["kept"] * 4 + ["copy", "kept"]


@pytest.mark.parametrize(
    ("head", "content", "day"),
    [
        ('<meta property="article:published_time" content="2021-03-04T23:00:00-08:00">', "May 5, 2020", "2021-03-04"),
        ('<script type="application/ld+json">{"dateModified": "2022-01-01", "datePublished": "2019-07-08"}</script>', "", "2019-07-08"),
        ('<meta name="date" content="0000-00-00">', '<time datetime="2018-01-02">Tuesday</time>', "2018-01-02"),
        ("", "<p>By Ann, 3rd February 2017</p>", "2017-02-03"),
        ('<script type="application/ld+json">[{"@type": "Comment", "datePublished": "2023-01-01"}, {"@type": "Article", "datePublished": "2019-07-08"}]</script>', "", "2019-07-08"),
        ("", "<p>Updated 5 May 2022. Published 4 March 2021</p>", "2021-03-04"),
        ("", "<p>Updated 5 May 2022</p>", "2022-05-05"),
        ("", "<p>25/03/2021</p>", "2021-03-25"),
        ("", "<p>3/25/2021</p>", "2021-03-25"),
        ("", '<p>Version 1.2.2021</p><p id="foot">Terms of 10 Mar 2001</p>', None),
        ("", "<p>2016年5月6日</p>", "2016-05-06"),
        ("", "<p>31.02.2015, 01/02/2015</p>", None),
        ("", f"<p>{ENGLISH} It opened on 4 May 1950.</p>", None),
    ],
)  # fmt: skip
def test_the_date_of_publication(head, content, day):
    assert extracted(page(f"{content}<p>{ENGLISH}</p>", head)).published == day


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        (page(ENGLISH), "The harbour"),
        ("<title>The harbour opens - Coast</title><h1>Coast</h1>", "The harbour opens"),
        ("<title>Coast | Home</title>", "Coast | Home"),
        ('<meta property="og:title" content="Tides &amp;amp; winds"><title>Coast</title>', "Tides & winds"),
        ("<title>Questions</title><p>© Questions</p>", "Questions"),
        (f"<title>Tides</title>{f'<p>{ENGLISH}</p>' * 4}<h1>Our newsletter</h1>", "Tides"),
        ("<title>夜间渡轮将于六月恢复运营_海岸新闻</title>", "夜间渡轮将于六月恢复运营"),
        ("<svg><title>Icon</title></svg>", None),
    ],
)
def test_the_title(markup, title):
    assert extracted(markup).title == title


def test_no_page_depends_on_its_batch():
    pages = [
        page(f"<p>{ENGLISH}<p>{FRENCH}"),
        "",
        "<pre>a",
        "<table><tr><td>a<td>",
        "<!--",
        page(FRENCH),
        "<plaintext><",
    ]
    pages = [one.encode() for one in pages] + [b"\xff\x00<p>\xed\xa0\x80"]
    alone = [learned.extract([one])[0] for one in pages]
    assert learned.extract(pages) == alone
    assert learned.extract(pages[::-1]) == alone[::-1]


@pytest.mark.parametrize(
    "shape",
    ["<div>" * 50_000, "<i></i>" * 200_000, "<table><tr><td colspan=999999999 rowspan=999999999>" + "<td>" * 50_000],
    ids=["deep", "empty", "spans"],
)
def test_a_page_of_any_shape(shape):
    assert ENGLISH in extracted(f"{shape}<p>{ENGLISH}</p>").text.decode()


def test_a_page_that_lies_wholly_in_a_form_keeps_its_text():
    paragraphs = [
        "The committee met on the second floor, and after a long discussion it agreed to publish the report in full, with all of its appendices.",
        "Nobody who was present could remember a longer meeting, although several said that it had been worth every minute of their time.",
    ]
    markup = "".join(f"<p>{text}</p>" for text in paragraphs)
    assert extracted(f"<form id=aspnetForm>{markup}</form>").text.decode().splitlines() == paragraphs


def test_the_model_is_small():
    assert model_file.PATH.stat().st_size < 2_000_000


PIECES = [
    *("<script>", "</script>", "</SCRIPT >", "<style>", "</style>", "<title>", "</title>", "<textarea>", "</textarea>"),
    *("<!--", "-->", "--!>", "<!-->", "<!", "<?", "<p", "<b", "</p>", ">", "/", " ", "=", '"', "'", "<", "-", "word"),
    *(' title="a>b"', " data-a='<script>'", ' class="sr-only"', " src=a/", "<plaintext>", "<script/>"),
    *("<pre>", "<div style='white-space: pre'>", "<b>a</b>\n\t <i>b</i>"),
]


def test_thinning_changes_no_text(monkeypatch):
    chance = random.Random(0)
    pages = ["".join(chance.choices(PIECES, k=chance.randrange(25))) + "end" for _ in range(2000)]
    thinned = list(map(blocks, pages))
    monkeypatch.setattr(parsing, "thinned", bytes)
    assert [markup for markup, texts in zip(pages, thinned, strict=True) if blocks(markup) != texts] == []
