"""Exact top-k by fuzzy score in one shard.

Score = 1 − word edit distance / longer length. Shared words / longer length bounds it from above,
so units are verified by falling bound until the bound drops below the k-th score.
"""

import numpy as np

from dejadit.arrays import Array, Ints, kernel, largest, part
from dejadit.memory.search.shard import Shard

_LEVELS = 32
_BLOCK = 128


@part
def position_in(keys: Ints, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < len(keys) and keys[low] == key else -1


@kernel
def find_words(shard: Shard, hashes: Ints) -> Ints:
    """The shard's number for each word, or -1."""
    words = np.empty(len(hashes), np.int64)
    for i in range(len(hashes)):
        words[i] = position_in(shard.word_hashes, hashes[i])
    return words


@part
def _profile(shard: Shard, words: Ints) -> tuple[Array, Array, Ints]:
    """A slot for each distinct word of the query (0 for all others), its bit mask and its count."""
    slots = np.zeros(len(shard.word_hashes), np.int32)
    repeats = np.zeros(len(words) + 1, np.int64)
    used = 0
    for word in words:
        if word >= 0:
            if slots[word] == 0:
                used += 1
                slots[word] = used
            repeats[slots[word]] += 1
    masks = np.zeros((used + 1, (len(words) + 63) // 64), np.uint64)
    for i, word in enumerate(words):
        if word >= 0:
            masks[slots[word], i // 64] |= np.uint64(1) << np.uint64(i % 64)
    return slots, masks, repeats


@part
def _count_shared(shard: Shard, words: Ints, slots: Array, repeats: Ints) -> Array:
    shared = np.zeros(len(shard.ids), np.int32)
    for word in words:
        if word < 0 or repeats[slots[word]] == 0:
            continue
        most, repeats[slots[word]] = repeats[slots[word]], 0
        if shard.dense_rows[word] >= 0 and most < 255:
            row, cap = shard.dense[shard.dense_rows[word]], np.uint8(most)
            for place in range(len(shared)):
                shared[place] += min(row[place], cap)
            continue
        previous, run = -1, 0
        for place in shard.postings[shard.posting_starts[word] : shard.posting_starts[word + 1]]:
            run = run + 1 if place == previous else 1
            shared[place] += run <= most
            previous = place
    return shared


@part
def _bound_levels(shard: Shard, shared: Array, length: int) -> tuple[Array, Array]:
    """Each unit's bound, rounded up to a level, and the highest level in each block of units."""
    levels = np.zeros((len(shared) // _BLOCK + 1) * _BLOCK, np.uint8)
    lengths, query_length = shard.lengths, np.float32(length)
    for place in range(len(shared)):
        bound = np.float32(shared[place]) / max(np.float32(lengths[place]), query_length)
        levels[place] = np.int32(np.ceil(bound * np.float32(_LEVELS)))
    highest = np.zeros(len(levels) // _BLOCK, np.uint8)
    for block in range(len(highest)):
        top = np.uint8(0)
        for i in range(_BLOCK):
            top = max(top, levels[np.uint64(block * _BLOCK + i)])
        highest[block] = top
    return levels, highest


@part
def _edit_distance(text: Array, slots: Array, masks: Array, length: int, scratch: Array) -> int:
    """Myers' bit-parallel algorithm (1999), over blocks of 64 query words."""
    zero, one = np.uint64(0), np.uint64(1)
    blocks = masks.shape[1]
    for block in range(blocks):
        scratch[block, 0], scratch[block, 1] = ~zero, zero
    distance = length
    for word in text:
        carry_up, carry_down = one, zero
        for block in range(blocks):
            rises, falls = scratch[block, 0], scratch[block, 1]
            equal = masks[slots[word], block] | carry_down
            diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
            up, down = falls | ~(diagonal | rises), diagonal & rises
            edge = np.uint64(63 if block < blocks - 1 else (length - 1) % 64)
            up_out, down_out = (up >> edge) & one, (down >> edge) & one
            up, down = (up << one) | carry_up, (down << one) | carry_down
            scratch[block, 0], scratch[block, 1] = down | ~(diagonal | up), up & diagonal
            carry_up, carry_down = up_out, down_out
        distance += int(np.int64(carry_up) - np.int64(carry_down))
    return distance


@part
def _outranks(score: float, unit_id: int, scores: Array, ids: Ints, rank: int) -> bool:
    return bool(score > scores[rank] or (score == scores[rank] and unit_id > ids[rank]))


@part
def insert_unit(score: float, unit_id: int, scores: Array, ids: Ints) -> None:
    rank = len(ids) - 1
    if _outranks(score, unit_id, scores, ids, rank):
        while rank and _outranks(score, unit_id, scores, ids, rank - 1):
            scores[rank], ids[rank] = scores[rank - 1], ids[rank - 1]
            rank -= 1
        scores[rank], ids[rank] = score, unit_id


@kernel
def improve_top(shard: Shard, removed: Ints, hashes: Ints, scores: Array, ids: Ints) -> None:
    """Merge this shard's best into the ranking (`scores`, `ids`). The later id wins a tie."""
    length, last = len(hashes), len(ids) - 1
    words = find_words(shard, hashes)
    slots, masks, repeats = _profile(shard, words)
    shared = _count_shared(shard, words, slots, repeats)
    levels, highest = _bound_levels(shard, shared, length)
    scratch = np.empty((masks.shape[1], 2), np.uint64)
    for level in range(largest(highest), 0, -1):
        if level / _LEVELS + 1e-6 < scores[last]:
            break
        for block in range(len(highest) - 1, -1, -1):
            if highest[block] < level:
                continue
            for place in range((block + 1) * _BLOCK - 1, block * _BLOCK - 1, -1):
                if levels[place] != level:
                    continue
                longer, unit_id = max(length, shard.lengths[place]), shard.ids[place]
                bound = shared[place] / longer
                if (
                    _outranks(bound, unit_id, scores, ids, last)
                    and position_in(removed, unit_id) < 0
                ):
                    text = shard.text[shard.text_starts[place] : shard.text_starts[place + 1]]
                    distance = _edit_distance(text, slots, masks, length, scratch)
                    insert_unit((longer - distance) / longer, unit_id, scores, ids)


@kernel
def score_units(shard: Shard, hashes: Ints, ids: Ints, scores: Array) -> None:
    """Fill in the scores of those of `ids` that are in this shard."""
    slots, masks, _ = _profile(shard, find_words(shard, hashes))
    scratch = np.empty((masks.shape[1], 2), np.uint64)
    for i, unit_id in enumerate(ids):
        place = position_in(shard.ids, unit_id)
        if place >= 0:
            text = shard.text[shard.text_starts[place] : shard.text_starts[place + 1]]
            longer = max(len(hashes), len(text))
            scores[i] = (longer - _edit_distance(text, slots, masks, len(hashes), scratch)) / longer
