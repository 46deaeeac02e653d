"""A page as a browser would parse it, without what a reader never sees."""

import re
from typing import NamedTuple

import turbohtml

from glothouse.ingest.extraction import inline
from glothouse.udfs.main_text.batch import Parsed
from glothouse.udfs.main_text.thinning import thinned

_TEXTLESS = (
    "script, style, svg, template, select, textarea, iframe, video, audio, canvas, noembed, title, rp, rt, "
    "p > noscript"  # the second form of an image, which would cut its sentence in two
)
_AS_XML = turbohtml.Html(xml=True)
_TYPE_OR_DATE = re.compile(r'"(@type|datePublished)"\s*:\s*"([^"]*)')
_RESPONSES = "Comment", "Answer", "Review"
_LONGEST_VALUE = 2000
_XHTML, _PROLOGUE = b"/1999/xhtml", 1000  # bytes
_CLOSES_ITSELF = re.compile(rb"<(script|style|title|textarea|iframe)(\s[^<>]*)?/>")
_rewritten = inline.Rewriter("button", notation=True)


class Page(NamedTuple):
    parsed: Parsed
    declared: dict[str, str]  # by the name of a <meta> in lower case; also its <title>, and the date in its <ld+json>


def parse(page: bytes) -> Page:
    markup = _rewritten(thinned(_as_html(page))).replace(b"\f", b" ").decode(errors="replace")  # XML has no form feed
    document = turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)
    declared = _declarations(document)
    title = " ".join((declared.get("og:title") or declared.get("<title>", "")).split())
    description = declared.get("og:description") or declared.get("description", "")
    body = document.find("body")
    as_xml = b"<body/>" if body is None else body.remove(_TEXTLESS).encode(options=_AS_XML)
    return Page(Parsed(as_xml, title, description), declared)


def _as_html(page: bytes) -> bytes:
    """In XHTML, `<script/>` is empty. In HTML, it holds the rest of the page."""
    return _CLOSES_ITSELF.sub(rb"<\1></\1>", page) if _XHTML in page[:_PROLOGUE] else page


def _declarations(document: turbohtml.Document) -> dict[str, str]:
    """The first of each name."""
    declared: dict[str, str] = {}
    for element in document.select('meta[content], title, script[type*="/ld+json"]'):
        if element.tag == "meta":
            name = element.attr("property") or element.attr("name") or element.attr("itemprop")
            value = element.attr("content")
        elif element.tag == "title":
            name, value = "<title>", element.text if element.namespace is turbohtml.Namespace.HTML else None
        else:
            name, value = "<ld+json>", _linked_date(element.text)
        if name and value:
            declared.setdefault(name.lower(), value[:_LONGEST_VALUE])
    return declared


def _linked_date(data: str) -> str | None:
    """The first that is not of a response to the page, if there is one. Much linked data is no valid JSON."""
    kind, dates = "", []
    for key, value in _TYPE_OR_DATE.findall(data):
        if key != "@type":
            dates.append((kind in _RESPONSES, value))
            kind = ""
        elif value not in ("Person", "Rating"):  # these are parts of a response
            kind = value
    return min(dates, key=lambda date: date[0])[1] if dates else None
