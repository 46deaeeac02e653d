"""A page's links to Creative Commons, as lines of `kind place url`.

They are found as in the Common Crawl Creative Commons Corpus.
"""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from glothouse.udfs import markup

if TYPE_CHECKING:
    from turbohtml import Element

_SITE = re.compile(r"(?i)(?:(?<![\w-])|(?<=%2f))creativecommons\.org")
_KINDS, _PLACES = ("meta", "json-ld", "link", "a"), ("head", "footer", "body")
_MOST_MARKS, _LONGEST = 1000, 500


def marks(page: bytes) -> str:
    """The mark that is likeliest to be the page's own comes first."""
    if not markup.may_hold(page, b"creativecommons.org"):
        return ""
    import turbohtml

    document = turbohtml.parse(page.decode(errors="replace"), positions=False)
    elements = document.select('meta, script[type], [href*="creativecommons.org" i]')
    links = ((element, kind, url) for element in elements for kind, url in _links(element) if _SITE.search(url))
    found = [
        (kind, _place(element), re.sub(r"\s", "", unquote(url).lower())[:_LONGEST])
        for element, kind, url in itertools.islice(links, _MOST_MARKS)
    ]
    found.sort(key=lambda mark: (_KINDS.index(mark[0]), _PLACES.index(mark[1])))
    return "".join(f"{' '.join(mark)}\n" for mark in dict.fromkeys(found))


def _place(element: "Element") -> str:
    if element.closest("head") is not None:
        return "head"
    return "body" if element.closest("footer, [id*=footer i], [class*=footer i]") is None else "footer"


def _links(element: "Element") -> Iterator[tuple[str, str]]:
    def said(attribute: str) -> str:
        return (element.attr(attribute) or "").lower()

    if element.tag in ("a", "link"):
        yield element.tag, said("href")
    elif element.tag == "meta":
        if said("name") == "license" or said("property") == "og:license":
            yield "meta", said("content")
    elif element.tag == "script" and said("type") == "application/ld+json":
        with contextlib.suppress(ValueError, RecursionError):
            yield from (("json-ld", url) for url in _stated(json.loads(element.text, strict=False)))


def _stated(data: Any) -> Iterator[str]:
    for work in _as_list(data):
        for licence in _as_list(work.get("license")) if isinstance(work, dict) else ():
            url = licence.get("@id") or licence.get("url") if isinstance(licence, dict) else licence
            if isinstance(url, str):
                yield url.encode(errors="replace").decode()


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
