"""What a block is like, by itself and by the elements around it. No feature reads a word of its text."""

import numpy as np
from numba import int64
from numpy import uint64

from glothouse.udfs import utf8
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel, popcount
from glothouse.udfs.main_text import lookup
from glothouse.udfs.main_text.blocks import STOP
from glothouse.udfs.main_text.columns import put, scale, share, signed_scale
from glothouse.udfs.main_text.tree import Record
from glothouse.udfs.main_text.vocabulary import H1, H2, H4, MARK_COUNT, TELLING_MARKS

LEVELS = 4  # of containers around a block
_OF_PAGE = 4 + len(TELLING_MARKS)
COUNT = 28 + 2 * 6 + LEVELS * 9 + 6 + MARK_COUNT + _OF_PAGE
NAME_COUNT = 6
NAME_UNIT = 1024  # of a word's weight
# Running totals over the blocks, so that any element's total is one subtraction.
TOTAL = np.dtype(
    [(name, np.int32) for name in ("size", "link_size", "stops", "headings", "images", "stamps", "prices")]
)
# What a block shares with its page's title and description, and with its other blocks.
ECHO = np.dtype(
    [(name, np.int32) for name in ("in_title", "of_title", "in_description", "earlier", "later", "original", "group")]
)
_GRAM_BITS, _COMPARED, _LEAST_LIKENESS, _FEW_SENTENCES = 13, 120, 30, 3
GRAMS = 1 << _GRAM_BITS
_MIXER = uint64(0x9E3779B97F4A7C15)


@kernel
def add_up(blocks: Array, elements: Array, totals: Array) -> None:
    for number in range(len(blocks)):
        block, before, after = blocks[number], totals[number], totals[number + 1]
        after.size, after.link_size = before.size + block.size, before.link_size + block.link_size
        after.stops, after.images = before.stops + (block.last == STOP), before.images + block.images_before
        after.stamps = before.stamps + (block.digits >= 4 and block.size < 60)  # as the dates of comments are
        after.prices = before.prices + (block.prices > 0 and block.size < 70)
        after.headings = before.headings + (H1 <= elements[block.element].block_tag <= H4)


@helper
def size_of(element: Record, totals: Array) -> int:
    return int(totals[element.end_block].size - totals[element.first_block].size)


@helper
def _grams(text: Array, at: int, end: int, grams: Array, bit: int) -> tuple[int, int, int]:
    """Of a text's first runs of five characters: their number, and how many are marked 1 and 2. Marks them `bit`."""
    window, count, ones, twos = uint64(0), -4, 0, 0
    while at < end and count < _COMPARED:
        code, at = utf8.decode(text, at)
        window, count = window << uint64(12) | uint64((code | 0x20) & 0xFFF), count + 1  # in either case, mostly
        if count > 0:
            gram = (window << uint64(4)) * _MIXER >> uint64(64 - _GRAM_BITS)
            ones, twos = ones + (grams[gram] & 1), twos + (grams[gram] >> 1)
            if bit:
                grams[gram] |= bit
    return max(count, 1), ones, twos


@kernel
def compare_with_head(
    text: Array, blocks: Array, elements: Array, pages: Array, totals: Array,
    heads: Array, bounds: Array, grams: Array, echoes: Array,
) -> None:  # fmt: skip
    """`heads` has each page's title and then its description.

    The headline is the block most like the title, with few of the page's sentences before it.
    """
    for number in range(len(pages)):
        page, best = pages[number], _LEAST_LIKENESS
        grams[:] = 0
        title_grams, _, _ = _grams(heads, bounds[2 * number], bounds[2 * number + 1], grams, 1)
        _grams(heads, bounds[2 * number + 1], bounds[2 * number + 2], grams, 2)
        page.headline, start, end = -1, totals[page.first_block].stops, totals[page.end_block].stops
        for index in range(page.first_block, page.end_block):
            block, echo = blocks[index], echoes[index]
            count, in_title, in_description = _grams(text, int64(block.start), int64(block.end), grams, 0)
            echo.in_title, echo.of_title = share(in_title, count), share(in_title, title_grams)
            echo.in_description = share(in_description, max(count, 40))
            lateness = share(totals[index].stops - start, end - start + _FEW_SENTENCES)
            likeness = _likeness(block, elements[block.element].block_tag, echo) - lateness
            if likeness > best:
                page.headline, best = index, likeness


@helper
def _likeness(block: Record, tag: int, echo: Record) -> int:
    to_title = echo.in_title * echo.of_title // 64 * (block.size < 300) * (3 if H1 <= tag <= H4 else 2)
    return int(to_title + 50 * (tag == H1) + 5 * (tag == H2) - 25 * (2 * block.link_size > block.size))


