"""Cut the text of pages into blocks: paragraphs, headings, list items, table rows and listings of code."""

import unicodedata
from collections.abc import Iterator

import numpy as np
from numba import int64
from numpy import uint64

from glothouse.udfs import characters, utf8
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.main_text import names, tables
from glothouse.udfs.main_text.tree import CLOSES, OPENS, Record, is_block
from glothouse.udfs.main_text.vocabulary import (
    BR,
    CODE,
    DRAWING,
    FORMULA,
    H1,
    H4,
    IMG,
    INPUT,
    ITALIC,
    PERMALINK,
    PRE,
    TD,
    TR,
    TWIN,
    UNSEEN,
    A,
    B,
)

# A size counts characters, and a Chinese, Japanese or Korean one as three, so that it means the same in any script.
BLOCK = np.dtype(
    [
        *((name, np.int32) for name in ("start", "end", "element", "lines", "links", "size", "hash")),
        *((name, np.int32) for name in ("link_size", "anchor_size", "bold_size", "italic_size", "code_size")),
        *((name, np.int32) for name in ("digits", "stops", "commas", "signs", "prices")),
        ("last", np.int32),  # a character's kind
        *((name, np.int32) for name in ("tags_before", "images_before", "inputs_before")),  # since the last block began
    ]
)
PAGE = np.dtype([(name, np.int32) for name in ("root", "end_element", "first_block", "end_block", "headline")])
_WRITER = np.dtype(
    [
        *((name, np.int64) for name in ("at", "blocks", "is_open", "gap", "bars", "shallowest", "closed")),
        *((name, np.int64) for name in ("tags", "images", "inputs")),
    ]
)
# An element's style, which its children inherit.
LINK, ANCHOR, BOLD, SLANTED, MONOSPACED, VERBATIM, IN_ROW, DROPPED = (1 << bit for bit in range(8))
SPACE, LETTER, WIDE_LETTER, DIGIT, SIGN, CURRENCY, CLOSER, COLON, COMMA, STOP, ELLIPSIS, UNPRINTED = range(12)
_NO_GAP, _SPACE_GAP, _LINE_GAP = range(3)
_MOST_BREAKS_IN_CELL, _MOST_UNSEEN_BYTES = 4, 100  # more makes a table a layout, and hidden text a passage to unfold
_MOST_BYTES_IN_SIGN = 3
_BLANK, _NEWLINE, _BAR, _AMPERSAND, _SEMICOLON, _BACKSLASH, _OPENING, _CLOSING = b" \n|&;\\()"
_ESCAPED = np.zeros(256, np.uint8)  # by the first letter of the name; the only one by number is a carriage return
_ESCAPED[list(b"algq#")] = list(b'&<>" ')


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    listed = {".!?。！？｡।॥؟۔։።။។": STOP, ",;，、；،؛፣": COMMA, ":：": COLON, "…": ELLIPSIS, "\"'": CLOSER}
    if kind := next((kind for members, kind in listed.items() if character in members), None):
        return kind
    if character.isspace():
        return SPACE
    if category in ("Cc", "Co") or character in "\xad\ufeff":
        return UNPRINTED
    if category[0] in "LM" or category == "Cf":
        return WIDE_LETTER if unicodedata.east_asian_width(character) == "W" else LETTER
    return {"Nd": DIGIT, "Sc": CURRENCY, "Pe": CLOSER, "Pf": CLOSER, "Pi": CLOSER}.get(category, SIGN)


@characters.tabulated(np.uint8)
def _kinds() -> Iterator[int]:
    return map(_kind, characters.every())


def cut(markup: Array, elements: Array, tags: Array, page_count: int) -> tuple[Array, Array, Array]:
    """The text, its blocks and the pages. Each element gets its style and its range of blocks."""
    bars = tables.set_bars(markup, elements)
    text, blocks = np.empty(len(markup) + 2 * bars + 16, np.uint8), np.empty(len(tags), BLOCK)
    pages, writer = np.zeros(page_count, PAGE), np.zeros(1, _WRITER)
    _set_styles(elements)
    _cut(markup, elements, tags, _kinds(), text, blocks, pages, writer)
    blocks = blocks[: writer["blocks"][0]]
    _trim(text, blocks)
    _set_ranges(elements, blocks)
    return text[: writer["at"][0]], blocks, pages


@kernel
def _set_styles(elements: Array) -> None:
    for element in elements:
        tag, style, block_tag = element.tag, 0, 0
        if element.parent >= 0:
            style, block_tag = elements[element.parent].style, elements[element.parent].block_tag
            is_aside = element.marks & UNSEEN and element.text_bytes < _MOST_UNSEEN_BYTES and not is_block(tag)
            style |= DROPPED * bool(is_aside or _is_twin(element, elements[element.parent]))
        if tag == A:
            style |= LINK | ANCHOR * bool(element.marks & names.ANCHOR)
        element.block_tag = tag if is_block(tag) and not style & (IN_ROW | VERBATIM) else block_tag
        style |= BOLD * (tag == B) | SLANTED * (tag == ITALIC) | MONOSPACED * (tag == CODE)
        style |= VERBATIM * (tag == PRE and element.text_bytes > 0)
        element.style = style | IN_ROW * (tag == TR and element.cells > 1 and element.breaks <= _MOST_BREAKS_IN_CELL)


