"""The few tokens that a row may take next."""

from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, fast_exp, kernel

IMPOSSIBLE = -1e9
_BLOCK = 64
_NEGLIGIBLE = 13.0  # A logit this far below the best adds nothing to the softmax's sum.


class Candidates(NamedTuple):
    """Each line is sorted, best first, and padded with IMPOSSIBLE scores."""

    tokens: Ints
    scores: Floats  # Log-probabilities.
    support: Ints  # Which of the row's matches speaks for the token, or -1.


@kernel
def best_tokens(logits: Floats, banned: Array, count: int) -> tuple[Ints, Floats, Floats]:
    """The top tokens that are not banned, their log-probabilities, and each line's log-sum-exp.

    A first pass finds the peak of each block of the vocabulary; most blocks are never read again.
    """
    tokens = np.zeros((len(logits), count), np.int64)
    scores = np.full((len(logits), count), IMPOSSIBLE, np.float32)
    totals = np.empty(len(logits), np.float32)
    peaks = np.empty((logits.shape[1] + _BLOCK - 1) // _BLOCK, np.float32)
    for line in range(len(logits)):
        _block_peaks(logits[line], peaks)
        peak, total = peaks.max(), np.float32(0)
        for block in range(len(peaks)):
            start = block * _BLOCK
            if peaks[block] > peak - _NEGLIGIBLE:
                values = logits[line, start : start + _BLOCK]
                for i in range(len(values)):
                    total += fast_exp(values[i] - peak)
            if peaks[block] > scores[line, count - 1]:
                for token in range(start, min(start + _BLOCK, logits.shape[1])):
                    if logits[line, token] > scores[line, count - 1] and not banned[token]:
                        insert_ranked(tokens[line], scores[line], token, logits[line, token])
        totals[line] = peak + np.log(total)
        scores[line] -= totals[line]
    return tokens, scores, totals


@kernel
def _block_peaks(values: Floats, peaks: Floats) -> None:
    whole = len(values) // _BLOCK
    blocks = values[: whole * _BLOCK].reshape(whole, _BLOCK)
    for block in range(whole):
        peak = np.float32(IMPOSSIBLE)
        for i in range(_BLOCK):
            peak = max(peak, blocks[block, i])
        peaks[block] = peak
    if whole < len(peaks):
        peaks[whole] = values[whole * _BLOCK :].max()


@kernel
def insert_ranked(items: Ints, scores: Floats, item: int, score: float) -> None:
    """Put an item into a falling ranking, in place of the last one."""
    rank = len(items) - 1
    while rank and score > scores[rank - 1]:
        items[rank], scores[rank] = items[rank - 1], scores[rank - 1]
        rank -= 1
    items[rank], scores[rank] = item, score