@helper
def _first_with(key: int, number: int, keys: Array, firsts: Array, slots: int) -> int:
    at = int64((uint64(key) * _MIXER >> uint64(32)) * uint64(slots) >> uint64(32))
    while firsts[at] >= 0 and keys[at] != key:
        at = at + 1 if at + 1 < slots else 0
    if firsts[at] < 0:
        keys[at], firsts[at] = key, number
    return int(firsts[at])


@kernel
def find_repeats(blocks: Array, elements: Array, pages: Array, keys: Array, firsts: Array, echoes: Array) -> None:
    """Count the copies of each text. The blocks with one path are a group, which goes by the number of its first."""
    for page in pages:
        slots = 4 * (page.end_block - page.first_block)
        firsts[:slots] = -1
        for number in range(page.first_block, page.end_block):
            block, echo = blocks[number], echoes[number]
            first = _first_with(2 * int64(block.hash), number, keys, firsts, slots)
            echoes[first].later += first != number
            echo.original, echo.earlier = first, echoes[first].later
            echo.group = _first_with(2 * int64(elements[block.element].path) + 1, number, keys, firsts, slots)


@kernel
def find_entries(elements: Array, pages: Array, keys: Array, firsts: Array) -> None:
    """Count the siblings that are alike, of those with several blocks. A page has fewer of them than it has blocks."""
    for page in pages:
        slots = 4 * (page.end_block - page.first_block)
        firsts[:slots] = -1
        for number in range(page.root, page.end_element):
            element = elements[number]
            element.first_alike, element.alike, element.rank = number, 0, 0
            if element.end_block - element.first_block > 1 and element.outer == element.parent:
                key = int64(element.parent - page.root) << 32 | int64(element.path)
                element.first_alike = _first_with(key, number, keys, firsts, slots)
                element.rank = elements[element.first_alike].alike
                elements[element.first_alike].alike += 1
        elements[page.root].entry = page.root
        for number in range(page.root + 1, page.end_element):
            element = elements[number]
            element.alike, above = elements[element.first_alike].alike, elements[element.parent].entry
            element.entry = number if element.alike >= max(elements[above].alike, 2) else above


@kernel
def inherit_marks(elements: Array, pages: Array, totals: Array, marks: Array) -> None:
    """For each mark, how much of the page is in the nearest element that has it: a sidebar, or a layout with one."""
    for page in pages:
        whole = totals[page.end_block].size - totals[page.first_block].size
        for number in range(page.root, page.end_element):
            element = elements[number]
            if element.end_block:
                for mark in range(MARK_COUNT):
                    marks[number, mark] = marks[element.parent, mark] if element.parent >= 0 else 0
                own = element.marks & ((1 << MARK_COUNT) - 1)
                while own:
                    marks[number, popcount(uint64(own ^ (own - 1))) - 1] = 64 - share(size_of(element, totals), whole)
                    own &= own - 1


@kernel
def describe(
    blocks: Array, elements: Array, pages: Array, totals: Array, echoes: Array, marks: Array, features: Array
) -> None:
    for page in pages:
        first, last = page.first_block, page.end_block - 1
        for number in range(first, last + 1):
            block = blocks[number]
            row = put(features, 0, number, _own(block, elements[block.element], echoes[number]))
            row = put(features, row, number, _place(number, page, totals))
            row = put(features, row, number, _neighbour(blocks[max(number - 1, first)], block, elements))
            row = put(features, row, number, _neighbour(blocks[min(number + 1, last)], block, elements))
            container = elements[block.element]
            for _ in range(LEVELS):
                container = elements[container.outer]
                row = put(features, row, number, _container(container, totals))
            row = put(features, row, number, _entry(elements[elements[block.element].entry], number, totals))
            for mark in range(MARK_COUNT):
                features[row + mark, number] = marks[block.element, mark]
        _describe_page(page, blocks, totals, marks, features)


@helper
def _own(block: Record, element: Record, echo: Record) -> tuple[int, ...]:
    size = block.size
    return (
        scale(size), scale(block.lines), scale(block.links), scale(block.stops), scale(block.commas),
        share(block.link_size, size), share(block.anchor_size, size), share(block.bold_size, size),
        share(block.italic_size, size), share(block.code_size, size), share(block.digits, size),
        share(2 * block.signs, size), int64(block.last), int64(element.block_tag), int64(element.tag),
        scale(block.tags_before), scale(block.images_before), scale(block.inputs_before),
        int64(echo.in_title), int64(echo.of_title), int64(echo.in_description), scale(echo.earlier), scale(echo.later),
    )  # fmt: skip


