"""Words as fixed-size keys, and their place in a model's vocabulary."""

import numpy as np
from numpy import uint64

from glothouse.udfs.buffers import Array
from glothouse.udfs.fasttext.weights import Weights
from glothouse.udfs.machine import helper, kernel, load_u64

Key = tuple[uint64, uint64, uint64]

KEY_BYTES = 24
_MASKS = np.tri(KEY_BYTES + 1, 32, -1, np.uint8) * np.uint8(255)  # row n keeps n bytes
_MIX = (uint64(0x9E3779B97F4A7C15), uint64(0xC2B2AE3D27D4EB4F), uint64(0xD6E8FEB86659FD93))


@helper
def word_key(text: Array, start: int, size: int) -> Key:
    """A word's first bytes, zero-padded. Words hold no NUL, so this is all of a word under KEY_BYTES."""
    mask = 32 * min(size, KEY_BYTES)
    return (
        load_u64(text, start) & load_u64(_MASKS, mask),
        load_u64(text, start + 8) & load_u64(_MASKS, mask + 8),
        load_u64(text, start + 16) & load_u64(_MASKS, mask + 16),
    )


@helper
def key_slot(key: Key, slots: Array) -> uint64:
    mixed = key[0] * _MIX[0] + key[1] * _MIX[1] + key[2] * _MIX[2]
    return (((mixed ^ (mixed >> uint64(32))) * _MIX[0]) >> uint64(32)) & uint64(len(slots) - 1)


@helper
def _next_slot(slot: uint64, slots: Array) -> uint64:
    return (slot + uint64(1)) & uint64(len(slots) - 1)


def hash_table(entry_bytes: Array, entry_offsets: Array) -> Array:
    slots = np.full(1 << (4 * len(entry_offsets)).bit_length(), -1, np.int32)
    _insert_entries(entry_bytes, entry_offsets, slots)
    return slots


@kernel
def _insert_entries(entry_bytes: Array, offsets: Array, slots: Array) -> None:
    for entry in range(len(offsets) - 1):
        slot = key_slot(word_key(entry_bytes, offsets[entry], offsets[entry + 1] - offsets[entry]), slots)
        while slots[slot] >= 0:
            slot = _next_slot(slot, slots)
        slots[slot] = entry


@helper
def find_entry(weights: Weights, text: Array, start: int, size: int) -> int:
    """The word's index in the vocabulary, or -1."""
    key = word_key(text, start, size)
    slot = key_slot(key, weights.entry_slots)
    while weights.entry_slots[slot] >= 0:
        entry = weights.entry_slots[slot]
        at = weights.entry_offsets[entry]
        if weights.entry_offsets[entry + 1] - at == size and word_key(weights.entry_bytes, at, size) == key:
            same = KEY_BYTES
            while same < size and weights.entry_bytes[at + same] == text[start + same]:
                same += 1
            if same >= size:
                return int(entry)
        slot = _next_slot(slot, weights.entry_slots)
    return -1
