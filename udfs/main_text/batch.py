"""Some pages, cut into blocks and ready to be described."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from glothouse.udfs.buffers import Array
from glothouse.udfs.main_text import blocks, context, features, names, tree
from glothouse.udfs.main_text.vocabulary import MARK_COUNT

OWN_ROWS = slice(0, features.COUNT)
NAME_ROWS = slice(OWN_ROWS.stop, OWN_ROWS.stop + features.NAME_COUNT)
CONTEXT_ROWS = slice(NAME_ROWS.stop, NAME_ROWS.stop + context.COUNT)


class Parsed(NamedTuple):
    body: bytes  # one element, as XML
    title: str
    description: str


class Headline(NamedTuple):
    text: str = ""
    offset: int | None = None  # in its page's body


class Batch:
    def __init__(self, parsed: Sequence[Parsed]) -> None:
        markup = np.frombuffer(b"".join([*(page.body for page in parsed), tree.PADDING]), np.uint8)
        self.elements, tags = tree.read(markup, len(parsed))
        self.words = names.read(markup, self.elements)
        self.text, self.blocks, self.pages = blocks.cut(markup, self.elements, tags, len(parsed))
        count = len(self.blocks)
        self.features = np.empty((CONTEXT_ROWS.stop, count), np.uint8)
        self._totals, self.echoes = np.zeros(count + 1, features.TOTAL), np.zeros(count, features.ECHO)
        features.add_up(self.blocks, self.elements, self._totals)
        self._find_echoes([text.encode() for page in parsed for text in (page.title, page.description)])
        marks = np.empty((len(self.elements), MARK_COUNT), np.uint8)
        features.inherit_marks(self.elements, self.pages, self._totals, marks)
        features.describe(self.blocks, self.elements, self.pages, self._totals, self.echoes, marks, self.features)

    def _find_echoes(self, heads: list[bytes]) -> None:
        joined, bounds = (
            np.frombuffer(bytearray().join([*heads, tree.PADDING]), np.uint8),
            np.cumsum([0, *map(len, heads)]),
        )
        grams = np.empty(features.GRAMS, np.uint8)
        features.compare_with_head(
            self.text, self.blocks, self.elements, self.pages, self._totals, joined, bounds, grams, self.echoes
        )
        keys, firsts = np.empty(4 * len(self.blocks), np.int64), np.empty(4 * len(self.blocks), np.int32)
        features.find_repeats(self.blocks, self.elements, self.pages, keys, firsts, self.echoes)
        features.find_entries(self.elements, self.pages, keys, firsts)

    def describe_names(self, weights: Array) -> None:
        weighed = np.empty((len(self.elements), 4), np.float32)
        features.weigh_names(self.elements, self.words, weights, weighed)
        features.describe_names(self.blocks, self.elements, self.pages, weighed, self.features[NAME_ROWS])

    def first_beliefs(self) -> Array:
        beliefs = np.empty(len(self.blocks), np.uint8)
        context.first_belief(self.blocks, beliefs)
        return beliefs

    def describe_context(self, beliefs: Array) -> None:
        masses, groups = np.zeros(len(beliefs) + 1, np.int64), np.zeros(len(beliefs), context.GROUP)
        standings = np.zeros(len(self.elements), context.STANDING)
        context.describe(
            self.blocks, self.elements, self.pages, self._totals, self.echoes, beliefs,
            masses, groups, standings, self.features[CONTEXT_ROWS],
        )  # fmt: skip

    def headlines(self) -> Iterator[Headline]:
        starts = self.elements["attributes"]
        for root, number in self.pages[["root", "headline"]].tolist():
            if number < 0:
                yield Headline()
            else:
                block = self.blocks[number]
                text = self.text[block["start"] : block["end"]].tobytes().decode()
                yield Headline(text, int(starts[block["element"]] - starts[root]))

    def texts(self, numbers: Array | slice) -> list[str]:
        data, chosen = self.text.tobytes(), self.blocks[numbers]
        return [
            data[start:end].decode()
            for start, end in zip(chosen["start"].tolist(), chosen["end"].tolist(), strict=True)
        ]
