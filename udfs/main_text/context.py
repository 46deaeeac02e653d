"""Where a block stands among those that are believed to be main text. Each round of the model revises the belief."""

import numpy as np
from numba import int64

from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.main_text.blocks import STOP
from glothouse.udfs.main_text.columns import put, scale, share, signed_scale
from glothouse.udfs.main_text.features import LEVELS, size_of
from glothouse.udfs.main_text.tree import Record
from glothouse.udfs.main_text.vocabulary import H1, H4

COUNT = 7 + 6 + 8 + 6 + 3 * (LEVELS + 1) + 2 * 4 + 2 * 8 + 7
# A block's mass is its size times the belief in it, in whole numbers, so that no page's sums round another's.
GROUP = np.dtype([(name, np.int64) for name in ("count", "size", "mass", "runs", "last")])
# `held` is the mass of an element's nearest blocks. `joints` are its common ancestors with the core and the headline.
# `branches` are its greatest ancestors that lie beside the middle of the page's mass, and beside the headline.
STANDING = np.dtype(
    [
        ("held", np.int64),
        *((name, np.int32) for name in ("core_joint", "headline_joint", "middle_branch", "headline_branch")),
    ]
)
SURE = 255


@kernel
def first_belief(blocks: Array, beliefs: Array) -> None:
    """Long sentences without links."""
    for number in range(len(blocks)):
        block = blocks[number]
        plain = block.size - block.link_size
        length = min(plain * (2 if block.last == STOP else 1) / 200, 1)
        beliefs[number] = SURE * length * plain / max(block.size, 1)


@kernel
def describe(
    blocks: Array, elements: Array, pages: Array, totals: Array, echoes: Array, beliefs: Array,
    masses: Array, groups: Array, standings: Array, features: Array,
) -> None:  # fmt: skip
    for page in pages:
        if page.first_block == page.end_block:
            continue
        core = _gather(page, blocks, elements, echoes, beliefs, masses, groups, standings)
        headline = page.headline if page.headline >= 0 else page.first_block
        whole = masses[page.end_block] - masses[page.first_block]
        middle, heaviest = _middle(page, masses), _heaviest(page, groups)
        _find_joints(page, elements, elements[core], middle, headline, standings)
        overview = _overview(page, blocks, totals, beliefs, whole, heaviest)
        section = section_end = int64(page.first_block)
        for number in range(page.first_block, page.end_block):
            block, group = blocks[number], groups[echoes[number].group]
            row = put(features, 0, number, _near(number, page, totals, beliefs, masses))
            row = put(features, row, number, _along(number, page, headline, elements[core], totals, masses))
            mass_before = masses[echoes[number].group] - masses[headline]
            row = put(features, row, number, _alike(group, mass_before, whole, heaviest))
            if number == section_end:
                section, section_end = number, _next_heading(number + 1, page, blocks, elements)
            in_section = _section(number, section, section_end, blocks, elements, totals, beliefs, masses)
            row = put(features, row, number, in_section)
            container = elements[block.element]
            for _ in range(LEVELS):
                container = elements[container.outer]
                row = put(features, row, number, _inside(container, number, whole, totals, masses))
            standing, entries = standings[block.element], elements[elements[elements[block.element].entry].outer]
            row = put(features, row, number, _inside(entries, number, whole, totals, masses))
            for joint in standing.core_joint, standing.headline_joint:
                row = put(features, row, number, _inside(elements[joint], number, whole, totals, masses))
                row = put(features, row, number, (scale(elements[block.element].depth - elements[joint].depth),))
            for branch, beside in (standing.middle_branch, middle), (standing.headline_branch, int64(headline)):
                row = put(features, row, number, _inside(elements[branch], number, whole, totals, masses))
                row = put(features, row, number, _branch(elements[branch], beside, totals, beliefs, masses))
            put(features, row, number, overview)


@helper
def _gather(
    page: Record,
    blocks: Array,
    elements: Array,
    echoes: Array,
    beliefs: Array,
    masses: Array,
    groups: Array,
    standings: Array,
) -> int:
    """Add the masses up, and give the page's core: the element that directly holds the most."""
    core: int = page.root
    for number in range(page.first_block, page.end_block):
        block, group = blocks[number], groups[echoes[number].group]
        mass = int64(block.size) * beliefs[number]
        masses[number + 1] = masses[number] + mass
        group.count, group.size, group.mass = group.count + 1, group.size + block.size, group.mass + mass
        group.runs, group.last = group.runs + (group.count == 1 or group.last < number - 1), number
        element = elements[block.element]
        holder = block.element if element.end_block - element.first_block > 1 else element.outer
        for part in 2, 1:
            standings[holder].held += part * mass
            core = holder if standings[holder].held > standings[core].held else core
            holder = elements[holder].outer
    return core


@helper
def _middle(page: Record, masses: Array) -> int:
    """The block in which half of the page's mass is reached."""
    number = int64(page.first_block)
    while 2 * masses[number + 1] < masses[page.first_block] + masses[page.end_block]:
        number += 1
    return int(number)


