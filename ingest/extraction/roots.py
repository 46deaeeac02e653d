"""ROOTS' extractor: prune the subtrees that have little text, then walk what is left."""

import re
from typing import Any

from lxml import etree, html

MOST_PRUNED_CHARS = 64
_REMOVED = {"script", "style", "header", "iframe", "footer", "form"}
_PRUNED = {"body", "div", "p", "section", "table", "ul", "ol", "dl"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "button", "canvas", "caption", "col", "colgroup", "dd"),
    *("div", "dl", "dt", "embed", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5"),
    *("h6", "header", "hgroup", "hr", "li", "map", "noscript", "object", "ol", "output", "p", "pre", "progress"),
    *("section", "table", "tbody", "textarea", "tfoot", "th", "thead", "tr", "ul", "video"),
}
_INLINES = {
    *("cite", "details", "datalist", "iframe", "img", "input", "label", "legend", "optgroup", "q", "select"),
    *("summary", "td", "time"),
}
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")
_PARSER = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)

Element = Any


def extract(page: str) -> str:
    root = etree.fromstring(page.encode(), _PARSER)
    body = None if root is None else next(root.iter("body"), None)
    if body is None:
        return ""
    sizes, output, in_pre = _text_sizes(body), _Output(), 0
    removed: Element = None
    walk = etree.iterwalk(body, events=("start", "end"))
    for event, element in walk:
        if event == "start" and _is_removed(element, sizes):
            removed = element
            walk.skip_subtree()
            continue
        if element is removed:
            output.add(" " if element.tail else "", False)
        else:
            output.mark(element.tag, event == "start")
            in_pre += (element.tag == "pre") * (1 if event == "start" else -1)
        if event == "start" or element is not body:
            output.add(element.text if event == "start" else element.tail, in_pre > 0)
    return "".join(output.pieces).strip()


def _text_sizes(body: Element) -> dict[Element, int]:
    """Before any pruning, so that script text counts."""
    sizes: dict[Element, int] = {}
    inside_pre = {inner for pre in body.iter("pre") for inner in pre.iter()}
    for _, element in etree.iterwalk(body, events=("end",)):
        texts = [element.text or "", *(child.tail or "" for child in element)]
        own = sum(len(text if element in inside_pre else _SPACES.sub(" ", text)) for text in texts)
        sizes[element] = own + sum(sizes[child] for child in element)
    return sizes


def _is_removed(element: Element, sizes: dict[Element, int]) -> bool:
    parent = element.getparent()
    is_only_div = element.tag == "div" and parent is not None and parent.tag == "div" and _is_alone(element)
    is_small = element.tag in _PRUNED and sizes[element] <= MOST_PRUNED_CHARS
    return element.tag in _REMOVED or (is_small and not is_only_div)


def _is_alone(element: Element) -> bool:
    return element.getprevious() is None and element.getnext() is None


class _Output:
    def __init__(self) -> None:
        self.pieces: list[str] = []

    def add(self, text: str | None, is_verbatim: bool) -> None:
        if text and not is_verbatim:
            text = _SPACES.sub(" ", text)
            if not self.pieces or self.pieces[-1][-1].isspace():
                text = text.lstrip(" ")
        if text:
            self.pieces.append(text)

    def mark(self, tag: str, is_opening: bool) -> None:
        if not self.pieces:
            return
        if tag == "br" and is_opening:
            self.pieces.append("\n")
        elif tag in _BLOCKS and not self.pieces[-1].endswith("\n"):
            self.pieces[-1] = self.pieces[-1].removesuffix(" ") + "\n"
        elif tag in _INLINES and not self.pieces[-1].endswith((" ", "\n")):
            self.pieces.append(" ")
