"""More kinds of page than the data has, made by rewriting the ones that it has."""

import html
import random
import re
import string
import zlib
from collections import Counter
from collections.abc import Iterator

from glothouse.udfs.main_text.batch import Batch, Parsed
from training import plain
from training.alignment import words
from training.examples import Example, labelled, left_out, prose_sizes
from training.pages import Page

_ARTICLES = ("article", "fundus", "snippets", "crawled")
_NAME = re.compile(rb' (?:class|id)="([^"<>]*)"')
_ROLE = re.compile(rb' (?:role|itemprop)="[^"<>]*"')
_NEW_TAG = re.compile(rb"(</?)(?:article|main|nav|aside|footer|header|section|figure|figcaption)\b(?!-)")
_PARAGRAPH = re.compile(rb"<(p|li|h[2-4])(?: [^>]*)?(?<!/)>(.*?)</\1>", re.S)
_TAG, _COMMENT = re.compile(rb"<[^>]*>"), re.compile(rb"<!--.*?-->|<\?[^>]*>", re.S)
_RIVAL_SIZE = 1200  # of the prose that is no main text, from which a page has the most to teach
_LEAST_CHARS = 150
_WEIGHT = 0.6  # beside the page as it is


def of(page: Page, example: Example) -> Iterator[Example]:
    chance = random.Random(zlib.crc32(page.html))
    if not example.weights.any():
        return
    is_article, batch = page.kind in _ARTICLES, Batch([example.parsed])
    main, doubtful = batch.texts(example.labels > 0.5), batch.texts(left_out(example.labels, batch))
    is_hard = is_article and prose_sizes(batch) @ (1 - example.labels) > _RIVAL_SIZE
    for _ in range(2 if is_hard else chance.random() < (0.4 if is_article else 0.9)):
        body = _COMMENT.sub(b"", example.parsed.body)
        body, text = _shortened(body, main, doubtful, chance) if is_article else (body, page.texts[0])
        body = _older(body, chance) if chance.random() < 0.85 else body
        title = example.parsed.title * (chance.random() < 0.85)
        description = chance.choice([example.parsed.description, ""])
        if len(text) >= _LEAST_CHARS:
            variant = labelled(page._replace(texts=[text, *page.texts[1:]]), Parsed(body, title, description))
            yield variant._replace(weights=variant.weights * _WEIGHT)
    if not is_article:
        yield from _pruned(page, example.parsed, main, chance)
    if chance.random() < (1 if page.kind == "forum" else 0.3):
        yield from plain.page(example, batch, page.kind == "forum", chance)


def _shortened(body: bytes, main: list[str], doubtful: list[str], chance: random.Random) -> tuple[bytes, str]:
    """A short piece of news, beside which the comments and the teasers are long, and what is left of its main text.

    The doubtful paragraphs go too: beside so short a text, a wrong label would weigh much.
    """
    later = {tuple(words(text)) for text in [*main[chance.choice([2, 3, 4, 6, 10, 1000]) :], *doubtful]}
    removed: set[tuple[str, ...]] = set()

    def without_later(paragraph: re.Match[bytes]) -> bytes:
        is_whole = paragraph[2].count(b"<" + paragraph[1]) == 0
        own = tuple(words(html.unescape(_TAG.sub(b"", paragraph[2].replace(b"<br/>", b" ")).decode())))
        if not (is_whole and own in later):
            return paragraph[0]
        removed.add(own)
        return b""

    body = _PARAGRAPH.sub(without_later, body)
    return body, "\n".join(text for text in main if tuple(words(text)) not in removed)


def _pruned(page: Page, parsed: Parsed, main: list[str], chance: random.Random) -> Iterator[Example]:
    """Pages that are no articles are few, and trees would learn each by heart from what all its blocks share."""
    body = _without_sections(_COMMENT.sub(b"", parsed.body), chance)
    parsed = parsed._replace(body=_older(body, chance) if chance.random() < 0.3 else body)
    present, kept = Counter(Batch([parsed]).texts(slice(None))), []
    for text in main:
        if present[text]:
            present[text] -= 1
            kept.append(text)
    if len(text := "\n".join(kept)) >= max(_LEAST_CHARS, sum(map(len, main)) / 3):
        variant = labelled(page._replace(texts=[text]), parsed)
        yield variant._replace(weights=variant.weights * _WEIGHT)


def _without_sections(body: bytes, chance: random.Random) -> bytes:
    left, starts = bytearray(body), []
    for tag in _TAG.finditer(body):
        if tag[0].startswith(b"</"):
            start = starts.pop()
            if 0.01 < (tag.end() - start) / len(body) < 0.3 and chance.random() < 0.08:
                left[start : tag.end()] = bytes(tag.end() - start)
        elif not tag[0].endswith(b"/>"):
            starts.append(tag.start())
    return bytes(left).replace(b"\0", b"")


def _older(body: bytes, chance: random.Random) -> bytes:
    """Before HTML5, and with most names in a language that the model has not seen."""
    letters, foreign_share = string.ascii_lowercase.encode(), chance.choice([50, 80, 100])
    cipher = bytes.maketrans(letters, bytes(chance.sample(letters, len(letters))))

    def renamed(name: re.Match[bytes]) -> bytes:
        foreign = name[1].lower().translate(cipher).partition(b" ")[0]
        return b' class="%b"' % foreign if zlib.crc32(foreign) % 100 < foreign_share else name[0]

    body = _NEW_TAG.sub(rb"\1div", _ROLE.sub(b"", _NAME.sub(renamed, body)))
    if chance.random() < 0.25:
        body = re.sub(rb"<p(?: [^>]*)?/?>", b"", body).replace(b"</p>", b"<br/><br/>")
    if chance.random() < 0.3:
        body = re.sub(rb"(</?)h1\b", chance.choice([rb"\1h2", rb"\1div"]), body)
    return body
