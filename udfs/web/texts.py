"""Take lines out of a text without making a list of them, which is slow and can take twenty times the text."""

import numpy as np
import pyarrow as pa
from numpy import uint64

from glothouse.udfs import tally
from glothouse.udfs.arguments import with_settings
from glothouse.udfs.buffers import Array, string_buffers, strings
from glothouse.udfs.declare import udf
from glothouse.udfs.machine import helper, kernel
from glothouse.udfs.scanning import find_byte, hash_bytes
from glothouse.udfs.tally import Tally
from glothouse.udfs.utf8 import decode
from glothouse.udfs.web import lines, tokenizer
from glothouse.udfs.web.classes import LETTER_OR_MARK, SPACE, STRIPPED, WHITE
from glothouse.udfs.web.source import BY_SPACES, Source, longest, source_of
from glothouse.udfs.web.splitting import count_words

_LF, _CR = b"\n\r"


@udf(["TEXT"], "STRUCT(text TEXT, is_repeat BOOLEAN)[]", arrow=True)
def trimmed_lines(texts: pa.Array) -> pa.Array:
    """A text's lines at any of Python's line boundaries, trimmed, each with whether an earlier one is the same."""
    lines: list[str] = []
    is_repeat: list[bool] = []
    bounds = [0]
    for text in texts.to_pylist():
        own, firsts = list(map(str.strip, text.splitlines())), dict[str, int]()
        is_repeat += [firsts.setdefault(line, number) != number for number, line in enumerate(own)]
        lines += own
        bounds.append(len(lines))
    rows = pa.StructArray.from_arrays(
        [pa.array(lines, pa.string()), pa.array(is_repeat, pa.bool_())], ["text", "is_repeat"]
    )
    return pa.ListArray.from_arrays(np.array(bounds, np.int32), rows)


@udf(["TEXT", "BIGINT", "BOOLEAN"], "TEXT", arrow=True)
@with_settings
def post_scraped(texts: pa.Array, min_letters: int, drops_repeats: bool) -> pa.Array:
    """Fine PT-PT's post-scraping: trimmed lines with enough letters, and each only once."""
    source = source_of(texts, False)
    return _chosen_lines(source, min_letters, 0, SPACE, longest(source), drops_repeats)


@udf(["TEXT", "TEXT", "BIGINT", "BIGINT"], "TEXT", arrow=True)
def lines_with_words(texts: pa.Array, languages: pa.Array, min_words: pa.Array, longest_word: pa.Array) -> pa.Array:
    """The trimmed lines that have so many words, and no word of more characters than the longest."""
    return _with_words(texts, tokenizer.dialects(languages), min_words, longest_word)


@with_settings
def _with_words(texts: pa.Array, dialect: str, min_words: int, longest_word: int) -> pa.Array:
    """English has no use for the slower count, which finds the words of scripts without spaces."""
    source = source_of(texts, dialect not in ("en", *BY_SPACES))
    return _chosen_lines(source, 0, min_words, WHITE if dialect == "en" else SPACE, longest_word, False)


def _chosen_lines(source: Source, *settings: *tuple[int, int, int, int, bool]) -> pa.Array:
    output = np.empty(source.offsets[-1] - source.offsets[0] + 1, np.uint8)
    bounds = np.zeros(len(source.offsets), np.int32)
    _choose(source, *settings, tally.new_tally(longest(source)), output, bounds)
    return strings(output, bounds)


@kernel
def _choose(
    source: Source, min_letters: int, min_words: int, space: int, longest_word: int, drops_repeats: bool,
    seen: Tally, output: Array, bounds: Array,
) -> None:  # fmt: skip
    data, table, size = source.data, source.table, 0
    for text in range(len(bounds) - 1):
        at, end = source.offsets[text], source.offsets[text + 1]
        slots = tally.clear(seen, _most_lines(data, at, end, min_letters)) if drops_repeats else 0
        while at < end:
            stop, following = lines.line_end(data, table, at, end)
            (start, stop), at = lines.trimmed(data, table, at, stop, STRIPPED), following
            if (
                _has_letters(data, table, start, stop, min_letters)
                and count_words(source, start, stop, space, min_words) >= min_words
                and not _has_word_over(data, table, start, stop, longest_word)
                and not (drops_repeats and tally.add(seen, slots, hash_bytes(data, start, stop)) > 1)
            ):
                size = _add_line(data, start, stop, output, size)
        bounds[text + 1] = size = max(size - 1, bounds[text])


@kernel
def _most_lines(data: Array, start: int, stop: int, min_letters: int) -> int:
    count = np.int32(1)
    for at in range(start, stop):  # the last bytes of line breaks
        byte = data[uint64(at)]
        count = np.int32(count + ((byte < 0x20) | (byte == 0x85) | (byte == 0xA8) | (byte == 0xA9)))
    return min(int(count), (stop - start) // max(min_letters, 1) + 1)


@kernel
def _has_letters(data: Array, table: Array, at: int, stop: int, count: int) -> bool:
    while 0 < count <= stop - at:
        code, at = decode(data, at)
        count -= table[uint64(code)] & LETTER_OR_MARK != 0
    return count <= 0


@kernel
def _has_word_over(data: Array, table: Array, at: int, stop: int, most: int) -> bool:
    chars, searched = 0, at
    while chars <= most < chars + stop - at:
        if not chars and at >= searched:  # no such word ends before a space that is within so many bytes
            searched = space = at + most
            while space > at and data[uint64(space)] != ord(" "):
                space -= 1
            if space > at:
                searched = at = space + 1
                continue
        code, at = decode(data, at)
        chars = 0 if table[uint64(code)] & WHITE else chars + 1
    return chars > most


@udf(["TEXT"], "TEXT", arrow=True)
def without_symbol_lines(texts: pa.Array) -> pa.Array:
    """Each run of lines of only pipes and spaces becomes two empty lines. Line ends become LF, and a last one goes."""
    data, offsets = string_buffers(texts)
    output, bounds = np.empty(offsets[-1] - offsets[0] + 1, np.uint8), np.zeros(len(offsets), np.int32)
    _blank_symbol_lines(data, offsets, output, bounds)
    return strings(output, bounds)


@kernel
def _blank_symbol_lines(data: Array, offsets: Array, output: Array, bounds: Array) -> None:
    size = 0
    for text in range(len(bounds) - 1):
        at, end, feed, carriage, is_in_run = offsets[text], offsets[text + 1], -1, -1, False
        while at < end:
            feed = feed if feed >= at else find_byte(data, at, end, _LF)
            carriage = carriage if carriage >= at else find_byte(data, at, end, _CR)
            stop = min(feed, carriage)
            is_symbols = _is_symbols(data, at, stop)
            if not is_symbols:
                size = _add_line(data, at, stop, output, size)
            elif not is_in_run:
                output[size : size + 2], size = _LF, size + 2
            at, is_in_run = stop + 1 + (carriage + 1 == feed), is_symbols
        bounds[text + 1] = size = max(size - 1, bounds[text])


@helper
def _is_symbols(data: Array, at: int, stop: int) -> bool:
    has_pipe = False
    while at < stop and (data[at] == ord("|") or data[at] == ord(" ")):
        has_pipe, at = has_pipe or data[at] == ord("|"), at + 1
    return has_pipe and at == stop


@helper
def _add_line(data: Array, start: int, stop: int, output: Array, size: int) -> int:
    for byte in range(stop - start):
        output[uint64(size + byte)] = data[uint64(start + byte)]
    output[size + stop - start] = _LF
    return size + stop - start + 1
