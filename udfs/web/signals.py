"""All that the Gopher and FineWeb filters look at, measured on the bytes of a document."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from glothouse.udfs import tally
from glothouse.udfs.arguments import with_settings
from glothouse.udfs.buffers import Array, string_buffers
from glothouse.udfs.declare import fields_of, udf
from glothouse.udfs.equivalence import composed_text
from glothouse.udfs.machine import kernel
from glothouse.udfs.scanning import count_byte, count_chars
from glothouse.udfs.tally import Tally
from glothouse.udfs.web import lines, stop_lists, tokenizer, tokens, words
from glothouse.udfs.web.classes import SPACE
from glothouse.udfs.web.source import BY_SPACES, Source, longest, source_of

_OF_LINES = [
    "chars", "feeds", "hash_signs", "ellipses", "paragraphs", "repeated_paragraphs", "paragraph_chars",
    "pieces", "repeated_pieces", "piece_chars", "lines", "terminated", "short", "line_chars",
    "all_lines", "bullets", "end_ellipses",
]  # fmt: skip
_OF_WORDS = ["words", "content_chars", "content_words", "alphabetic", "sentences", "stop_words"]
_OF_WORDS += [f"{size}_grams" for size in range(2, words.LONGEST_NGRAM + 1)]
_SHARES = {
    "dup_para_frac": ("repeated_paragraphs", "paragraphs"),
    "dup_para_char_frac": ("paragraph_chars", "chars"),
    "dup_line_frac": ("repeated_pieces", "pieces"),
    "dup_line_char_frac": ("piece_chars", "chars"),
    "line_punct_ratio": ("terminated", "lines"),
    "short_line_ratio": ("short", "lines"),
    "char_dup_ratio": ("line_chars", "chars_in_lines"),
    "list_ratio": ("feeds", "words"),
    "mean_word_length": ("content_chars", "content_words"),
    "hash_ratio": ("hash_signs", "words"),
    "ellipsis_ratio": ("ellipses", "words"),
    "bullet_ratio": ("bullets", "all_lines"),
    "end_ellipsis_ratio": ("end_ellipses", "all_lines"),
    "alphabetic_ratio": ("alphabetic", "words"),
    **{f"top_{size}_gram": (f"{size}_grams", "chars") for size in range(2, 5)},
    **{f"duplicated_{size}_n_grams": (f"{size}_grams", "chars") for size in range(5, words.LONGEST_NGRAM + 1)},
}


class _Sought(NamedTuple):
    """All lists of stop words, and which of those words are each text's first and last."""

    data: Array
    offsets: Array
    starts: Array
    stops: Array


@udf(
    ["TEXT", "TEXT", "TEXT", "BIGINT", "BIGINT"],
    """STRUCT(chars INTEGER, lines INTEGER, words INTEGER, content_words INTEGER, sentences INTEGER,
    stop_words INTEGER, dup_para_frac DOUBLE, dup_para_char_frac DOUBLE, dup_line_frac DOUBLE,
    dup_line_char_frac DOUBLE, line_punct_ratio DOUBLE, short_line_ratio DOUBLE, char_dup_ratio DOUBLE,
    list_ratio DOUBLE, mean_word_length DOUBLE, hash_ratio DOUBLE, ellipsis_ratio DOUBLE, bullet_ratio DOUBLE,
    end_ellipsis_ratio DOUBLE, alphabetic_ratio DOUBLE, top_2_gram DOUBLE, top_3_gram DOUBLE, top_4_gram DOUBLE,
    duplicated_5_n_grams DOUBLE, duplicated_6_n_grams DOUBLE, duplicated_7_n_grams DOUBLE,
    duplicated_8_n_grams DOUBLE, duplicated_9_n_grams DOUBLE, duplicated_10_n_grams DOUBLE)""",
    arrow=True,
)
def quality_signals(
    texts: pa.Array, languages: pa.Array, stop_words: pa.Array, short_line_chars: pa.Array, longest_ngram: pa.Array
) -> pa.Array:
    """Counts and shares, named as datatrove's reasons are. `stop_words` has a word on each line.

    The text is measured in normal form C. N-grams go up to 10; those over `longest_ngram` are not counted, and give 0.
    """
    rows = pa.StructArray.from_arrays([composed_text(texts), stop_words], ["text", "stop_words"])
    return _signals(rows, tokenizer.dialects(languages), short_line_chars, longest_ngram)


