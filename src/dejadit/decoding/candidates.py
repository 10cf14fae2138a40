"""The few tokens that a row may take next."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, fast_exp, insert_ranked, kernel, part, prefetch
from dejadit.models.runtime.output_layer import Logits, logit

IMPOSSIBLE = -1e9


class Candidates(NamedTuple):
    """Each line is sorted, best first, and padded with IMPOSSIBLE scores."""

    tokens: Ints
    scores: Floats  # Log-probabilities.
    own_scores: Floats  # The model's, before any rescoring.
    support: Ints  # Which of the row's matches speaks for the token, or -1.
    imposed: Array  # Whether the model alone would choose another token.

    @classmethod
    def plain(cls, tokens: Ints, scores: Floats) -> "Candidates":
        none = np.full_like(tokens, -1)
        return cls(tokens, scores, scores.copy(), none, none >= 0)


@part
def possible(scores: Floats) -> int:
    """How many of a line's candidates are no padding."""
    count = 0
    for score in scores:
        count += score > IMPOSSIBLE / 2
    return count


class _Work(NamedTuple):
    listed: Ints
    values: Floats
    seen: Array


def best_tokens(
    shortlists: Ints, logits: Logits, sentences: Array, owners: Ints, banned: Array
) -> tuple[Ints, Floats, Floats]:
    """The top tokens that are not banned, their log-probabilities, and each line's log-sum-exp.

    A line's shortlist also holds its source's own tokens.
    """
    shape = len(owners), sentences["candidates"][owners].max()
    found = np.zeros(shape, np.int64), np.full(shape, IMPOSSIBLE, np.float32)
    totals, room = (
        np.empty(len(owners), np.float32),
        shortlists.shape[1] + sentences["copy"].shape[1],
    )
    work = _Work(np.empty(room, np.int64), np.empty(room, np.float32), np.zeros_like(banned))
    _rank(shortlists, logits, sentences, owners, banned, work, *found, totals)
    return *found, totals


@kernel
def _rank(
    shortlists: Ints,
    logits: Logits,
    sentences: Array,
    owners: Ints,
    banned: Array,
    work: _Work,
    tokens: Ints,
    scores: Floats,
    totals: Floats,
) -> None:
    listed, values, seen = work
    for line in range(len(owners)):
        sentence, used, peak = sentences[owners[line]], 0, np.float32(IMPOSSIBLE)
        for i in range(-shortlists.shape[1], sentence.copy_length):
            token = shortlists[line, i] if i < 0 else sentence["copy"][i]
            if not seen[token]:
                listed[used], seen[token], used = token, True, used + 1
                prefetch(logits.table.weights, token)
        best, ranks = tokens[line, : sentence.candidates], scores[line, : sentence.candidates]
        for i in range(used):
            token = listed[i]
            values[i], seen[token] = logit(logits, line, token), False
            peak = max(peak, values[i])
            if values[i] > ranks[-1] and not banned[token]:
                insert_ranked(best, ranks, token, values[i])
        total = np.float32(0)
        for i in range(used):
            total += fast_exp(values[i] - peak)
        totals[line] = peak + np.log(total)
        for i in range(len(ranks)):
            ranks[i] -= totals[line]