@helper
def _is_twin(element: Record, parent: Record) -> bool:
    """It only repeats or adorns what stands beside it."""
    tag, has_company = element.tag, parent.text_bytes > element.text_bytes
    if element.marks & DRAWING:
        return bool(has_company and not is_block(parent.tag))
    if element.marks & PERMALINK and element.marks & names.ANCHOR and element.text_bytes <= _MOST_BYTES_IN_SIGN:
        return bool(has_company and H1 <= parent.tag <= H4)
    return bool(element.marks & TWIN and (element.breaks == 0 or tag == TD) and tag != PRE and tag != CODE)


@kernel
def _cut(
    markup: Array, elements: Array, tags: Array, kinds: Array, text: Array, blocks: Array, pages: Array, writers: Array
) -> None:
    writer, page = writers[0], 0
    for tag in tags:
        current = tag.element
        if current < 0:
            continue
        element = elements[current]
        if tag.action and not element.style & DROPPED:
            _follow(tag, elements, markup, text, writer)
            if element.tag == IMG and element.marks & FORMULA:
                _write_formula(markup, elements, current, kinds, text, blocks, writer)
        if tag.action & CLOSES:
            current = element.parent
            if current < 0:
                pages[page].root, pages[page].end_block = tag.element, writer.blocks
                pages[page].first_block = pages[page - 1].end_block if page else 0
                writer.is_open = writer.tags = writer.images = writer.inputs = 0
                page += 1
                continue
            writer.shallowest = min(writer.shallowest, current)
        if tag.text < tag.text_end and not elements[current].style & DROPPED:
            _write(markup, tag.text, tag.text_end, elements, current, kinds, text, blocks, writer)
    for page in range(len(pages)):
        pages[page].end_element = pages[page + 1].root if page + 1 < len(pages) else len(elements)


@helper
def _follow(tag: Record, elements: Array, markup: Array, text: Array, writer: Record) -> None:
    """Note what a tag puts between the text before it and the text after it."""
    element = elements[tag.element]
    around = elements[element.parent].style if element.parent >= 0 else 0
    if tag.action & OPENS:
        writer.tags += 1
        writer.images += element.tag == IMG
        writer.inputs += element.tag == INPUT
    if element.tag != BR and not is_block(element.tag):
        if tag.action == OPENS and writer.closed and writer.is_open and not around & (VERBATIM | MONOSPACED):
            is_apart = (writer.closed == A + 1 and element.tag == A) or _starts_anew(
                text[writer.at - 1], markup[tag.text]
            )
            writer.gap = max(writer.gap, _SPACE_GAP * is_apart)
        if tag.action == CLOSES:
            writer.closed = element.tag + 1
    elif around & VERBATIM:
        if writer.is_open and element.tag != TD and (element.tag == BR or text[writer.at - 1] != _NEWLINE):
            text[writer.at] = _NEWLINE
            writer.at += 1
    elif around & IN_ROW:
        writer.bars += element.bars * bool(tag.action & OPENS)
        writer.gap = _SPACE_GAP
    elif element.tag == BR and writer.gap != _LINE_GAP:
        writer.gap = _LINE_GAP
    else:
        writer.is_open = writer.bars = 0


@helper
def _starts_anew(before: int, after: int) -> bool:
    """Where two elements touch, a capital after a small letter or a digit shows that the style sheet parts them."""
    return (97 <= before <= 122 or 48 <= before <= 58) and 65 <= after <= 90


@helper
def _put(text: Array, writer: Record, byte: int) -> None:
    text[uint64(writer.at)] = byte
    writer.at += 1


@helper
def _begin(elements: Array, current: int, text: Array, blocks: Array, writer: Record) -> None:
    """Before the first visible character of a text: start a block, or write what parts it from the last text."""
    if not writer.is_open:
        block = blocks[writer.blocks]
        block.start, block.lines, block.last = writer.at, 1, SPACE
        block.links = block.size = block.hash = block.digits = block.stops = block.commas = block.signs = (
            block.prices
        ) = 0
        block.link_size = block.anchor_size = block.bold_size = block.italic_size = block.code_size = 0
        block.tags_before, block.images_before, block.inputs_before = writer.tags, writer.images, writer.inputs
        writer.tags = writer.images = writer.inputs = writer.gap = 0
        writer.blocks, writer.is_open, writer.shallowest = writer.blocks + 1, 1, current
    block = blocks[writer.blocks - 1]
    for _ in range(writer.bars):
        if writer.at > block.start:
            _put(text, writer, _BLANK)
        _put(text, writer, _BAR)
    if writer.gap or writer.bars:
        _put(text, writer, _NEWLINE if writer.gap == _LINE_GAP else _BLANK)
        block.lines += writer.gap == _LINE_GAP
    block.element = writer.shallowest  # the deepest element that holds all of it
    writer.gap = writer.bars = writer.closed = 0


