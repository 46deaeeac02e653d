"""The hidden vector of each text: the mean of the rows of its words and word n-grams."""

import numpy as np
from numpy import int32, int64, uint32, uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.fasttext import words
from glothouse.udfs.fasttext.rows import Jobs, add_rows, buckets_to_rows, has_row, job
from glothouse.udfs.fasttext.subwords import FNV_BASIS, FNV_PRIME, Window, signed
from glothouse.udfs.fasttext.weights import Weights
from glothouse.udfs.fasttext.words import Block, Memo
from glothouse.udfs.machine import helper, kernel, prefetch

ENDING = np.frombuffer(b" " + words.END_TOKEN + b" ", np.uint8)
_WORD_NGRAM_FACTOR = uint64(116049371)


@kernel
def join_texts(data: Array, offsets: Array, text: Array, ends: Array) -> None:
    """Copy the texts end to end, each followed by the token that fastText makes of a newline."""
    at = 0
    for index in range(len(ends)):
        start, size = offsets[index], offsets[index + 1] - offsets[index]
        for byte in range(size):
            text[uint64(at + byte)] = data[uint64(start + byte)]
        for byte in range(len(ENDING)):
            text[uint64(at + size + byte)] = ENDING[byte]
        ends[index] = at = at + size + len(ENDING)


@kernel
def embed(
    weights: Weights, memo: Memo, block: Block, window: Window, jobs: Jobs, history: Array | None,
    text: Array, ends: Array, spelled: Array, word_sums: Array, ngram_sums: Array, counts: Array,
) -> None:  # fmt: skip
    """Sum each text's rows and count them. Two sums, so that block ends cannot change the order of adding."""
    at = current = 0
    if history is not None:  # without it, what only word n-grams need is not even compiled
        history[0] = uint64(len(ends))
    while current < len(ends):
        word_count, at = words.find_words(text, at, ends[-1], block)
        new_count = words.recall(memo, block, text, word_count)
        words.fill_notes(weights, memo, block, window, jobs, text, new_count, spelled)
        current, queued = _queue_words(memo, block, word_count, ends, current, counts, jobs.queue)
        add_rows(memo.sums, jobs.queue, queued, word_sums)
        if history is not None:
            queued = _queue_word_ngrams(weights, block, queued, history, text, counts, jobs.queue)
            buckets_to_rows(weights, jobs.queue[:queued])
            add_rows(weights.inputs, jobs.queue, queued, ngram_sums)


@kernel
def _queue_words(
    memo: Memo, block: Block, word_count: int, ends: Array, current: int, counts: Array, queue: Array
) -> tuple[int, int]:
    """Queue the words that count. They are also listed in `block.new_words`, their texts in `block.slots`."""
    queued = 0
    for word in range(word_count):
        prefetch(memo.keys, 4 * block.notes[word + 16])
        note = block.notes[word]
        # An end token inside a text ends it early: skip what follows.
        if memo.kinds[note] == words.LABEL or (current and block.edges[2 * word] < ends[uint64(current - 1)]):
            continue
        queue[uint64(queued)] = job(note, current)
        block.new_words[uint64(queued)], block.slots[uint64(queued)] = word, current
        queued += 1
        counts[uint64(current)] += memo.counts[note]
        current += memo.kinds[note] == words.END
    return current, queued


@helper
def _word_hash(text: Array, start: int, size: int) -> uint64:
    state = FNV_BASIS
    for at in range(start, start + size):
        state = uint32((state ^ signed(text[uint64(at)])) * FNV_PRIME)
    return uint64(int64(int32(state)))


@kernel
def _queue_word_ngrams(
    weights: Weights, block: Block, word_count: int, history: Array, text: Array, counts: Array, queue: Array
) -> int:
    """`history` holds the last word's text, the words so far in that text, and hashes of the last n words."""
    queued, hashes = 0, history[1:]
    for index in range(word_count):
        start, size = words.word_span(block, block.new_words[index])
        latest, target = _word_hash(text, start, size), uint64(block.slots[index])
        history[1] = history[1] + uint64(1) if history[0] == target else uint64(1)
        history[0] = target
        for length in range(min(int(int64(history[1])), weights.word_ngrams), 1, -1):
            hashes[length] = hashes[length - 1] * _WORD_NGRAM_FACTOR + latest
            bucket = hashes[length] % uint64(weights.buckets)
            queue[queued] = job(bucket, target)
            counts[target] += has_row(weights, bucket)
            queued += has_row(weights, bucket)
        hashes[1] = latest
    return queued
