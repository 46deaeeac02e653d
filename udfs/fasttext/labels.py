"""The likeliest label of a hidden vector, under each of fastText's losses."""

import math

import numpy as np
from numpy import float32

from glothouse.udfs.buffers import Array
from glothouse.udfs.fasttext.file import HIERARCHICAL, SOFTMAX
from glothouse.udfs.fasttext.weights import Weights
from glothouse.udfs.machine import helper, kernel

_FLOOR = 1e-5  # fastText adds this to a probability before it takes the logarithm
_NEGLIGIBLE = -25  # a score this far under the best adds nothing that float32 can hold
_BLOCK = 128


def choose_labels(weights: Weights, sums: Array, counts: Array) -> tuple[Array, Array]:
    """Each text's label and its probability. A text without any row gets the label -1. `sums` is changed."""
    labels, probabilities = np.empty(len(counts), np.int32), np.empty(len(counts), np.float32)
    sums *= (1 / np.maximum(counts, 1)).astype(np.float32)[:, None]
    if weights.loss == HIERARCHICAL:
        nodes, chances = np.empty((2, len(weights.outputs)))
        _search_trees(weights, sums, nodes, chances, labels, probabilities)
    else:
        # BLAS is given one shape only, so that no result depends on the size of its batch.
        hidden, scores = (
            np.zeros((_BLOCK, sums.shape[1]), np.float32),
            np.empty((_BLOCK, len(weights.outputs)), np.float32),
        )
        for block in (slice(start, start + _BLOCK) for start in range(0, len(sums), _BLOCK)):
            hidden[: len(sums[block])] = sums[block]
            np.matmul(hidden, weights.outputs.T, scores)
            _pick_best(scores, weights.loss == SOFTMAX, labels[block], probabilities[block])
    return np.where(counts > 0, labels, np.int32(-1)), np.minimum(probabilities, 1) * (counts > 0)


@kernel
def _search_trees(weights: Weights, hidden: Array, nodes: Array, chances: Array, labels: Array, found: Array) -> None:
    for index in range(len(labels)):
        labels[index], found[index] = _search_tree(weights, hidden[index], nodes, chances)


@kernel
def _pick_best(scores: Array, is_softmax: bool, labels: Array, found: Array) -> None:
    for index in range(len(labels)):
        labels[index], found[index] = _softmax(scores[index]) if is_softmax else _best_sigmoid(scores[index])


@helper
def _dot(matrix: Array, row: int, hidden: Array) -> float32:
    a = b = c = d = float32(0)
    values = matrix[row]
    for quarter in range(len(hidden) // 4):
        a += values[4 * quarter] * hidden[4 * quarter]
        b += values[4 * quarter + 1] * hidden[4 * quarter + 1]
        c += values[4 * quarter + 2] * hidden[4 * quarter + 2]
        d += values[4 * quarter + 3] * hidden[4 * quarter + 3]
    return (a + b) + (c + d)


@helper
def _sigmoid(value: float32) -> float32:
    return float32(1) / (float32(1) + float32(math.exp(-value)))


@kernel
def _search_tree(weights: Weights, hidden: Array, nodes: Array, chances: Array) -> tuple[int, float]:
    """Follow the likelier branch first, and come back only to branches that could still win."""
    label_count = len(weights.outputs)
    best, best_chance = -1, 0.0
    nodes[0], chances[0], waiting = 2 * label_count - 2, 1.0, 1
    while waiting:
        waiting -= 1
        node, chance = int(nodes[waiting]), chances[waiting]
        while node >= label_count and chance > best_chance:
            inner = node - label_count
            right = _sigmoid(_dot(weights.outputs, inner, hidden))
            side = int(right > 0.5)
            nodes[waiting] = weights.tree[inner, 1 - side]
            chances[waiting] = chance * (min(right, 1 - right) + _FLOOR)
            waiting += 1
            node, chance = weights.tree[inner, side], chance * (max(right, 1 - right) + _FLOOR)
        if chance > best_chance:
            best, best_chance = node, chance
    return best, best_chance


@kernel
def _softmax(scores: Array) -> tuple[int, float]:
    best, highest = 0, scores[0]
    for label in range(len(scores)):
        if scores[label] >= highest:
            best, highest = label, scores[label]
    total = 0.0
    for score in scores:
        if score - highest > _NEGLIGIBLE:
            total += math.exp(score - highest)
    return best, 1 / total + _FLOOR


@kernel
def _best_sigmoid(scores: Array) -> tuple[int, float]:
    """fastText reads this sigmoid from a table of 512 steps between -8 and 8; the last of equals wins."""
    best, best_step = 0, -1
    for label, score in enumerate(scores):
        step = -1 if score < -8 else 513 if score > 8 else int((score + float32(8)) * float32(32))
        if step >= best_step:
            best, best_step = label, step
    chance = 0.0 if best_step < 0 else 1.0 if best_step > 512 else _sigmoid(float32(best_step / 32 - 8))
    return best, float(chance) + _FLOOR
