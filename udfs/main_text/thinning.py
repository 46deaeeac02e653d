"""Cut scripts, styles, comments, idle attributes and indentation, which are most of a page, out before it is parsed.

This only saves time. Where it is not plain how a browser would read on, the rest of the page stays as it is.
"""

import numpy as np
from numba import int64
from numpy import uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import copy_bytes, helper, kernel, load_u32
from glothouse.udfs.main_text import lookup, names
from glothouse.udfs.main_text.tree import Record, position

_READ = (
    "class id role itemprop style hidden alt property name content type datetime alttext display encoding open close"
    " colspan rowspan"
)
_ALWAYS, _WITHIN_PAGE = 1, 2
_ATTRIBUTES = lookup.table(
    dict.fromkeys(map(lookup.word_hash, _READ.split()), _ALWAYS) | {lookup.word_hash("href"): _WITHIN_PAGE}
)
_CODE, _TEXT = 1, 2  # what an element holds in which `<` starts no tag
_RAW = lookup.table(
    dict.fromkeys(map(lookup.word_hash, ["script", "style"]), _CODE)
    | dict.fromkeys(
        map(lookup.word_hash, ["title", "textarea", "iframe", "xmp", "noembed", "noframes", "plaintext"]), _TEXT
    )
)
_LESS, _GREATER, _SLASH, _BANG, _EQUALS, _HASH, _HYPHEN, _QUOTE, _APOSTROPHE, _QUESTION = b"<>/!=#-\"'?"
_COMMENT, _LINKED_DATA, _TEX, _STYLE = (int.from_bytes(one, "little") for one in (b"<!--", b"/ld+", b"/tex", b"styl"))
_VERBATIM = lookup.word_hash("pre"), lookup.word_hash("listing")
_SPACE, _ENDS_VALUE, _ENDS_TAG_NAME, _ENDS_NAME = 1, 2, 4, 8
_BYTES = np.zeros(256, np.uint8)
_BYTES[list(b" \t\n\r\f")] = _SPACE | _ENDS_VALUE | _ENDS_TAG_NAME | _ENDS_NAME
_BYTES[list(b">/=")] = _ENDS_VALUE | _ENDS_TAG_NAME | _ENDS_NAME, _ENDS_TAG_NAME | _ENDS_NAME, _ENDS_NAME
_PADDING = b">" * 64  # it ends every name, and gives room to copy in long steps


def thinned(page: bytes) -> bytes:
    source = np.frombuffer(page + _PADDING, np.uint8)
    target = np.empty(len(source), np.uint8)
    return target[: _thin(source, len(page), target)].tobytes()


@kernel
def _thin(page: Record, end: int, target: Array) -> int:
    done = size = 0  # of the page, and of the target
    at, is_verbatim = position(page, _LESS, 0, end), False  # once white space may count, all of it stays
    while at < end:
        if load_u32(page, at) == _COMMENT:
            stop = _comment_end(page, at, end)
            done, size = stop, _keep(page, done, at + 2, target, size)
        elif 97 <= page[at + 1] | 0x20 <= 122:
            name, stop = _name(page, at + 1, _ENDS_TAG_NAME)
            is_verbatim |= name in _VERBATIM
            while stop < end and page[uint64(stop)] != _GREATER:
                start = stop
                stop, is_idle = _attribute(page, start, end)
                if is_idle:
                    done, size = stop, _keep(page, done, start, target, size)
                elif load_u32(page, start) | 0x20202020 == _STYLE:
                    is_verbatim |= names.is_preformatted(page, start, min(stop, end))
            if lookup.find(_RAW, name):
                start, stop = stop + 1, _raw_end(page, name, stop + 1, end)
                if stop < end and lookup.find(_RAW, name) == _CODE and not _is_wanted(page, at, start):
                    done, size = stop, _keep(page, done, start, target, size)
        elif page[at + 1] == _BANG or page[at + 1] == _QUESTION:  # a doctype, or what is taken for a comment
            stop = position(page, _GREATER, at, end)
        else:
            stop = _name(page, at + 2, _ENDS_TAG_NAME)[1] if page[at + 1] == _SLASH else at + 1
        at = position(page, _LESS, stop, end)
        is_after_tag = stop + 2 < at and page[uint64(stop)] == _GREATER
        if is_after_tag and not is_verbatim and _after_spaces(page, stop + 1) == at:
            done, size = at, _keep(page, done, stop + 2, target, size)
    return _keep(page, done, end, target, size)


