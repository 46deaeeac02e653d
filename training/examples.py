"""Pages as blocks, each with a label and a weight."""

import zlib
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from glothouse.udfs.buffers import Array
from glothouse.udfs.main_text import vocabulary
from glothouse.udfs.main_text.batch import Batch, Parsed
from training.alignment import matched_shares, words
from training.pages import Page

FOLDS = 5
_SOURCE_WEIGHTS = {"wcxb": 1.0, "fundus": 2.0, "snippets": 0.7, "crawled": 1.0}
_LEAST_FOUND = 0.6  # of a published text in its page, or else the page was saved without it
_PASSAGE = 10  # words
_PROSE = 100  # a first belief
_LEAST_CUT_OFF = 800  # in size: less may be a note on the author or an appeal
_MOSTLY, _LEAD_WITHIN = 48, 8  # a share out of 64, and blocks


class Example(NamedTuple):
    site: str
    parsed: Parsed
    labels: Array  # for each block, the share that is main text
    weights: Array

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS


def labelled(page: Page, parsed: Parsed) -> Example:
    batch = Batch([parsed])
    texts = batch.texts(slice(None))
    blocks = list(map(words, texts))
    counts = np.array(list(map(len, blocks)), int)
    labels, *others = (_with_copies(matched_shares(blocks, text), counts, batch) for text in page.texts)
    if others:
        labels, trust = _weak(page, texts, np.where(_is_lead(batch), np.maximum(labels, *others), labels), *others)
        if (headline := batch.pages["headline"][0]) >= 0:
            labels[headline] = 0  # as in the published texts: it is the title
    else:
        trust = np.full(len(labels), float(labels @ counts > _LEAST_FOUND * len(words(page.texts[0]))))
    trust[_skipped_structure(labels, batch) | _cut_off(labels, batch)] = 0
    return Example(page.site, parsed, labels, _SOURCE_WEIGHTS[page.source] * trust * _importance(labels, counts))


def _skipped_structure(labels: Array, batch: Batch) -> Array:
    """Code and tables that a main text leaves out from its midst. We want them, so that is no lesson."""
    is_main = labels > 0.5
    is_amid = (np.cumsum(is_main) > 0) & (np.cumsum(is_main[::-1])[::-1] > 0)
    tags = batch.elements["block_tag"][batch.blocks["element"]]
    is_plain = 2 * batch.blocks["link_size"] < batch.blocks["size"]
    return np.asarray(np.isin(tags, [vocabulary.PRE, vocabulary.TR]) & is_plain & is_amid & ~is_main)


def prose_sizes(batch: Batch) -> Array:
    """0 for a block that does not look like prose."""
    return np.asarray(batch.blocks["size"] * (batch.first_beliefs() > _PROSE))


def left_out(labels: Array, batch: Batch) -> Array:
    """The blocks that a main text lacks, though they have the same path as most of its prose."""
    groups, main = batch.echoes["group"], prose_sizes(batch) * (labels > 0.5)
    return np.asarray((2 * np.bincount(groups, main)[groups] > main.sum()) & (labels <= 0.5))


def _cut_off(labels: Array, batch: Batch) -> Array:
    """Many a main text stops early, in the middle of an article or a thread. That is no lesson either."""
    prose = prose_sizes(batch)
    main = prose * (labels > 0.5)
    is_rest = left_out(labels, batch) & (np.cumsum(main) == main.sum())
    return np.asarray(is_rest & (prose @ is_rest > _LEAST_CUT_OFF))


def _is_lead(batch: Batch) -> Array:
    """The summary under a headline, which the page also gives as its description. trafilatura often loses it."""
    distances = np.arange(len(batch.blocks)) - batch.pages["headline"][0]
    is_summary = (batch.echoes["in_description"] > _MOSTLY) & (prose_sizes(batch) > 0)
    return np.asarray(is_summary & (distances > 0) & (distances <= _LEAD_WITHIN))


def _with_copies(labels: Array, counts: Array, batch: Batch) -> Array:
    """Which copies of a passage the main text took cannot be told, so they are the first in each part of the layout."""
    copies, found = defaultdict(list), labels.copy()
    for number in np.flatnonzero(counts >= _PASSAGE):
        copies[batch.echoes["original"][number]].append(number)
    for numbers in (np.array(one) for one in copies.values() if len(one) > 1):
        best_first, groups = np.sort(labels[numbers])[::-1], batch.echoes["group"][numbers]
        for alike in (numbers[groups == group] for group in np.unique(groups)):
            found[alike] = best_first[: len(alike)]
    return found


def _importance(labels: Array, counts: Array) -> Array:
    """About what a wrong choice takes from the page's F1. Each page counts alike, and a heading more than its words."""
    return (counts + 1) / (labels @ counts + 0.1 * counts.sum() + 30)


def _weak(page: Page, texts: list[str], precise: Array, generous: Array) -> tuple[Array, Array]:
    """Where the two extractors differ, trafilatura is believed a little. The page's own checks overrule both."""
    labels, trust = precise.copy(), np.where(abs(precise - generous) < 0.5, 1.0, 0.5)
    for snippets, label in (page.unwanted, 0), (page.wanted, 1):
        for snippet in snippets:
            holders = [number for number, text in enumerate(texts) if snippet in text]
            if len(holders) == 1:
                labels[holders], trust[holders] = label, 2
    return labels, trust