@kernel
def _write(
    markup: Array,
    at: int,
    end: int,
    elements: Array,
    current: int,
    kinds: Array,
    text: Array,
    blocks: Array,
    writer: Record,
) -> None:
    style = elements[current].style
    is_verbatim = bool(style & VERBATIM)
    while at < end and not is_verbatim:
        code, following = utf8.decode(markup, at)
        if kinds[code] != SPACE and kinds[code] != UNPRINTED:
            break
        at, writer.gap = following, max(writer.gap, _SPACE_GAP * (kinds[code] == SPACE))
    if at == end:
        return
    _begin(elements, current, text, blocks, writer)
    block = blocks[writer.blocks - 1]
    size = _copy(markup, at, end, is_verbatim, kinds, text, block, writer)
    block.size += size
    block.links += bool(style & LINK)
    block.link_size += size * bool(style & LINK)
    block.anchor_size += size * bool(style & ANCHOR)
    block.bold_size += size * bool(style & BOLD)
    block.italic_size += size * bool(style & SLANTED)
    block.code_size += size * bool(style & (MONOSPACED | VERBATIM))


@helper
def _copy(
    markup: Array, at: int, end: int, is_verbatim: bool, kinds: Array, text: Array, block: Record, writer: Record
) -> int:
    """Write a text with its runs of white space made one, count its kinds of character, and give its size."""
    out, size, key, last, is_spaced = writer.at, 0, int64(block.hash), int64(block.last), False
    while at < end:
        code, following = utf8.decode(markup, at)
        if code == _AMPERSAND:
            code = int64(_ESCAPED[markup[following]])
            while markup[following - 1] != _SEMICOLON:
                following += 1
        kind = kinds[uint64(code)]
        if kind == SPACE and not is_verbatim:
            is_spaced = True
        elif kind != UNPRINTED:
            text[uint64(out)] = _BLANK
            out, is_spaced = out + is_spaced, False
            if code < 0x80 or code == 0xA0:
                text[uint64(out)] = code if code < 0x80 else _BLANK
                out += 1
            else:
                for source in range(at, following):
                    text[uint64(out)] = markup[uint64(source)]
                    out += 1
            size, key = size + 1, key * 31 + code
            if kind != LETTER:
                size += 2 * (kind == WIDE_LETTER) - (kind == SPACE)
                block.digits += kind == DIGIT
                block.stops += kind == STOP and last != STOP
                block.commas += kind == COMMA
                block.signs += kind == SIGN
                block.prices += kind == CURRENCY
                kind = ELLIPSIS if kind == STOP and last >= STOP else last if kind == CLOSER and last >= STOP else kind
            last = kind
        at = following
    block.end, block.hash, block.last = out, key, LETTER if last == WIDE_LETTER else last
    writer.at, writer.gap = out, _SPACE_GAP * is_spaced
    return size


@helper
def _write_formula(
    markup: Array, elements: Array, current: int, kinds: Array, text: Array, blocks: Array, writer: Record
) -> None:
    """An image of a formula has its LaTeX as `alt`."""
    at, end = int64(elements[current].attributes), int64(elements[current].attributes_end)
    while at + 3 < end:
        name, start, stop = names.attribute(markup, at, end)
        if name == names.ALT and start < stop:
            _begin(elements, elements[current].parent, text, blocks, writer)
            _put(text, writer, _BACKSLASH)
            _put(text, writer, _OPENING)
            _write(markup, start, stop, elements, current, kinds, text, blocks, writer)
            _put(text, writer, _BACKSLASH)
            _put(text, writer, _CLOSING)
            blocks[writer.blocks - 1].end = writer.at
        at = stop + 1


@kernel
def _trim(text: Array, blocks: Array) -> None:
    """Code keeps its indentation, but not the empty lines around it."""
    for block in blocks:
        while block.end > block.start and text[block.end - 1] <= _BLANK:
            block.end -= 1
        while block.start < block.end and text[block.start] == _NEWLINE:
            block.start += 1


@kernel
def _set_ranges(elements: Array, blocks: Array) -> None:
    for element in elements:
        element.first_block, element.end_block = len(blocks), 0
    for number in range(len(blocks)):
        element = elements[blocks[number].element]
        element.first_block, element.end_block = min(element.first_block, number), number + 1
    for element in elements[::-1]:
        if element.parent >= 0:
            parent = elements[element.parent]
            parent.first_block = min(parent.first_block, element.first_block)
            parent.end_block = max(parent.end_block, element.end_block)
    for number in range(len(elements)):
        element = elements[number]
        element.outer = number
        if element.parent >= 0:
            parent = elements[element.parent]
            is_same = parent.first_block == element.first_block and parent.end_block == element.end_block
            element.outer = parent.outer if is_same else element.parent
