"""What a page's author calls its elements: the words of their classes, ids and roles."""

import numpy as np
from numba import int64
from numpy import uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel, load_u32, load_u64
from glothouse.udfs.main_text import lookup
from glothouse.udfs.main_text.tree import Record, position
from glothouse.udfs.main_text.vocabulary import DIV, HIDDEN, IMG, PRE, TAG_MARKS, UNSEEN, WORD_MARKS

ANCHOR = 1 << 62  # the mark of a link within its page
_MOST_BYTES, _MOST_WORDS = 120, 24  # of a value, and of an element: longer lists describe a layout
_QUOTE, _HASH, _HYPHEN = b'"#-'
_CLASS, _ID, _ROLE, _ITEMPROP, _STYLE, _HIDDEN, _HREF, ALT, _NONE = (
    int.from_bytes(text, "little")
    for text in (b"class=", b"id=", b"role=", b"itemprop", b"style=", b"hidden=", b"href=", b"alt=", b"none")
)
_DISPLAY, _WHITE_SPACE, _PRE = (int.from_bytes(text, "little") for text in (b"display:", b"e-space:", b"pre"))


def read(markup: Array, elements: Array) -> Array:
    """The hashes of all words. Each element gets its range of them, its marks and its path."""
    words = np.empty(min(len(elements) * (_MOST_WORDS + 2), len(markup)), np.uint32)
    return words[: _read(markup, elements, words)]


@helper
def attribute(markup: Array, at: int, end: int) -> tuple[int, int, int]:
    """The first eight bytes of the next `name=`, and the range of its value."""
    quote = position(markup, _QUOTE, at, end)
    name, size = int64(load_u64(markup, at + 1)), quote - at - 1
    return name & ((1 << 8 * size) - 1) if size < 8 else name, quote + 1, position(markup, _QUOTE, quote + 1, end)


@kernel
def _read(markup: Array, elements: Array, words: Array) -> int:
    count = 0
    for element in elements:
        element.words, element.marks = count, TAG_MARKS[element.tag]
        if element.text_bytes or element.tag == IMG:
            words[count] = element.path + 1  # its tag, which is not the word of the same letters
            count = _read_attributes(markup, element, words, count + 1)
            for at in range(element.words + 1, count):
                element.marks |= lookup.find(WORD_MARKS, words[at])
            if element.parent >= 0:
                element.path = lookup.paired(elements[element.parent].path, element.path)
        element.words_end = count
    return count


@helper
def _read_attributes(markup: Array, element: Record, words: Array, count: int) -> int:
    at, end, limit = int64(element.attributes), int64(element.attributes_end), count + _MOST_WORDS
    while at + 3 < end:
        name, start, stop = attribute(markup, at, end)
        if name in (_CLASS, _ID, _ROLE, _ITEMPROP):
            first, count = count, _split(markup, start, min(stop, start + _MOST_BYTES), words, count, limit)
            if name == _CLASS and count > first:
                element.path = lookup.paired(element.path, words[first])
        elif name == _HIDDEN or (name == _STYLE and _hides(markup, start, stop)):
            element.marks |= HIDDEN | UNSEEN
        elif name == _STYLE and element.tag == DIV and is_preformatted(markup, start, stop):
            element.tag, element.marks = PRE, element.marks | TAG_MARKS[PRE]
        elif name == _HREF and markup[start] == _HASH:
            element.marks |= ANCHOR
        at = stop + 1
    return count


@helper
def _split(markup: Array, at: int, end: int, words: Array, count: int, limit: int) -> int:
    """`post-body mainText` gives post, body, post-body, main, text and main-text."""
    previous = 0
    while at < end and count < limit:
        byte = int64(markup[uint64(at)])
        at += 1
        if not 97 <= byte | 0x20 <= 122:
            previous *= byte > 32
            continue
        word, is_capitals = lookup.extended(0, byte), byte < 97
        byte = int64(markup[uint64(at)])
        while 97 <= byte <= 122 or (is_capitals and 65 <= byte <= 90):
            word, is_capitals = lookup.extended(word, byte), is_capitals and byte < 97
            at += 1
            byte = int64(markup[uint64(at)])
        words[count], words[count + 1] = word, lookup.paired(previous, word)
        count += 1 + (previous != 0)
        previous = word
    return count


@helper
def _hides(markup: Array, start: int, end: int) -> bool:
    return bool(_styled(markup, start, end, _DISPLAY) == _NONE)


@helper
def is_preformatted(markup: Array, start: int, end: int) -> bool:
    """As code is that was pasted from an editor. Prose often has `pre-wrap`."""
    value = _styled(markup, start, end, _WHITE_SPACE)
    return bool(value & 0xFFFFFF == _PRE and value >> 24 != _HYPHEN)


@helper
def _styled(markup: Array, start: int, end: int, name: int) -> int:
    """The first four bytes of a property's value, by the last eight of its `name:`."""
    for at in range(start, end - 10):
        if int64(load_u64(markup, at)) == name:
            return int(load_u32(markup, at + 8 + (markup[at + 8] == 32)))
    return 0
