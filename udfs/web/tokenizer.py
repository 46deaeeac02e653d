"""Words as a blank spaCy pipeline would cut them, near enough for the same verdicts.

Like spaCy, it takes marks off both ends of each stretch between spaces, and then splits what is left.
In scripts without spaces, it splits where the segmenter has marked the start of a word.
"""

import functools
from string import ascii_lowercase
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from numpy import uint64

from glothouse.udfs import hash_sets
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.web.classes import (
    AFFIX,
    CLOSER,
    CURRENCY,
    DASH,
    DIGIT,
    ETHIOPIC_STOP,
    ICON,
    LETTER,
    LOWER,
    QUOTE,
    UNSPACED,
    UPPER,
    WORD_START,
)
from glothouse.udfs.web.source import BY_SPACES

ENGLISH, ELIDING, KEEPING_STOPS, OTHER = range(4)
# FineWeb-2's files for these ask for more tokens with a letter than prose has when each stop is a token.
_KEEP_STOPS = "arr bzj djk dv gof got-Latn jam kri lis pcm pis srm srn tpi wal wes xum"
_STYLES = {"en": ENGLISH, "fr": ELIDING, "it": ELIDING, "ca": ELIDING}
_STYLES |= dict.fromkeys(_KEEP_STOPS.split(), KEEPING_STOPS)
_STOPS = tuple(map(ord, ".,;:!?،؛؟"))
_ABBREVIATIONS = {
    "": "Dr. Mr. Jr. Inc. Ltd. Gen. Gov. Rep. Rev. Sen. Ph.D. e.g. E.g. i.e. I.e. p.m. vs. :) :( ;) :-) :D <3",
    "en": "Mrs. Ms. Prof. St. Mt. Co. co. Corp. Bros. a.m. "
    "Jan. Feb. Mar. Apr. Jun. Jul. Aug. Sep. Sept. Oct. Nov. Dec.",
    "pt": "Art. art. Av. av. Cia. Sr. Sra. sr. sra. dr. dom. ed. eng. etc. pag. pág. tel.",
}
_UNITS = "km m cm mm nm ha in ft yd kg g mg t lb oz mph hPa mb MB kb KB gb GB tb TB T G M K % +"
_CONTRACTIONS = "n't 'm 'd 'll 're 've"
_DOT, _HYPHEN, _APOSTROPHE, _CURLY = (ord(one) for one in ".-'’")
_LONGEST_LISTED = 8


class Rules(NamedTuple):
    style: int
    whole: Array  # keys of the strings that are never split
    units: Array  # of those split off a number
    endings: Array  # of those split off a word


def _key(text: str) -> int:
    return functools.reduce(lambda key, char: key << 8 | ord(char) & 255, text, 0)


def dialects(languages: pa.Array) -> pa.Array:
    """For each language, one of the few whose words are cut in the same way."""
    by_style = {style: language for language, style in _STYLES.items()}
    alike = {language: by_style[style] for language, style in _STYLES.items()}
    alike |= dict.fromkeys(BY_SPACES, BY_SPACES[0]) | {language: language for language in _ABBREVIATIONS}
    return pa.array(alike.values()).take(pc.index_in(languages, pa.array(alike))).fill_null("")


@functools.cache
def rules(language: str) -> Rules:
    is_english = language == "en"
    lists = (
        " ".join([_ABBREVIATIONS[""], _ABBREVIATIONS.get(language, ""), *(f"{one}." for one in ascii_lowercase)]),
        _UNITS + " am pm" * is_english,
        "'s 'S " + _CONTRACTIONS * is_english,
    )
    style = _STYLES.get(language, OTHER)
    return Rules(style, *(hash_sets.new_set(list(map(_key, listed.split()))) for listed in lists))


@helper
def is_listed(keys: Array, codes: Array, start: int, stop: int) -> bool:
    if not 0 < stop - start <= _LONGEST_LISTED:
        return False
    key = uint64(0)
    for at in range(start, stop):
        code = _APOSTROPHE if codes[at] == _CURLY else codes[at]
        key = key << uint64(8) | uint64(min(code, 255))
    return hash_sets.holds(keys, key)


@helper
def _dots(codes: Array, at: int, end: int, step: int) -> int:
    count = 0
    while at + count * step != end and codes[at + count * step] == _DOT:
        count += 1
    return count


@kernel
def _prefix(codes: Array, kinds: Array, start: int, stop: int) -> int:
    code = codes[start]
    if kinds[start] & (AFFIX | CURRENCY) or code == ord("%") or code == ord("=") or code == ord("§"):
        return 1
    if code == ord("+"):
        return int(start + 1 == stop or not kinds[start + 1] & DIGIT)
    for size in range(2, min(4, stop - start + 1)):  # R$, US$
        if codes[start + size - 1] == ord("$") and kinds[start] & UPPER:
            return size
    dots = _dots(codes, start, stop, 1)
    return dots if dots > 1 else 0


