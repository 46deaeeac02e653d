"""Small pages in bare tags, as people and simple generators write them. The data has only large ones."""

import datetime
import html
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glothouse.udfs.main_text import vocabulary
from glothouse.udfs.main_text.batch import Batch, Parsed
from training.examples import Example

_TAGS = {vocabulary.PRE: "pre", vocabulary.LI: "li"} | dict.fromkeys(range(vocabulary.H1, vocabulary.H4 + 1), "h2")
_MAIN = ("{}", "<article>{}</article>", "<main>{}</main>", "<div>{}</div>", '<div class="content">{}</div>')
_MENUS = ("<nav><ul>{}</ul></nav>", "<header><ul>{}</ul></header>", '<ul class="menu">{}</ul>', "<ul>{}</ul>")
_FEET = ("<footer>{}</footer>", '<div id="footer">{}</div>')
_ASIDES = (
    "<aside>{}</aside>",
    *(f'<div class="{name}">{{}}</div>' for name in ("sidebar", "related", "cookie-banner", "newsletter", "ad")),
)
_TEASERS = ("<div><h3><a>{}</a></h3><p>{}</p></div>", "<p><b><a>{}</a></b></p><p>{}</p>", "<h4><a>{}</a></h4>{}<hr/>")
_BYLINES = ("<p>{}</p>", "<div>{}</div>", "<p><time>{}</time></p>", "<p>By Name, {}</p>", '<p class="date">{}</p>')
_DATES = ("%Y-%m-%d", "%d.%m.%Y %H:%M", "%B %d, %Y", "%d %b %Y", "%Y年%m月%d日")
_THREADS = ('<div class="thread">{}</div>', '<div id="posts">{}</div>', "<main>{}</main>", "{}")
_POSTS = ('<div class="post">{}</div>', '<div class="message">{}</div>', '<article class="post">{}</article>')
_DISCUSSIONS = ('<div id="comments">{}</div>', '<section class="comments">{}</section>', '<ol class="comments">{}</ol>')
_COMMENTS = ('<div class="comment">{}</div>', '<li class="comment">{}</li>')


class _Part(NamedTuple):
    markup: str
    labels: list[int]


def page(example: Example, batch: Batch, is_forum: bool, chance: random.Random) -> Iterator[Example]:
    texts = [html.escape(text, quote=False) for text in batch.texts(slice(None))]
    tags, blocks = batch.elements["block_tag"][batch.blocks["element"]], batch.blocks
    is_link, is_other = blocks["link_size"] == blocks["size"], example.labels == 0
    main = [_block(texts[at], tags[at]) for at in np.flatnonzero(example.labels > 0.8)][chance.choice([0, 0, 3]) :]
    links = [f"<li><a>{texts[at]}</a></li>" for at in np.flatnonzero(is_link & is_other)]
    others = [f"<p>{texts[at]}</p>" for at in np.flatnonzero(~is_link & is_other & (blocks["size"] > 20))]
    count = chance.choice([1, 2, 3, 5, 8, 12, 30])
    headline = _heading(example, chance)
    spare = [block for block in main[count:] if block.startswith("<p>")]
    if is_forum:
        content = [headline, _wrapped(_signed(main[: count + 1], _POSTS, 1, chance), _THREADS, chance)]
    else:
        comments = _signed(spare[: chance.choice([0, 0, 1, 2, 5])], _COMMENTS, 0, chance)
        text = _joined([headline, _Part("".join(main[:count]), [1] * len(main[:count]))])
        content = [_wrapped(text, _MAIN, chance), _wrapped(comments, _DISCUSSIONS, chance)]
    aside = _wrapped(_some(chance.choice([others, links, spare[::-1]]), [0, 0, 1, 3], chance), _ASIDES, chance)
    if chance.random() < 0.3:
        aside = _wrapped(_teasers(spare[::-1], chance), ("<div>{}</div>", *_ASIDES[:2]), chance)
    menu = _wrapped(_some(links, [0, 1, 3, 6], chance), _MENUS, chance)
    if links and chance.random() < 0.2:  # no list, so all its links are one block
        anchors = (link[len("<li>") : -len("</li>")] for link in links[: chance.choice([3, 8, 20])])
        menu = _Part(f"<div>{chance.choice(['<br/>', ' | ']).join(anchors)}</div>", [0])
    foot = _wrapped(_some(others[::-1], [0, 1, 2], chance), _FEET, chance)
    columns = [menu, *chance.choice([[aside, _joined(content)], [_joined(content), aside]])]
    if chance.random() < 0.2:  # laid out by a table
        cells = _joined([_wrapped(column, ("<td>{}</td>",), chance) for column in columns])
        columns = [_wrapped(cells, ("<table><tbody><tr>{}</tr></tbody></table>",), chance)]
    markup, labels = _joined([*columns, foot])
    if chance.random() < 0.15:
        markup = markup.replace("</p><p>", "<br/><br/>")
    if chance.random() < 0.1:  # as ASP.NET does
        markup = f"<form>{markup}</form>"
    depth = chance.choice([0, 0, 0, 0, 1, 3, 20, 200])
    body = re.sub(r"</(ul|table)><\1>", "", f"<body>{'<div>' * depth}{markup}{'</div>' * depth}</body>").encode()
    parsed = Parsed(body, example.parsed.title * (chance.random() < 0.7), "")
    if any(labels) and len(Batch([parsed]).blocks) == len(labels):
        yield Example(example.site, parsed, np.array(labels, float), np.full(len(labels), 0.5 / len(labels)))