@with_settings
def _signals(rows: pa.Array, dialect: str, short_line_chars: int, longest_ngram: int) -> pa.Array:
    """Texts in many languages share a call, as each has its own stop words."""
    texts, listings = rows.field("text"), rows.field("stop_words").dictionary_encode()
    lists, chosen = list(map(stop_lists.read, listings.dictionary.to_pylist())), listings.indices.to_numpy()
    source, sought = source_of(texts, dialect not in BY_SPACES), _sought(lists, chosen)
    seen = tally.new_tally(longest(source) + 8 * len(sought.offsets))
    of_lines, of_words = (np.zeros((len(texts), len(names)), np.int64) for names in (_OF_LINES, _OF_WORDS))
    _count_in_lines(source.data, source.offsets, source.table, short_line_chars, seen, of_lines)
    found, (stretch, cells) = tokens.new_tokens(longest(source)), tokens.new_stretch(longest(source))
    block = np.empty(words.BLOCK, np.int32), np.empty(words.BLOCK, np.uint64)
    scratch = stretch, found, words.Room(stretch.opens, cells, np.empty_like(seen.counts), *block), seen
    longest_ngram = min(longest_ngram, words.LONGEST_NGRAM)
    _count_in_words(source, tokenizer.rules(dialect), sought, longest_ngram, *scratch, of_words)

    counts = dict(zip(_OF_LINES + _OF_WORDS, [*of_lines.T, *of_words.T], strict=True))
    counts["chars_in_lines"] = counts["chars"] - counts["feeds"]
    counts["stop_words"] = counts["stop_words"] + stop_lists.count_matching(texts, lists, chosen)
    shares = {name: counts[part] / np.maximum(counts[whole], 1) for name, (part, whole) in _SHARES.items()}
    columns = [shares[name] if name in shares else counts[name].astype(np.int32) for name in _NAMES]
    return pa.StructArray.from_arrays(columns, _NAMES)


def _sought(lists: list[stop_lists.StopWords], chosen: Array) -> _Sought:
    listed = pa.array([word for one in lists for word in one.tokens], pa.string())
    bounds = np.cumsum([0, *(len(one.tokens) for one in lists)])
    return _Sought(*string_buffers(listed), bounds[chosen], bounds[chosen + 1])


@kernel
def _count_in_lines(data: Array, offsets: Array, table: Array, short_chars: int, seen: Tally, results: Array) -> None:
    for text in range(len(results)):
        start, stop = offsets[text], offsets[text + 1]
        feeds, (first, last) = count_byte(data, start, stop, ord("\n")), lines.trimmed(data, table, start, stop, SPACE)
        hash_signs, ellipses = count_byte(data, start, stop, ord("#")), lines.ellipses(data, start, stop)
        counts = (
            (count_chars(data, start, stop), feeds, hash_signs, ellipses)  # noqa: RUF005 - Numba cannot unpack here
            + lines.paragraphs(data, first, last, feeds, seen)
            + lines.pieces(data, table, start, stop, feeds, short_chars, seen)
            + lines.marked_lines(data, table, start, stop)
        )
        for index, count in enumerate(counts):
            results[text, index] = count


@kernel
def _count_in_words(
    source: Source, rules: tokenizer.Rules, sought: _Sought, longest_ngram: int,
    stretch: tokens.Stretch, found: tokens.Tokens, room: words.Room, seen: Tally, results: Array,
) -> None:  # fmt: skip
    joined, places, traits = found
    for text in range(len(results)):
        own, listed = results[text], sought.offsets[sought.starts[text] : sought.stops[text] + 1]
        count, own[1] = tokens.tokenize(source, text, rules, stretch, found)
        own[2], own[3], own[4] = words.word_counts(traits, count)
        own[0], own[5] = count, words.distinct_listed(joined, places, count, sought.data, listed, seen)
        for size in range(2, min(longest_ngram, 4) + 1):
            own[4 + size] = words.top_ngram_chars(joined, places, count, size, room, seen)
        candidates = words.mark_possible_repeats(joined, places, count, room) if longest_ngram > 4 else 0
        for size in range(5, longest_ngram + 1):
            own[4 + size] = words.repeated_ngram_chars(joined, places, count, size, candidates, room)


_NAMES = fields_of(quality_signals)
