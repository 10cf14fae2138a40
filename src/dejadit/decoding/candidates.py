"""The few tokens that a row may take next."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, fast_exp, insert_ranked, kernel
from dejadit.models.runtime.output_layer import Logits, logit

IMPOSSIBLE = -1e9


class Candidates(NamedTuple):
    """Each line is sorted, best first, and padded with IMPOSSIBLE scores."""

    tokens: Ints
    scores: Floats  # Log-probabilities.
    support: Ints  # Which of the row's matches speaks for the token, or -1.
    imposed: Array  # Whether the model alone would choose another token.


@kernel
def best_tokens(
    shortlists: Ints, logits: Logits, copies: Ints, starts: Ints, banned: Array, count: int
) -> tuple[Ints, Floats, Floats]:
    """The top tokens that are not banned, their log-probabilities, and each line's log-sum-exp.

    A line's shortlist also holds its source's own tokens, `copies[starts[line]:starts[line + 1]]`.
    """
    tokens = np.zeros((len(shortlists), count), np.int64)
    scores = np.full((len(shortlists), count), IMPOSSIBLE, np.float32)
    totals = np.empty(len(shortlists), np.float32)
    listed = np.zeros(shortlists.shape[1] + (starts[1:] - starts[:-1]).max(), np.int64)
    values, seen = np.empty(len(listed), np.float32), np.zeros(len(banned), np.bool_)
    for line in range(len(shortlists)):
        used = shortlists.shape[1]
        listed[:used] = shortlists[line]
        seen[listed[:used]] = True
        for token in copies[starts[line] : starts[line + 1]]:
            if not seen[token]:
                listed[used], seen[token] = token, True
                used += 1
        for i, token in enumerate(listed[:used]):
            values[i], seen[token] = logit(logits, line, token), False
            if values[i] > scores[line, count - 1] and not banned[token]:
                insert_ranked(tokens[line], scores[line], token, values[i])
        peak, total = values[:used].max(), np.float32(0)
        for i in range(used):
            total += fast_exp(values[i] - peak)
        totals[line] = peak + np.log(total)
        scores[line] -= totals[line]
    return tokens, scores, totals
