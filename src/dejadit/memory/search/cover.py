"""Units that together hold a sentence's rare words and word pairs, however low they score."""

from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Array, Ints, kernel, part
from dejadit.memory.search.fuzzy import find_words, position_in
from dejadit.memory.search.shard import Shard

_COMMON = 1500  # A term with more occurrences than this says too little to be worth reading.
_COVERED_WEIGHT = 0.6
_LENGTH_PENALTY = 0.35  # A long unit covers more by chance, and costs more to run.


def cover(shards: Sequence[Shard], removed: Ints, hashes: Ints, seeds: Ints, count: int) -> Ints:
    """Up to `count` unit ids, chosen greedily by what they add to the `seeds` and one another."""
    terms = [_find_terms(shard, hashes) for shard in shards]
    frequencies = sum(frequency for _, frequency in terms)
    size = sum(len(shard.ids) for shard in shards)
    weights = np.log1p(size / (frequencies + 0.5)) * (frequencies <= _COMMON)
    hits = [_hits(s, found, weights, removed) for s, (found, _) in zip(shards, terms, strict=True)]
    return _choose(np.concatenate(hits), weights, seeds, count)


@kernel
def _find_terms(shard: Shard, hashes: Ints) -> tuple[Ints, Ints]:
    """The sentence's distinct terms, words then pairs (-1 for none), and their frequencies."""
    words, vocabulary = find_words(shard, hashes), len(shard.word_hashes)
    terms = np.full(2 * len(words), -1, np.int64)
    frequencies = np.zeros(len(terms), np.int64)
    for i, word in enumerate(words):
        terms[2 * i] = word
        if i and word >= 0 and words[i - 1] >= 0:
            pair = position_in(shard.pair_keys, words[i - 1] * vocabulary + word)
            terms[2 * i + 1] = vocabulary + pair if pair >= 0 else -1
    for i in range(len(terms)):
        for earlier in range(i):
            if terms[earlier] == terms[i]:
                terms[i] = -1
        if terms[i] >= 0:
            frequencies[i] = shard.posting_starts[terms[i] + 1] - shard.posting_starts[terms[i]]
    return terms, frequencies


@kernel
def _hits(shard: Shard, terms: Ints, weights: Array, removed: Ints) -> Ints:
    """Rows of (unit id, unit length, term), with each unit's rows together."""
    ends = np.zeros(len(shard.ids), np.int32)
    pairs = []
    for i, term in enumerate(terms):
        if term >= 0 and weights[i] > 0:
            previous = -1
            for place in shard.postings[
                shard.posting_starts[term] : shard.posting_starts[term + 1]
            ]:
                if place != previous and position_in(removed, shard.ids[place]) < 0:
                    pairs.append((place, i))
                    ends[place] -= 1
                previous = place
    rows, filled = np.empty((len(pairs), 3), np.int64), 0
    for place, i in pairs:
        if ends[place] < 0:  # First seen: turn its count into the start of its rows.
            ends[place], filled = filled, filled - ends[place]
        row = ends[place]
        rows[row, 0], rows[row, 1], rows[row, 2] = shard.ids[place], shard.lengths[place], i
        ends[place] += 1
    return rows


@kernel
def _choose(rows: Ints, weights: Array, seeds: Ints, count: int) -> Ints:
    starts = [row for row in range(len(rows)) if row == 0 or rows[row, 0] != rows[row - 1, 0]]
    starts.append(len(rows))
    # Gains only fall, so a stale one is an upper bound, and only the leader needs refreshing.
    gains = np.full(len(starts) - 1, np.inf)
    for unit in range(len(gains)):
        for seed in seeds:
            if seed == rows[starts[unit], 0]:
                _take(rows[starts[unit] : starts[unit + 1]], weights)
                gains[unit] = 0
    chosen, found = np.empty(count, np.int64), 0
    while found < count:
        best, best_gain, best_id = -1, 1e-9, 0
        for unit in range(len(gains)):
            if gains[unit] >= best_gain:
                gains[unit] = _gain(rows, starts[unit], starts[unit + 1], weights)
                if (gains[unit], rows[starts[unit], 0]) > (best_gain, best_id):
                    best, best_gain, best_id = unit, gains[unit], rows[starts[unit], 0]
        if best < 0:
            break
        _take(rows[starts[best] : starts[best + 1]], weights)
        gains[best], chosen[found] = 0, best_id
        found += 1
    return chosen[:found]


@part
def _gain(rows: Ints, start: int, end: int, weights: Array) -> float:
    total = 0.0
    for row in range(start, end):
        total += weights[rows[row, 2]]
    return float(total / (rows[start, 1] + 4.0) ** _LENGTH_PENALTY)


@part
def _take(rows: Ints, weights: Array) -> None:
    for row in range(len(rows)):
        weights[rows[row, 2]] *= _COVERED_WEIGHT
