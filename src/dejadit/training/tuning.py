"""Minimum error rate training: weights under which the best candidates score the highest BLEU."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from dejadit.arrays import Array

_STARTS, _SWEEPS = 4, 3
_CHANGES = (-1, -0.5, -0.25, -0.1, 0.1, 0.25, 0.5, 1)
_SIGNED = (0, 2)  # The two length scores. A negative weight elsewhere would misguide the search.
_LEAST = 0.02  # A weight of zero would hide its feature in the next round.


class Tuner:
    """The candidates of all rounds are kept, so that weights which once did badly stay rejected."""

    def __init__(self, references: Sequence[Sequence[str]], seed: int) -> None:
        self._references = list(map(" ".join, references))
        self._candidates: list[dict[tuple[object, ...], Array]] = [{} for _ in references]
        self._bleu = BLEU(tokenize="none", effective_order=True, force=True)
        self._random = np.random.default_rng(seed)

    def add(self, line: int, words: Sequence[str], features: Array) -> None:
        found = self._bleu.sentence_score(" ".join(words), [self._references[line]])
        statistics = [found.sys_len, found.ref_len, *found.counts, *found.totals]
        self._candidates[line][(*words, *features.round(3))] = np.concatenate(
            [features, statistics]
        )

    def improve(self, weights: Array) -> Array:
        lines = [list(found.values()) for found in self._candidates if found]
        longest = max(map(len, lines))
        table = np.array([line + line[:1] * (longest - len(line)) for line in lines])
        starts = [weights, *weights * self._random.uniform(0.5, 1.5, (_STARTS, len(weights)))]
        climbed = (self._climb(table, start) for start in starts)
        best = max(climbed, key=lambda found: self._score(table, found))
        return np.asarray(best / np.abs(best).mean())

    def _climb(self, table: Array, weights: Array) -> Array:
        for _ in range(_SWEEPS):
            for n, step in enumerate(np.eye(len(weights))):
                trials = [weights + step * change for change in _CHANGES]
                allowed = [t for t in trials if (abs(t[n]) if n in _SIGNED else t[n]) >= _LEAST]
                weights = max([weights, *allowed], key=lambda found: self._score(table, found))
        return weights

    def _score(self, table: Array, weights: Array) -> float:
        chosen = (table[..., : len(weights)] @ weights).argmax(axis=1)
        total = table[np.arange(len(table)), chosen, len(weights) :].sum(axis=0)
        return float(self._bleu._compute_score_from_stats(total.astype(int).tolist()).score)