def _heading(example: Example, chance: random.Random) -> _Part:
    """The headline, perhaps under the site's name and over a date."""
    title, site = html.escape(example.parsed.title), html.escape(example.site)
    second = f"<h2>{title}</h2>"
    lines = chance.choices([[f"<h1>{title}</h1>"], [f"<h1>{site}</h1>", second], [second], []], [5, 1, 1, 3])[0]
    if chance.random() < 0.3:
        day = datetime.date(2000, 1, 1) + datetime.timedelta(chance.randrange(9000))
        lines.append(chance.choice(_BYLINES).format(day.strftime(chance.choice(_DATES))))
    return _Part("".join(lines), [0] * len(lines))


def _block(text: str, tag: int) -> str:
    if tag == vocabulary.TR:
        return f"<table><tr><td>{text.replace(' | ', '</td><td>')}</td></tr></table>"
    name = _TAGS.get(tag, "p")
    return f"<ul><li>{text}</li></ul>" if name == "li" else f"<{name}>{text}</{name}>"


def _some(blocks: list[str], counts: list[int], chance: random.Random) -> _Part:
    chosen = blocks[: chance.choice(counts)]
    return _Part("".join(chosen), [0] * len(chosen))


def _teasers(paragraphs: list[str], chance: random.Random) -> _Part:
    """Links to other pages, each over the start of its text."""
    layout, length, ending = chance.choice(_TEASERS), chance.choice([90, 150, 250]), chance.choice(["", "...", "…"])
    texts = [html.unescape(one[len("<p>") : -len("</p>")]) for one in paragraphs[: chance.choice([2, 3, 5, 8])]]
    pieces = ([html.escape(piece, quote=False) for piece in (text[-45:-1], text[:length] + ending)] for text in texts)
    return _Part("".join(layout.format(*one) for one in pieces), [0, 0] * len(texts))


def _signed(blocks: list[str], wrappers: tuple[str, ...], label: int, chance: random.Random) -> _Part:
    """Each as a post, with or without its author's name."""
    wrapper, author = (
        chance.choice(wrappers),
        chance.choice(["", '<div class="author">Name</div>', "<p><a>Name</a></p>"]),
    )
    return _joined([_Part(wrapper.format(author + block), [0] * bool(author) + [label]) for block in blocks])


def _wrapped(part: _Part, wrappers: tuple[str, ...], chance: random.Random) -> _Part:
    return part._replace(markup=chance.choice(wrappers).format(part.markup))


def _joined(parts: list[_Part]) -> _Part:
    return _Part("".join(part.markup for part in parts), [label for part in parts for label in part.labels])