@kernel
def _suffix(rules: Rules, codes: Array, kinds: Array, start: int, stop: int) -> int:
    last = stop - 1
    if rules.style == KEEPING_STOPS and codes[last] in _STOPS:
        return 0
    if kinds[last] & AFFIX:
        return 1
    if last == start:
        return 0
    if codes[last] == _DOT:
        before, code = kinds[last - 1], codes[last - 1]
        follows_word = before & (DIGIT | LOWER | AFFIX) or code == ord("%") or code == _HYPHEN or code == ord("+")
        follows_capitals = last - 2 >= start and before & kinds[last - 2] & UPPER
        dots = _dots(codes, last, start - 1, -1)
        return dots if dots > 1 else int(bool(follows_word or follows_capitals))
    for size in range(min(3, stop - start - 1), 0, -1):
        if kinds[stop - size - 1] & DIGIT and (
            kinds[last] & CURRENCY or is_listed(rules.units, codes, stop - size, stop)
        ):
            return 1 if kinds[last] & CURRENCY else size
        if (
            size > 1
            and not kinds[stop - size] & kinds[stop - size + 1] & LETTER
            and is_listed(rules.endings, codes, stop - size, stop)
        ):
            return size
    return 0


@kernel
def _is_address(codes: Array, kinds: Array, start: int, stop: int) -> bool:
    """A host that ends in a lower-case label, after any scheme and before any path."""
    label, has_dot, at = 0, False, start
    while at < stop:
        code = codes[at]
        if code == ord(":") and at + 2 < stop and codes[at + 1] == codes[at + 2] == ord("/"):
            at, has_dot = at + 2, False
        elif code == ord("/") or code == ord("?") or code == ord("#") or code == ord(":"):
            break
        elif code == _DOT:
            label, has_dot = 0, True
        elif kinds[at] & (LETTER | DIGIT) or code == _HYPHEN or code == ord("_") or code == ord("@"):
            label = label + 1 if kinds[at] & LOWER and label >= 0 else -1
        else:
            return False
        at += 1
    return has_dot and label >= 2 and not kinds[start] & UNSPACED


@kernel
def _infix(style: int, codes: Array, kinds: Array, at: int, stop: int) -> int:
    """The length of the token that splits a stretch at this character, which is not its first."""
    code, before, after = codes[at], kinds[at - 1], kinds[at + 1] if at + 1 < stop else 0
    if kinds[at] & ICON or (kinds[at] & AFFIX and (code >= 0x3000 or (before | after) & UNSPACED)):
        return 1
    if kinds[at] & ETHIOPIC_STOP:
        return int(style != KEEPING_STOPS)
    if code == _DOT:
        dots = _dots(codes, at, stop, 1)
        return dots if dots > 1 else int(bool(before & (LOWER | QUOTE) and after & (UPPER | QUOTE)))
    if code == ord(","):
        return int(bool(before & after & LETTER))
    if code == ord(":") or code == ord("/") or code == ord("=") or code == ord("<") or code == ord(">"):
        return int(bool(before & (LETTER | DIGIT) and after & LETTER))
    if code == _HYPHEN and style != ENGLISH and after & (LETTER | DIGIT):
        return 0
    if before & after & DIGIT:
        return int(code == _HYPHEN or code == ord("+") or code == ord("*") or code == ord("^"))
    if kinds[at] & DASH and before & (LETTER | DIGIT if style == ENGLISH else LETTER):
        size = 1
        while at + size < stop and size < 3 and codes[at + size] == code:
            size += 1
        return size if at + size < stop and kinds[at + size] & LETTER else 0
    return 0


@helper
def _is_plain(kinds: Array, start: int, stop: int) -> bool:
    while start < stop and kinds[uint64(start)] & (LETTER | UNSPACED) == LETTER:
        start += 1
    return start == stop


@kernel
def mark_stretch(rules: Rules, codes: Array, kinds: Array, stop: int, opens: Array) -> None:
    """Note at which of the characters of a stretch between spaces a token starts."""
    start = 0
    while start < stop and not is_listed(rules.whole, codes, start, stop):
        size = _prefix(codes, kinds, start, stop)
        if size:
            start += size
            opens[start] = True
            continue
        size = _suffix(rules, codes, kinds, start, stop)
        if size:
            stop -= size
            opens[stop] = True
        else:
            if not _is_plain(kinds, start, stop) and not _is_address(codes, kinds, start, stop):
                _mark_infixes(rules.style, codes, kinds, start, stop, opens)
            return


@kernel
def _mark_infixes(style: int, codes: Array, kinds: Array, start: int, stop: int, opens: Array) -> None:
    at = start + 1
    while at < stop:
        size = 0 if kinds[at] & (LETTER | DIGIT) else _infix(style, codes, kinds, at, stop)
        if size:
            opens[at] = opens[at + size] = True
        elif kinds[at] & CLOSER and kinds[at - 1] & UNSPACED:
            opens[at + 1] = True
        elif kinds[at] & WORD_START or (kinds[at] ^ kinds[at - 1]) & UNSPACED:
            opens[at] = True
        else:
            is_elision = style == ELIDING and kinds[at - 1] & QUOTE and kinds[at] & LETTER and codes[at - 1] != ord(",")
            opens[at] |= bool(is_elision)
        at += max(size, 1)
