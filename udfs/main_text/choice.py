"""From the model's beliefs to a page's text."""

import itertools

import numpy as np
from numba import int64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.main_text.batch import Batch
from glothouse.udfs.main_text.context import SURE
from glothouse.udfs.main_text.tree import Record
from glothouse.udfs.main_text.vocabulary import H1, H4, LI, PRE, TR

OUTCOMES = ("dropped", "copy", "kept", "kept in place")
_DROPPED, _COPY, _KEPT, _KEPT_IN_PLACE = range(4)
_LEAST, _HIGHEST, _REFRAIN = 30, 150, 200  # of SURE
_LONGEST_GAP = 4  # of blocks, in a list or a table that is kept
_SOME_TEXT, _PASSAGE = 10, 50  # sizes


def outcomes(batch: Batch, beliefs: Array) -> Array:
    chosen, copies = np.empty(len(beliefs), np.uint8), np.full(len(beliefs), -1)
    _choose(batch.blocks, batch.elements, batch.pages, batch.echoes, beliefs, copies, chosen)
    return chosen


def joined(batch: Batch, chosen: Array) -> list[bytes]:
    """Each page's kept blocks, one to a line."""
    text, bounds = np.empty(len(batch.text) + len(chosen), np.uint8), np.zeros(len(batch.pages) + 1, np.int64)
    _join(batch.text, batch.blocks, batch.pages, chosen, text, bounds)
    return [text[start:end].tobytes()[:-1] for start, end in itertools.pairwise(bounds)]


@kernel
def _choose(
    blocks: Array, elements: Array, pages: Array, echoes: Array, beliefs: Array, copies: Array, chosen: Array
) -> None:
    for page in pages:
        enough, last_kept = _enough(blocks[page.first_block : page.end_block], beliefs[page.first_block :]), -1
        for number in range(page.first_block, page.end_block):
            chosen[number] = _KEPT if beliefs[number] >= enough else _DROPPED
            if chosen[number] == _KEPT:
                if last_kept >= 0:
                    _keep_between(last_kept, number, blocks, elements, chosen)
                last_kept = number
        for number in range(page.first_block, page.end_block):
            if chosen[number] >= _KEPT and _is_copy(number, blocks, elements, echoes, beliefs, copies, chosen):
                chosen[number] = _COPY


@helper
def _enough(blocks: Array, beliefs: Array) -> float:
    """Doubt lowers the bar. It would be half of the F1 to expect if blocks were independent, but they err together."""
    enough = 0.0
    for _ in range(4):
        found, kept, wanted = 0, 0, _SOME_TEXT * SURE
        for number in range(len(blocks)):
            size, belief = int64(blocks[number].size), int64(beliefs[number])
            found, wanted = found + size * belief * (belief >= enough), wanted + size * belief
            kept += size * SURE * (belief >= enough)
        enough = max(_HIGHEST * (2 * found / (kept + wanted)) ** 2, _LEAST)
    return enough


@helper
def _is_copy(
    number: int, blocks: Array, elements: Array, echoes: Array, beliefs: Array, copies: Array, chosen: Array
) -> bool:
    """A kept passage again in another part of the layout, such as that for small screens, or a doubtful text again,
    such as the label on every product. A refrain is no copy.
    """
    echo, tag = echoes[number], elements[blocks[number].element].block_tag
    if copies[echo.original] < 0:
        copies[echo.original] = echo.group
        return False
    is_elsewhere = blocks[number].size >= _PASSAGE and copies[echo.original] != echo.group
    is_doubtful = beliefs[number] < _REFRAIN and chosen[number] == _KEPT and not H1 <= tag <= H4
    return tag not in (PRE, TR) and (is_elsewhere or is_doubtful)


@helper
def _keep_between(before: int, after: int, blocks: Array, elements: Array, chosen: Array) -> None:
    """Published main texts often skip code, tables and short lists. Between two kept siblings, we do not."""
    for number in range(before + 1, after):
        block, element = blocks[number], elements[blocks[number].element]
        tag, container, is_link = element.block_tag, elements[element.outer], 2 * block.link_size > block.size
        if tag in (TR, LI):
            is_gap = _holds(container, before, after) and after - before <= _LONGEST_GAP
            is_kept = is_gap or (not is_link and _holds(elements[container.outer], before, after))
        else:
            is_structure = tag == PRE or (H1 <= tag <= H4 and number == after - 1)
            is_kept = is_structure and not is_link and _holds(container, before, after)
        if is_kept:
            chosen[number] = _KEPT_IN_PLACE


@helper
def _holds(element: Record, first: int, last: int) -> bool:
    return bool(element.first_block <= first and last < element.end_block)


@kernel
def _join(source: Array, blocks: Array, pages: Array, chosen: Array, text: Array, bounds: Array) -> None:
    at = 0
    for number in range(len(pages)):
        for index in range(pages[number].first_block, pages[number].end_block):
            if chosen[index] >= _KEPT:
                own, target = source[blocks[index].start : blocks[index].end], text[at:]
                for offset in range(len(own)):
                    target[offset] = own[offset]
                target[len(own)] = 10
                at += len(own) + 1
        bounds[number + 1] = at
