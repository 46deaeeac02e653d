"""Find personal data in a text. Patterns run on its shape, a byte for each character, under RE2: in linear time."""

import ipaddress
import re
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np
import re2

from glothouse.udfs import characters

# In a shape, ASCII stands for itself, and these for all else. What has been found becomes BOUNDARY.
LETTER, UNSPACED, CURRENCY, BOUNDARY, OTHER = b"\1\2\3\4\5"

_EDGE = rb"""\s\x02\x04@?,!:;'"()\[\]{}<>."""
_LOCAL = rb"""[^\s\x02\x04@?,!:;'"()\[\]{}<>]+"""
_GROUP = rb"(?:\d{3,}|[A-Z]+\d+[A-Z]*|\d+[A-Z]+\d*)"
_UNIT = rb"(?:[A-Za-z]+[\d/+=:_-]+|[\d/+=:-]+[A-Za-z]+)"
_OCTET, _HEX = rb"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)", rb"[\dA-Fa-f]{1,4}"
_V4 = rb"%b(?:\.%b){3}" % (_OCTET, _OCTET)
_V6 = rb"(?:%b:|:){2,8}(?:%b|%b|:)" % (_HEX, _V4, _HEX)
_PATTERNS = {
    "EMAIL": rb"((?:%b(?:'%b)*\x02*|\x02+)@(?:[\w\x01\x02-]+\.)+(?:[A-Za-z\x01][\w\x01-]*[\w\x01]|\x02{2,}))"
    % (_LOCAL, _LOCAL),
    "USER": rb"(?:^|[%b])(@[^%b][^%b]+[^%b])" % (_EDGE[:-1], _EDGE[:-1], _EDGE[:-1], _EDGE),
    "IP_ADDRESS": rb"(?:^|[^A-Za-z\d\x01])(%b|%b)(?:$|[^A-Za-z\d\x01])" % (_V4, _V6),
    "KEY": rb"(?:^|[%b])(%b{4,}|\+?(?:%b[ -]?){2,}%b)(?:$|[%b])" % (_EDGE, _UNIT, _GROUP, _GROUP, _EDGE),
}
KINDS = tuple(_PATTERNS)
_COMPILED = {kind: re2.compile(pattern) for kind, pattern in _PATTERNS.items()}
_YEARS_OR_DATES = re.compile(rb"(?:(?:1[5-9]|20)\d\d(?:(?:0\d|1[0-2])[0-3]\d)?(?:[ -]|\Z))+")
_FIGURE = re.compile(rb"\d+|\d{1,3}(?:[ .]\d{3})+")
_MONEY = rb"(?:[$\x03]|(?i:eur|euros?|usd|dollars?|reais)\b)"
_MONEY_BEFORE, _MONEY_AFTER = (
    re.compile(rb"%b ?\Z" % _MONEY),
    re.compile(rb"(?:[.,]\d\d?)? ?%b|,\d\d\b(?![.,]\d)" % _MONEY),
)
_DIGITS_BEFORE, _DIGITS_AFTER = re.compile(rb"\d\.\Z"), re.compile(rb"\.\d")
_POINT_BEFORE = re.compile(rb"(?<!\d{4})(?<=\d)[.,]\Z")


def _shape_of(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or category == "Cc":
        return ord(" ") if category == "Zs" else ord("\n")
    if character.isascii():
        return ord(character)
    if category[0] in "LMN":
        return UNSPACED if character in characters.listed("unspaced") else LETTER
    return CURRENCY if category == "Sc" else BOUNDARY if category[0] == "P" or character == "\ufffd" else OTHER


def find(text: str, kinds: Iterable[str]) -> list[tuple[int, int, str]]:
    """Spans in order, none overlapping. Of two kinds, the earlier in `kinds` wins."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    shape, found = bytearray(characters.table("pii-1", _shape_of, np.uint8)[codes]), []
    for kind in kinds:
        for start, stop in list(_matches(kind, bytes(shape))):
            shape[start:stop] = bytes([BOUNDARY]) * (stop - start)
            found.append((start, stop, kind))
    return sorted(found)


def _matches(kind: str, shape: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while match := _COMPILED[kind].search(shape, at):
        start, at = match.span(1)
        if kind in ("EMAIL", "USER") or _is_personal(
            kind, shape[start:at], shape[max(start - 10, 0) : start], shape[at : at + 12]
        ):
            yield start, at


def _is_personal(kind: str, value: bytes, before: bytes, after: bytes) -> bool:
    if _FIGURE.fullmatch(value) and (_MONEY_BEFORE.search(before) or _MONEY_AFTER.match(after)):
        return False
    if kind == "KEY":
        return not (_YEARS_OR_DATES.fullmatch(value) or (value.isdigit() and _POINT_BEFORE.search(before)))
    if b":" not in value:  # four of a longer row of numbers are a version or an amount
        return not (_DIGITS_BEFORE.search(before) or _DIGITS_AFTER.match(after))
    try:
        ipaddress.IPv6Address(value.removesuffix(b":").decode() if not value.endswith(b"::") else value.decode())
    except ValueError:
        return False
    return bool(re.search(rb"\d", value)) and len(re.findall(rb"\w+", value)) > 1