@helper
def _place(number: int, page: Record, totals: Array) -> tuple[int, ...]:
    start, end = totals[page.first_block].size, totals[page.end_block].size
    headline = totals[max(page.headline, page.first_block)]
    near, far = totals[max(number - 4, page.first_block)], totals[min(number + 5, page.end_block)]
    return (
        share(totals[number].size - start, end - start),
        share(far.link_size - near.link_size, far.size - near.size),
        signed_scale(number - page.headline) if page.headline >= 0 else 255,
        scale(abs(totals[number].link_size - headline.link_size)),
        scale(abs(totals[number].stamps - headline.stamps)),
    )


@helper
def _neighbour(other: Record, block: Record, elements: Array) -> tuple[int, ...]:
    theirs, ours = elements[other.element], elements[block.element]
    return (
        scale(other.size), share(other.link_size, other.size), int64(theirs.block_tag), int64(other.last),
        signed_scale(theirs.depth - ours.depth), share(other.digits, other.size),
    )  # fmt: skip


@helper
def _container(element: Record, totals: Array) -> tuple[int, ...]:
    start, end, count = totals[element.first_block], totals[element.end_block], element.end_block - element.first_block
    size = end.size - start.size
    return (
        int64(element.tag), scale(count), scale(size / count), share(end.link_size - start.link_size, size),
        share(end.stops - start.stops, count), share(end.headings - start.headings, count),
        share(end.images - start.images, count), share(end.stamps - start.stamps, count),
        share(2 * (end.prices - start.prices), count),
    )  # fmt: skip


@helper
def _entry(entry: Record, number: int, totals: Array) -> tuple[int, ...]:
    if entry.parent < 0:
        return 0, 0, 0, 0, 0, 0
    size = size_of(entry, totals)
    return (
        scale(entry.alike), scale(entry.rank), scale(entry.end_block - entry.first_block), scale(size),
        scale(number - entry.first_block), share(totals[number + 1].size - totals[number].size, size),
    )  # fmt: skip


@helper
def _describe_page(page: Record, blocks: Array, totals: Array, marks: Array, features: Array) -> None:
    first, end, row = page.first_block, page.end_block, COUNT - _OF_PAGE
    size, link_size = totals[end].size - totals[first].size, totals[end].link_size - totals[first].link_size
    features[row, first:end] = scale(size) // 8
    features[row + 1, first:end] = share(link_size, size) // 8
    features[row + 2, first:end] = share(totals[end].stops - totals[first].stops, end - first) // 6
    features[row + 3, first:end] = share(8 * (totals[end].prices - totals[first].prices), end - first) // 4
    for offset in range(len(TELLING_MARKS)):
        marked = 0
        for block in blocks[first:end]:
            marked += (block.size - block.link_size) * (marks[block.element, TELLING_MARKS[offset]] > 0)
        features[row + 4 + offset, first:end] = (share(marked, size - link_size) + 9) // 10


@kernel
def weigh_names(elements: Array, words: Array, weights: Array, weighed: Array) -> None:
    """For each element: the sum of the learned weights on its path, their least and greatest, and the nearest ones."""
    for number in range(len(elements)):
        element = elements[number]
        if element.end_block:
            total = 0
            for word in words[element.words : element.words_end]:
                total += lookup.find(weights, word)
            own = total / (NAME_UNIT * np.sqrt(max(element.words_end - element.words, 1)))
            if element.parent < 0:
                weighed[number, :] = 0
                continue
            above = element.parent
            weighed[number, 0] = weighed[above, 0] + own
            weighed[number, 1], weighed[number, 2] = min(weighed[above, 1], own), max(weighed[above, 2], own)
            weighed[number, 3] = 0.6 * weighed[above, 3] + own


@helper
def _logit(value: float) -> int:
    return int(min(max(128 + 10 * value, 0), 255))


@kernel
def describe_names(blocks: Array, elements: Array, pages: Array, weighed: Array, features: Array) -> None:
    for page in pages:
        total, size = 0.0, 1.0
        for block in blocks[page.first_block : page.end_block]:
            total += weighed[block.element, 0] * (block.size - block.link_size)
            size += block.size - block.link_size
        for number in range(page.first_block, page.end_block):
            at = blocks[number].element
            path, outer = weighed[at, 0], weighed[elements[at].outer, 0]
            own = (
                _logit(path), _logit(path - total / size), _logit(2 * (path - outer)),
                _logit(2 * weighed[at, 1]), _logit(2 * weighed[at, 2]), _logit(2 * weighed[at, 3]),
            )  # fmt: skip
            put(features, 0, number, own)
