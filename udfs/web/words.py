"""Signals over tokens. `joined` has them without the space between, and `places` has where each starts in it."""

from typing import NamedTuple

from numpy import int32, uint8, uint64

from glothouse.udfs import tally
from glothouse.udfs.buffers import Array
from glothouse.udfs.machine import fill, helper, kernel, load_u64
from glothouse.udfs.scanning import bytes_before, count_chars, first_bytes, hash_bytes
from glothouse.udfs.tally import Tally
from glothouse.udfs.units import STEP, mixed
from glothouse.udfs.utf8 import HIGH_BITS, ONES
from glothouse.udfs.web.tokens import ENDS_LINE, ENDS_SENTENCE, HAS_CONTENT, HAS_LETTER, IS_PUNCTUATION

LONGEST_NGRAM, BLOCK = 10, 256
_HEAD = 16  # bytes


class Room(NamedTuple):
    marks: Array  # for each token
    cells: Array  # more than there are tokens
    origins: Array  # for each slot of the tally
    firsts: Array  # for a block of tokens
    keys: Array


@kernel
def word_counts(traits: Array, tokens: int) -> tuple[int, int, int]:
    """Tokens that are more than punctuation, tokens with a letter, and sentences."""
    content = alphabetic = sentences = 0
    has_ended = is_new_line = True
    for token in range(tokens):
        content += traits[token] & HAS_CONTENT != 0
        alphabetic += traits[token] & HAS_LETTER != 0
    for token in range(tokens):
        own = traits[token]
        opens = is_new_line | (has_ended & (own & IS_PUNCTUATION == 0))
        sentences += opens
        has_ended, is_new_line = (has_ended & (not opens)) | (own & ENDS_SENTENCE != 0), own & ENDS_LINE != 0
    return content, alphabetic, sentences


@helper
def _hash(joined: Array, start: int, stop: int) -> uint64:
    """Not yet mixed. Most are short, and take no branch on their length."""
    low, high = load_u64(joined, start), load_u64(joined, start + 8)
    value = mixed(first_bytes(low, stop - start)) + first_bytes(high, stop - start - 8)
    return value + hash_bytes(joined, start + _HEAD, stop) if stop - start > _HEAD else value


@kernel
def distinct_listed(joined: Array, places: Array, tokens: int, listed: Array, bounds: Array, seen: Tally) -> int:
    """How many of the distinct words between the `bounds` in `listed` are among the tokens."""
    wanted, found, outlines = len(bounds) - 1, 0, uint64(0)
    size = tally.clear(seen, 8 * wanted)
    for word in range(wanted):
        tally.add(seen, size, hash_bytes(listed, bounds[word], bounds[word + 1]))
        outlines |= _outline(listed, bounds[word], bounds[word + 1])
    for token in range(tokens):
        if found == wanted:
            break
        start, stop = places[token], places[token + 1]
        if outlines & _outline(joined, start, stop):
            key = hash_bytes(joined, start, stop)
            found += tally.count_of(seen, size, key) == 1 and tally.add(seen, size, key) > 0
    return found


@helper
def _outline(data: Array, start: int, stop: int) -> uint64:
    """One bit of 64, which tells most words apart."""
    return uint64(1) << uint64((data[uint64(start)] + 5 * data[uint64(stop - 1)] + 11 * (stop - start)) & 63)


@helper
def _ngram_key(joined: Array, places: Array, first: int, size: int) -> uint64:
    """Of up to four tokens, which may have the same bytes and be cut elsewhere."""
    start, stop = places[uint64(first)], places[uint64(first + size)]
    cuts = uint64(stop - start) + (uint64(places[uint64(first + 1)] - start) << uint64(32))
    cuts = cuts * STEP + uint64(places[uint64(first + 2)] - start)
    cuts += uint64(places[uint64(first + size - 1)] - start) << uint64(32)
    return mixed(_hash(joined, start, stop) ^ cuts * STEP)


