"""What a page's HTML says to crawlers, as lines of `name: content`. No tree is built, as that would be slow."""

import html
import re

from glothouse.udfs import markup

_META, _HINTS = re.compile(rb"(?i)<meta[\s/]"), b"robots tdm- noai noi none "
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*?)(?:/?\Z|\s)))?""")
_NAMES = {"robots", "x-robots-tag", "tdm-reservation", "tdm-policy"}
_DIRECTIVE = re.compile(r"(?i)(?:^|,)\s*(?:noai|noimageai|noindex|none)\s*(?:,|$)")  # under a crawler's own name
# What looks like a tag inside one of these is none.
_OPAQUE = re.compile(rb"<(?:!--|(?i:(script|style|textarea|title))[\s>])")
_MOST_MARKS, _LONGEST = 200, 2000  # the latter in characters


def for_crawlers(page: bytes) -> str:
    lines: list[str] = []
    known_to = 0  # no comment or script is open here
    for start, end in markup.tags(page, b"<meta", _HINTS):
        if _META.match(page, start) and (line := _line(page[start:end].decode(errors="replace"))):
            known_to = _past_opaque(page, known_to, start)
            if known_to == start:
                lines.append(line)
    return "".join(list(dict.fromkeys(lines))[:_MOST_MARKS])


def _line(tag: str) -> str:
    attributes = {name.lower(): "".join(value) for name, *value in reversed(_ATTRIBUTE.findall(tag))}
    name = (attributes.get("name") or attributes.get("http-equiv", "")).strip().lower()
    content = " ".join(html.unescape(attributes.get("content", "")).split())[:_LONGEST]
    is_mark = name in _NAMES or (re.fullmatch(r"[\w./-]+", name) and _DIRECTIVE.search(content))
    return f"{name}: {content}\n" if is_mark else ""


def _past_opaque(page: bytes, start: int, place: int) -> int:
    """The place itself, or the end of the comment or script that holds it."""
    while opening := _OPAQUE.search(page, start, place):
        closing = re.compile(b"</(?i:%b)" % opening[1].lower() if opening[1] else b"--!?>").search(
            page, opening.start()
        )
        start = closing.end() if closing else len(page)
    return max(start, place)
