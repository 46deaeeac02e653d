"""Parsed pages as flat arrays. The parser's XML is well formed, and has no `<` or `>` in a text or a value."""

from typing import Any

import numpy as np
from numpy import uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel, load_u32, load_u64, popcount
from glothouse.udfs.main_text import lookup
from glothouse.udfs.main_text.vocabulary import BR, LAST_BLOCK_TAG, PRE, TABLE, TAGS, TD, TR

Record = Any  # a row of a structured array, whose fields are attributes in a kernel
PADDING = bytes(16)  # after the last page, as bytes are read eight at a time
# Elements are in the order of the page, so a parent comes before its children. A page's root has the parent -1.
ELEMENT = np.dtype(
    [
        ("marks", np.int64),
        *((name, np.int32) for name in ("parent", "depth", "tag", "attributes", "attributes_end")),
        ("text_bytes", np.int32),  # inside it, roughly
        ("breaks", np.int32),  # the blocks and lines inside it; of a table's row, inside its fullest cell
        ("cells", np.int32),
        ("bars", np.int32),  # before a cell, in its row's line
        *((name, np.int32) for name in ("words", "words_end", "style", "block_tag", "first_block", "end_block")),
        ("path", np.uint32),  # a hash of the tags and classes that lead to it
        ("outer", np.int32),  # the nearest ancestor that holds more blocks
        *((name, np.int32) for name in ("first_alike", "alike", "rank")),  # of its siblings with the same path
        (
            "entry",
            np.int32,
        ),  # itself or the ancestor with the most of those, such as a comment or a teaser; or the root
    ],
    align=True,
)
# A tag of the markup, with the text that follows it.
OPENS, CLOSES = 1, 2
TAG = np.dtype([(name, np.int32) for name in ("element", "action", "text", "text_end")])
MANY_BREAKS = 1000
_ONES, _HIGH_BITS = uint64(0x0101010101010101), uint64(0x8080808080808080)
_LESS, _GREATER, _SLASH, _BANG, _QUESTION, _SPACE = b"<>/!? "
_COMMENT_END = int.from_bytes(b"-->", "little")


def read(markup: Array, page_count: int) -> tuple[Array, Array]:
    """The elements and the tags."""
    most = _count_tags(markup)
    elements, tags = np.empty(most, ELEMENT), np.empty(most, TAG)
    count, roots = _read(markup, elements, tags)
    if roots != page_count:  # then the kernels that follow would write out of bounds
        raise ValueError("The markup is not well formed.")
    return elements[:count], tags


@helper
def position(data: Array, byte: int, at: int, end: int) -> int:
    """Of the next such byte, or `end`."""
    while at < end:
        others = load_u64(data, at) ^ (_ONES * uint64(byte))
        found = (others - _ONES) & ~others & _HIGH_BITS
        if found:
            return min(at + (popcount(found ^ (found - uint64(1))) >> 3) - 1, end)
        at += 8
    return end


@helper
def is_block(tag: int) -> bool:
    return 0 < tag <= LAST_BLOCK_TAG


@kernel
def _count_tags(markup: Array) -> int:
    """Or a few more."""
    count = 0
    for at in range(0, len(markup) - 8, 8):
        others = load_u64(markup, at) ^ (_ONES * uint64(_LESS))
        count += popcount((others - _ONES) & ~others & _HIGH_BITS)
    return count


@kernel
def _read(markup: Array, elements: Array, tags: Array) -> tuple[int, int]:
    end, at, count, current, roots = len(markup) - len(PADDING), 0, 0, -1, 0
    for tag in tags:
        tag.action, tag.element, tag.text, tag.text_end = 0, current, at, at
        if at == end:  # there are fewer tags than were counted
            continue
        kind, tag_end = markup[at + 1], position(markup, _GREATER, at, end)
        if kind == _BANG:
            while tag_end < end and (tag_end < at + 6 or load_u32(markup, tag_end - 2) & 0xFFFFFF != _COMMENT_END):
                tag_end = position(markup, _GREATER, tag_end + 1, end)
        elif kind == _SLASH:
            tag.action = CLOSES
        elif kind != _QUESTION:
            _open(markup, at + 1, tag_end, elements, count, current)
            tag.action, tag.element = OPENS | CLOSES * (markup[tag_end - 1] == _SLASH), count
            current, count = count, count + 1
        if tag.action & CLOSES:
            if current < 0:
                return 0, -1
            current = _close(elements, current)
            roots += current < 0
        at = position(markup, _LESS, tag_end + 1, end)
        tag.text, tag.text_end = tag_end + 1, at
        if current >= 0:
            elements[current].text_bytes += at - _after_spaces(markup, tag_end + 1, at)
    return count, roots if current < 0 else -1


@helper
def _after_spaces(markup: Array, at: int, end: int) -> int:
    while at < end and markup[uint64(at)] <= _SPACE:
        at += 1
    return at


@helper
def _open(markup: Array, at: int, end: int, elements: Array, number: int, parent: int) -> None:
    name = 0
    while at < end and markup[uint64(at)] != _SPACE and markup[uint64(at)] != _SLASH:
        name = lookup.extended(name, markup[uint64(at)])
        at += 1
    element = elements[number]
    element.parent, element.depth = parent, elements[parent].depth + 1 if parent >= 0 else 0
    element.tag, element.path = lookup.find(TAGS, name), name
    element.attributes, element.attributes_end = at, end
    element.text_bytes = element.breaks = element.cells = 0


@helper
def _close(elements: Array, number: int) -> int:
    element = elements[number]
    if element.parent >= 0:
        parent = elements[element.parent]
        parent.text_bytes += element.text_bytes
        if element.tag == TD and parent.tag == TR:
            parent.cells += 1
            parent.breaks = max(parent.breaks, element.breaks)
        elif element.tag in (TABLE, PRE):
            parent.breaks = MANY_BREAKS
        else:
            is_break = element.tag == BR or (is_block(element.tag) and element.text_bytes > 0)
            parent.breaks = min(parent.breaks + max(element.breaks, is_break), MANY_BREAKS)
    return int(element.parent)