@kernel
def top_ngram_chars(joined: Array, places: Array, tokens: int, size: int, room: Room, seen: Tally) -> int:
    """The characters in all copies of the most frequent n-gram, the earliest of equals; 0 if none repeats.

    Call it for 2, 3 and so on. It marks where its n-grams repeat, as a longer one can repeat only there.
    """
    marks, origins, count, candidates, most, best = room.marks, room.origins, tokens - size + 1, 0, 1, 0
    if size == 2:
        marks[:tokens] = 1
    for first in range(count):
        candidates += min(marks[first], marks[first + 1]) >= size - 1
    parts = tally.parts_for(candidates)
    for part in range(parts):
        slots = tally.clear_part(seen, candidates)
        for block in range(0, count, BLOCK):  # three short loops, whose turns do not wait for one another
            listed = 0
            for first in range(block, min(block + BLOCK, count)):
                room.firsts[uint64(listed)] = first
                listed += min(marks[uint64(first)], marks[uint64(first + 1)]) >= size - 1
            for index in range(listed):
                room.keys[index] = _ngram_key(joined, places, room.firsts[index], size)
            for index in range(listed):
                first, key = room.firsts[index], room.keys[index]
                if parts == 1 or tally.part_of(key, parts) == part:
                    slot = tally.slot_of(seen, slots, key)
                    times = tally.add_at(seen, slot, key)
                    origins[slot] = origin = first if times == 1 else origins[slot]
                    marks[uint64(first)] = marks[uint64(origin)] = size - (times == 1)
                    if (times > most) | ((times == most) & (origin < best)):
                        most, best = times, origin
    return (count_chars(joined, places[best], places[best + size]) + size - 1) * most if most > 1 else 0


@helper
def _scaled(key: uint64, size: int) -> uint64:
    return (key >> uint64(32)) * uint64(size) >> uint64(32)


@helper
def _head_cell(joined: Array, start: int, size: int) -> tuple[uint64, int]:
    """A cell for the bytes from here on, and two of its 16 low bits."""
    low = load_u64(joined, start) * STEP
    key = ((low ^ low >> uint64(32)) + load_u64(joined, start + 8)) * STEP
    first, second = int32(key >> uint64(28) & uint64(15)), int32(key >> uint64(32) & uint64(15))
    return _scaled(key, size), 1 << int(first) | 1 << int(second)


@kernel
def mark_possible_repeats(joined: Array, places: Array, tokens: int, room: Room) -> int:
    """Mark each token with the longest n-gram from it that could repeat. Returns how many could start a 5-gram.

    One that repeats is shorter than 16 bytes, or starts with 16 that also start another. A Bloom filter tells.
    """
    cells, marks, candidates = room.cells, room.marks, 0
    cells[:tokens] = 0
    for token in range(tokens - 4):
        cell, bits = _head_cell(joined, places[token], tokens)
        cells[cell] |= bits | (bits << 16) * (cells[cell] & bits == bits)
    fill(places, tokens + 1, tokens + LONGEST_NGRAM, places[tokens])
    for token in range(tokens - 4):
        short, limit = uint8(4), int32(places[token] + _HEAD)
        for longer in range(5, LONGEST_NGRAM + 1):
            short = uint8(short + (places[uint64(token + longer)] < limit))
        marks[token] = short
    for token in range(tokens - 4):
        cell, bits = _head_cell(joined, places[token], tokens)
        marks[token] = size = LONGEST_NGRAM if cells[cell] >> 16 & bits == bits else marks[token]
        candidates += size > 4
    return candidates


@kernel
def repeated_ngram_chars(joined: Array, places: Array, tokens: int, size: int, candidates: int, room: Room) -> int:
    """The table holds only where an n-gram first stood, which takes a third of a tally's memory."""
    slots, total, first = min(4 * candidates + 1, len(room.cells)), 0, 0
    room.cells[:slots] = -1
    while first + size <= tokens:
        under = bytes_before(((load_u64(room.marks, first) | HIGH_BITS) - ONES * uint64(size)) & HIGH_BITS)
        if under == 0 and _was_seen(joined, places, first, size, room.cells, slots):
            total, first = total + count_chars(joined, places[first], places[first + size]), first + size
        else:
            first += max(under, 1)  # past the marks that are under the size
    return total


@helper
def _was_seen(joined: Array, places: Array, first: int, size: int, cells: Array, slots: int) -> bool:
    start, stop = places[uint64(first)], places[uint64(first + size)]
    key = _hash(joined, start, stop)
    slot = _scaled(mixed(key), slots)
    while cells[slot] >= 0:
        other_start, other_stop = places[uint64(cells[slot])], places[uint64(cells[slot] + size)]
        if other_stop - other_start == stop - start and _hash(joined, other_start, other_stop) == key:
            return True
        slot = slot + uint64(1) if slot + uint64(1) < uint64(slots) else uint64(0)
    cells[slot] = first
    return False