@helper
def _keep(page: Record, start: int, stop: int, target: Array, size: int) -> int:
    copy_bytes(page, start, stop - start, target, size)
    return size + max(stop - start, 0)


@helper
def _name(page: Record, at: int, ends: int) -> tuple[int, int]:
    name = 0
    while not _BYTES[page[uint64(at)]] & ends:
        name, at = lookup.extended(name, page[uint64(at)]), at + 1
    return name, at


@helper
def _after_spaces(page: Record, at: int) -> int:
    while _BYTES[page[uint64(at)]] & _SPACE:
        at += 1
    return at


@helper
def _attribute(page: Record, start: int, end: int) -> tuple[int, bool]:
    """Where the next piece of a tag ends, and whether it is an attribute that nothing reads."""
    if _BYTES[page[uint64(start)]] & _ENDS_TAG_NAME:
        return start + 1, False
    name, stop = _name(page, start + (page[start] == _EQUALS), _ENDS_NAME)
    equals = _after_spaces(page, stop)
    if page[uint64(equals)] != _EQUALS:
        return stop, False
    value = _after_spaces(page, equals + 1)
    quote = int64(page[uint64(value)])
    if quote != _QUOTE and quote != _APOSTROPHE:
        return _name(page, value, _ENDS_VALUE)[1], False
    stop, use = position(page, quote, value + 1, end) + 1, lookup.find(_ATTRIBUTES, name)
    is_read = use == _ALWAYS or (use == _WITHIN_PAGE and page[value + 1] == _HASH)
    stands_apart = _BYTES[page[start - 1]] & _SPACE and _BYTES[page[stop]] & _ENDS_TAG_NAME
    return stop, not is_read and stop < end and stands_apart != 0


@helper
def _comment_end(page: Record, start: int, end: int) -> int:
    """At its `>`."""
    at = position(page, _GREATER, start + 4, end)
    while at < end:
        last = at - 1 - (page[at - 1] == _BANG and at > start + 6)
        if page[last] == _HYPHEN and page[last - 1] == _HYPHEN:
            break
        at = position(page, _GREATER, at + 1, end)
    return at


@helper
def _raw_end(page: Record, name: int, at: int, end: int) -> int:
    """At its closing tag. A script that writes a script may run on past that, so then it is the page's end."""
    has_comment = False
    at = position(page, _LESS, at, end)
    while at < end:
        is_closing = page[at + 1] == _SLASH
        has_comment |= load_u32(page, at) == _COMMENT
        if (is_closing or has_comment) and _is_name(page, at + 1 + is_closing, name):
            return at if is_closing else end
        at = position(page, _LESS, at + 1, end)
    return end


@helper
def _is_name(page: Record, start: int, name: int) -> bool:
    found, at = 0, start
    while at < start + 10 and not _BYTES[page[at]] & _ENDS_TAG_NAME:
        found, at = lookup.extended(found, page[at]), at + 1
    return found == name


@helper
def _is_wanted(page: Record, start: int, end: int) -> bool:
    """A script of linked data or of TeX. Or a tag that closes itself, which in a drawing holds nothing."""
    for at in range(start, end - 4):
        if load_u32(page, at) == _LINKED_DATA or load_u32(page, at) == _TEX:
            return True
    return bool(page[end - 2] == _SLASH)
