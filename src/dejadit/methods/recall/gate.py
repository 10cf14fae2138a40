"""The gate: a small network that adds a score to each candidate's log-probability."""

import numpy as np

from dejadit.arrays import Floats, Ints, count_of, insert_ranked, ints, kernel
from dejadit.decoding.candidates import IMPOSSIBLE, Candidates
from dejadit.decoding.request import NextToken
from dejadit.methods.recall.describing import Described, Describer
from dejadit.methods.recall.evidence import UnitEvidence
from dejadit.methods.recall.weights import GateWeights


class Gate:
    def __init__(self, describer: Describer) -> None:
        self._describer = describer

    def __call__(self, step: NextToken) -> Candidates:
        described = self._describer(step)
        rows = {n: e for n, e in enumerate(step.evidence) if isinstance(e, UnitEvidence)}
        for weights in {id(e.weights): e.weights for e in rows.values()}.values():
            _gate(described, weights, ints([n for n, e in rows.items() if e.weights is weights]))
        return _ranked(described)


@kernel
def _layer(inputs: Floats, weights: Floats, outputs: Floats) -> None:
    for j in range(len(outputs)):
        outputs[j] = weights[len(inputs), j]
    for i in range(len(inputs)):
        if inputs[i] != 0:
            for j in range(len(outputs)):
                outputs[j] += inputs[i] * weights[i, j]
    for j in range(len(outputs)):
        outputs[j] = max(outputs[j], np.float32(0))


@kernel
def _gate(described: Described, weights: GateWeights, rows: Ints) -> None:
    """Change each row's scores in place, to a softmax over its candidates and all other tokens."""
    inner = np.empty(weights.first.shape[1], np.float32)
    outer = np.empty(weights.second.shape[1], np.float32)
    for row in rows:
        scores = described.scores[row, : count_of(described.scores[row] > IMPOSSIBLE / 2, True)]
        rest = max(1 - np.exp(scores).sum(), 1e-6)
        for i in range(len(scores)):
            _layer(described.features[row, i], weights.first, inner)
            _layer(inner, weights.second, outer)
            scores[i] += (outer * weights.last[:-1, 0]).sum() + weights.last[-1, 0]
        scores -= np.float32(np.log(np.exp(scores.astype(np.float64)).sum() + rest))


@kernel
def _ranked(described: Described) -> Candidates:
    count, width = described.tokens.shape
    tokens, support = np.zeros((count, width), np.int64), np.full((count, width), -1, np.int64)
    scores = np.full((count, width), IMPOSSIBLE, np.float32)
    order, imposed = np.zeros(width, np.int64), np.zeros((count, width), np.bool_)
    for row in range(count):
        used = count_of(described.scores[row] > IMPOSSIBLE / 2, True)
        for i in range(used):
            insert_ranked(order, scores[row], i, described.scores[row, i])
        for rank, i in enumerate(order[:used]):
            tokens[row, rank], support[row, rank] = (
                described.tokens[row, i],
                described.support[row, i],
            )
            imposed[row, rank] = i > 0 and support[row, rank] >= 0
    return Candidates(tokens, scores, support, imposed)
