"""Okapi BM25 over a memory's sources, with Lucene's formula and constants."""

from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Array, Ints, kernel, part
from dejadit.memory.search.fuzzy import find_words, insert_unit, position_in
from dejadit.memory.search.shard import Shard

_K1, _B = 1.2, 0.75


def top_bm25(shards: Sequence[Shard], removed: Ints, hashes: Ints, limit: int) -> Ints:
    """The ids of the best units that share a word with the query. The later id wins a tie."""
    distinct, repeats = np.unique(hashes, return_counts=True)
    words = [find_words(shard, distinct) for shard in shards]
    holders = sum(map(_count_holders, shards, words))
    size = sum(len(shard.ids) for shard in shards)
    weights = repeats * np.log1p((size - holders + 0.5) / (holders + 0.5))
    mean_length = sum(len(shard.text) for shard in shards) / size
    ids, scores = np.zeros(limit, np.int64), np.full(limit, 1e-12)
    for shard, found in zip(shards, words, strict=True):
        _improve(shard, found, weights, mean_length, removed, scores, ids)
    return ids[ids > 0]


@kernel
def _count_holders(shard: Shard, words: Ints) -> Ints:
    counts = np.zeros(len(words), np.int64)
    for i, word in enumerate(words):
        if word >= 0 and shard.dense_rows[word] >= 0:
            row, count = shard.dense[shard.dense_rows[word]], np.int32(0)
            for place in range(len(row)):
                count = np.int32(count + (row[place] > 0))
            counts[i] = count
        elif word >= 0:
            places = shard.postings[shard.posting_starts[word] : shard.posting_starts[word + 1]]
            counts[i] = 1 + (places[1:] != places[:-1]).sum()
    return counts


@kernel
def _improve(
    shard: Shard, words: Ints, weights: Array, mean: float, removed: Ints, scores: Array, ids: Ints
) -> None:
    totals, damping = np.zeros(len(shard.ids), np.float32), np.empty(len(shard.ids), np.float32)
    for place in range(len(damping)):
        damping[place] = _K1 * (1 - _B) + _K1 * _B / mean * shard.lengths[place]
    for i, word in enumerate(words):
        if word >= 0 and shard.dense_rows[word] >= 0:
            row, weight = shard.dense[shard.dense_rows[word]], np.float32(weights[i])
            for place in range(len(row)):
                count = np.float32(row[place])
                totals[place] += weight * count / (count + damping[place])
        elif word >= 0:
            _add_postings(shard, word, weights[i], damping, totals)
    for place, total in enumerate(totals):
        if total >= scores[-1] and position_in(removed, shard.ids[place]) < 0:
            insert_unit(float(total), shard.ids[place], scores, ids)


@part
def _add_postings(shard: Shard, word: int, weight: float, damping: Array, totals: Array) -> None:
    places, run = shard.postings[shard.posting_starts[word] : shard.posting_starts[word + 1]], 0
    for n, place in enumerate(places):
        run += 1
        if n + 1 == len(places) or places[n + 1] != place:
            totals[place] += weight * run / (run + damping[place])
            run = 0