@helper
def _heaviest(page: Record, groups: Array) -> int:
    most = 0
    for number in range(page.first_block, page.end_block):
        most = max(most, groups[number].mass)
    return most


@helper
def _overview(page: Record, blocks: Array, totals: Array, beliefs: Array, whole: int, heaviest: int) -> tuple[int, ...]:
    """What the believed text is like. Teasers are main text on a page that has nothing better."""
    sure = linked = ended = squares = 0
    for number in range(page.first_block, page.end_block):
        block, belief = blocks[number], int64(beliefs[number])
        mass = belief * block.size
        sure, linked = sure + mass * belief, linked + belief * block.link_size
        ended, squares = ended + mass * (block.last == STOP), squares + mass * block.size
    size = int64(totals[page.end_block].size - totals[page.first_block].size)
    return (
        scale(whole / SURE), share(sure, SURE * whole), share(whole, SURE * size), share(heaviest, whole),
        share(linked, whole), share(ended, whole), scale(squares / (whole + 1)),
    )  # fmt: skip


@helper
def _branch(element: Record, beside: int, totals: Array, beliefs: Array, masses: Array) -> tuple[int, ...]:
    first, end, size = element.first_block, element.end_block, size_of(element, totals)
    return (
        scale(size), share(totals[end].link_size - totals[first].link_size, size), int64(beliefs[first]),
        signed_scale(first - beside), signed_scale((masses[first] - masses[beside]) / SURE),
    )  # fmt: skip


@helper
def _holds(element: Record, block: int) -> bool:
    return bool(element.first_block <= block < element.end_block)


@helper
def _find_joints(page: Record, elements: Array, core: Record, middle: int, headline: int, standings: Array) -> None:
    for number in range(page.root, page.end_element):
        element, own = elements[number], standings[number]
        if element.end_block:
            holds_core = element.first_block <= core.first_block and core.end_block <= element.end_block
            own.core_joint = number if holds_core else standings[element.parent].core_joint
            own.headline_joint = number if _holds(element, headline) else standings[element.parent].headline_joint
            parent = max(element.parent, page.root)
            own.middle_branch = number if _holds(elements[parent], middle) else standings[parent].middle_branch
            own.headline_branch = number if _holds(elements[parent], headline) else standings[parent].headline_branch


@helper
def _next_heading(number: int, page: Record, blocks: Array, elements: Array) -> int:
    while number < page.end_block and not H1 <= elements[blocks[number].element].block_tag <= H4:
        number += 1
    return number


@helper
def _section(
    number: int, start: int, end: int, blocks: Array, elements: Array, totals: Array, beliefs: Array, masses: Array
) -> tuple[int, ...]:
    return (
        _mean(start, end, totals, masses), int64(beliefs[start]), scale(end - start),
        scale(number - start), scale(blocks[start].size), int64(elements[blocks[start].element].block_tag),
    )  # fmt: skip


@helper
def _alike(group: Record, mass_before: int, whole: int, heaviest: int) -> tuple[int, ...]:
    """An article's paragraphs come in a few runs soon after the headline, and comments or teasers in many."""
    return (
        scale(group.count), scale(group.size / group.count), scale(group.runs), share(group.runs, group.count),
        share(group.mass, SURE * group.size), share(group.mass, whole), signed_scale(mass_before / SURE),
        share(group.mass, heaviest),
    )  # fmt: skip


@helper
def _mean(start: int, end: int, totals: Array, masses: Array) -> int:
    return share(masses[end] - masses[start], SURE * int64(totals[end].size - totals[start].size))


@helper
def _near(number: int, page: Record, totals: Array, beliefs: Array, masses: Array) -> tuple[int, ...]:
    first, end, after = page.first_block, page.end_block, number + 1
    return (
        int64(beliefs[number]),
        _mean(max(number - 1, first), number, totals, masses), _mean(after, min(after + 1, end), totals, masses),
        _mean(max(number - 3, first), number, totals, masses), _mean(after, min(after + 3, end), totals, masses),
        _mean(max(number - 10, first), number, totals, masses), _mean(after, min(after + 10, end), totals, masses),
    )  # fmt: skip


@helper
def _along(number: int, page: Record, headline: int, core: Record, totals: Array, masses: Array) -> tuple[int, ...]:
    start, end = masses[page.first_block], masses[page.end_block]
    outside = min(number - core.first_block, 0) + max(number + 1 - core.end_block, 0)
    return (
        share(masses[number] - start, end - start),
        scale((end - masses[number + 1]) / SURE),
        signed_scale((masses[number] - masses[headline]) / SURE),
        _mean(min(number, headline), max(number, headline), totals, masses),
        signed_scale(outside),
        share(masses[core.end_block] - masses[core.first_block], end - start) // 6,
    )


@helper
def _inside(element: Record, number: int, whole: int, totals: Array, masses: Array) -> tuple[int, ...]:
    start, end = masses[element.first_block], masses[element.end_block]
    return (
        share(end - start, SURE * int64(size_of(element, totals))),
        share(end - start, whole),
        share(masses[number] - start, end - start),
    )
