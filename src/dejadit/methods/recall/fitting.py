"""Fitting the gate: to raise each next token of a reference among the candidates for it."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dejadit import progress
from dejadit.arrays import Array, Floats
from dejadit.methods.recall.features import FEATURES
from dejadit.methods.recall.weights import GateWeights

_BATCH, _DECAY, _WARM_UP = 512, 0.02, 0.1
_FIRST, _SECOND = 0.9, 0.99  # Adam's.


class Lessons(NamedTuple):
    """[token, candidate]. What the goal leaves of 1 belongs to the rest of the vocabulary."""

    features: Array  # In float16, with one more axis.
    scores: Floats
    goal: Floats

    @classmethod
    def join(cls, parts: Sequence["Lessons"]) -> "Lessons":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def new_weights(*hidden: int) -> GateWeights:
    random = np.random.default_rng(0)
    shapes = itertools.pairwise((FEATURES, *hidden, 1))
    return GateWeights(
        *(random.normal(0, (2 * a) ** -0.5, (a + 1, b)).astype(np.float32) for a, b in shapes)
    )


def fit(start: GateWeights, lessons: Lessons, epochs: int, peak_rate: float) -> GateWeights:
    """AdamW, in NumPy so that users need no torch."""
    weights = [layer.copy() for layer in start]
    means, squares = ([np.zeros_like(layer) for layer in weights] for _ in range(2))
    random, count = np.random.default_rng(0), len(lessons.scores)
    steps = math.ceil(count / _BATCH)
    batches = (
        rows for _ in range(epochs) for rows in np.array_split(random.permutation(count), steps)
    )
    with progress.task("Fitting the gate", epochs * steps) as advance:
        for step, rows in enumerate(batches, 1):
            done = step / (epochs * steps + 1)
            rate = peak_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            slopes = gradients(weights, Lessons(*(part[rows] for part in lessons)))[1]
            for layer, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
                mean += (1 - _FIRST) * (slope - mean)
                square += (1 - _SECOND) * (slope * slope - square)
                size = np.sqrt(square / (1 - _SECOND**step)) + 1e-8
                layer -= rate * (mean / (1 - _FIRST**step) / size + _DECAY * layer)
            advance(1)
    return GateWeights(*weights)


def gradients(weights: Sequence[Floats], lessons: Lessons) -> tuple[float, list[Floats]]:
    """The mean cross-entropy, and its slope for each layer."""
    used = lessons.scores > -1e8
    values = [lessons.features[used].astype(np.float32)]
    for layer in weights:
        output = values[-1] @ layer[:-1] + layer[-1]
        values.append(output if layer is weights[-1] else np.maximum(output, 0))
    logits = lessons.scores.copy()
    logits[used] += values.pop()[:, 0]
    rest = np.log((1 - np.exp(lessons.scores).sum(axis=1)).clip(1e-6))
    logits = np.column_stack([logits, rest])
    logits -= logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    goal = np.column_stack([lessons.goal, (1 - lessons.goal.sum(axis=1)).clip(0)])
    slope, slopes = ((np.exp(logits) - goal)[:, :-1][used] / len(goal))[:, None], []
    for layer, inputs in zip(weights[::-1], values[::-1], strict=True):
        slopes.append(np.vstack([inputs.T @ slope, slope.sum(axis=0)]))
        if layer is not weights[0]:
            slope = (slope @ layer[:-1].T) * (inputs > 0)
    return float(-(goal * logits).sum() / len(goal)), slopes[::-1]
