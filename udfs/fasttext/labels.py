"""The likeliest label of a hidden vector, under each of fastText's losses."""

import math

from numpy import float32

from glothouse.udfs.buffers import Array
from glothouse.udfs.fasttext.file import HIERARCHICAL, SOFTMAX
from glothouse.udfs.fasttext.weights import Weights
from glothouse.udfs.machine import helper, kernel

_FLOOR = 1e-5  # fastText adds this to a probability before it takes the logarithm


@kernel
def choose_labels(
    weights: Weights, sums: Array, counts: Array, work: Array, labels: Array, probabilities: Array
) -> None:
    """`work` has two rows as long as the labels. A text without any row gets the label -1."""
    for index in range(len(counts)):
        label, probability = -1, 0.0
        if counts[index]:
            hidden, scale = sums[index], float32(1 / counts[index])
            for column in range(len(hidden)):
                hidden[column] *= scale
            if weights.loss == HIERARCHICAL:
                label, probability = _search_tree(weights, hidden, work[0], work[1])
            elif weights.loss == SOFTMAX:
                label, probability = _softmax(weights.outputs, hidden, work[0])
            else:
                label, probability = _best_sigmoid(weights.outputs, hidden)
        labels[index], probabilities[index] = label, min(probability, 1.0)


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
def _softmax(outputs: Array, hidden: Array, scores: Array) -> tuple[int, float]:
    best = 0
    for label in range(len(outputs)):
        scores[label] = _dot(outputs, label, hidden)
        if scores[label] >= scores[best]:
            best = label
    total = 0.0
    for label in range(len(outputs)):
        total += math.exp(float32(scores[label] - scores[best]))
    return best, 1 / total + _FLOOR


@kernel
def _best_sigmoid(outputs: Array, hidden: Array) -> tuple[int, float]:
    """fastText reads this sigmoid from a table of 512 steps between -8 and 8; the last of equals wins."""
    best, best_step = 0, -1
    for label in range(len(outputs)):
        score = _dot(outputs, label, hidden)
        step = -1 if score < -8 else 513 if score > 8 else int((score + float32(8)) * float32(32))
        if step >= best_step:
            best, best_step = label, step
    chance = 0.0 if best_step < 0 else 1.0 if best_step > 512 else _sigmoid(float32(best_step / 32 - 8))
    return best, float(chance) + _FLOOR
