"""How numbers and texts are written on a page."""

import re
from collections.abc import Callable
from typing import Any

from glothouse.reports import names

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
_LETTER = re.compile(r"[^\W\d_]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SAMPLED_CHARS = 5000


def number(count: int) -> str:
    return f"{count:,}"


def figure(value: float | None) -> str:
    """A strict bound of 0 is held as the least number above it, so that is rounded away first."""
    if value is None:
        return "–"
    return f"{value:,.0f}" if 10_000 <= abs(value) < 1e15 else f"{round(value, 12) + 0:.5g}"


def exact(value: float | None) -> str:
    """For an input, which must give the same number back."""
    return "" if value is None else repr(value).removesuffix(".0")


def percent(part: float | None, whole: float = 1) -> str:
    return "–" if part is None or not whole else names.percent(part / whole)


def cell(value: object) -> str:
    """Any value of a table."""
    if isinstance(value, list):
        return ", ".join(map(cell, value)) or "–"
    return figure(value) if value is None or isinstance(value, float) else visible(str(value))


def visible(text: str) -> str:
    """With control characters spelt out, so that none hides or reorders what is around it."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def direction(text: str, around: str = "ltr") -> str:
    """That of most letters, where a browser would go by the first. A line follows its document if it can."""
    letters = "".join(_LETTER.findall(text[:_SAMPLED_CHARS]))
    leftwards = len(_RIGHT_TO_LEFT.findall(letters))
    if not letters:
        return around
    return "rtl" if leftwards * 2 > len(letters) or (leftwards and around == "rtl") else "ltr"


FILTERS: dict[str, Callable[..., Any]] = {
    one.__name__: one for one in (number, figure, exact, percent, cell, visible, direction)
}
