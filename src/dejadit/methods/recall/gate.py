"""The gate: a small network that adds a score to each candidate's log-probability."""

import numpy as np

from dejadit.arrays import Floats, Ints, kernel, part
from dejadit.decoding.candidates import Candidates, possible
from dejadit.decoding.request import NextToken
from dejadit.methods.recall.describing import Describer
from dejadit.methods.recall.evidence import unpack_weights


class Gate:
    def __init__(self, describer: Describer) -> None:
        self._describer = describer

    def __call__(self, step: NextToken) -> Candidates:
        described = self._describer(step)
        scores = described.scores.copy()
        _gate(scores, described.features, step.sentences["evidence"][step.owners])
        order = np.argsort(-scores, axis=1, kind="stable")
        ranked = order + np.arange(len(order))[:, None] * order.shape[1]
        tokens, own_scores, support = (each.take(ranked) for each in described[:3])
        imposed = (order > 0) & (support >= 0)
        return Candidates(tokens, scores.take(ranked), own_scores, support, imposed)


@part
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
def _gate(scores: Floats, features: Floats, handles: Ints) -> None:
    """Change each row's scores in place, to a softmax over its candidates and all other tokens."""
    for row in range(len(scores)):
        if not handles[row, 0]:
            continue
        first, second, last = unpack_weights(handles[row])
        inner, outer = np.empty(len(second) - 1, np.float32), np.empty(len(last) - 1, np.float32)
        count, rest, mass = possible(scores[row]), 1.0, 0.0
        for i in range(count):
            rest -= np.exp(scores[row, i])
            _layer(features[row, i], first, inner)
            _layer(inner, second, outer)
            change = last[-1, 0]
            for j in range(len(outer)):
                change += outer[j] * last[j, 0]
            scores[row, i] += change
            mass += np.exp(np.float64(scores[row, i]))
        for i in range(count):
            scores[row, i] -= np.log(mass + max(rest, 1e-6))
