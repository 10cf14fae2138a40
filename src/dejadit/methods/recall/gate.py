"""The gate: a small network that adds a score to each candidate's log-probability."""

import functools
import hashlib
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, insert_ranked, ints, joined, kernel, starts_of
from dejadit.decoding.candidates import IMPOSSIBLE, Candidates
from dejadit.decoding.request import Step
from dejadit.memory.memory import Memory
from dejadit.methods.codec import Codec
from dejadit.methods.recall import features
from dejadit.methods.recall.evidence import EVERY_TOKEN, NO_EVIDENCE, UNRELATED, count_of
from dejadit.methods.recall.states import UnitStates
from dejadit.models.tokenizer import Tokenizer
from dejadit.paths import staged

SHIPPED = Path(__file__).with_name("gate.npz")
_DOUBTED = 0.5  # What is left of the gate's say where it is doubted.
_INERTIA = 0.4  # The model's own choice gains this when no unit is related.
DECISIVE = 1 << 16  # Added to a candidate's support where the model alone would choose another.


class GateWeights(NamedTuple):
    """Each layer is [input, output], with its bias as one more input."""

    first: Floats
    second: Floats
    last: Floats

    @classmethod
    def load(cls, path: Path) -> "GateWeights":
        with np.load(path) as file:
            return cls(*(file[name] for name in cls._fields))

    @classmethod
    @functools.cache
    def shipped(cls) -> "GateWeights":
        return cls.load(SHIPPED)

    @classmethod
    def tuned_or_shipped(cls, path: Path) -> "GateWeights":
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
            return cls.load(path)
        return cls.shipped()

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged(path) as scratch:
            np.savez(scratch, **self._asdict())


def tuned_path(memory: Memory, codec: Codec) -> Path:
    about = (codec.model.fingerprint, codec.languages, features.FEATURES)
    return (
        memory.derived
        / f"gate-{hashlib.blake2b(ascii(about).encode(), digest_size=8).hexdigest()}.npz"
    )


class Describer:
    def __init__(self, tokenizer: Tokenizer, states: UnitStates) -> None:
        self._states = states
        self._kinds = _token_kinds(tokenizer)

    def __call__(self, step: Step) -> features.Described:
        rows = features.Rows(
            ints([item.handle if item else NO_EVIDENCE for item in step.evidence]),
            joined(output.tokens for output in step.outputs),
            joined(output.alignment for output in step.outputs),
            starts_of([len(output.tokens) for output in step.outputs]),
            step.attention,
            self._states.standardise(step.keys),
            *(step.logits, step.totals, step.tokens, step.scores),
        )
        return features.describe(rows, self._kinds)


class Gate:
    def __init__(self, describer: Describer) -> None:
        self._describer = describer

    def __call__(self, step: Step) -> Candidates:
        described = self._describer(step)
        for weights in {id(item.weights): item.weights for item in step.evidence if item}.values():
            stances = [e.stance if e and e.weights is weights else (0, 0) for e in step.evidence]
            _gate_rows(described, weights, ints(stances))
        return _ranked(described)


def _token_kinds(tokenizer: Tokenizer) -> Array:
    pieces: Sequence[str] = tokenizer.pieces
    first = np.array([piece.lstrip()[:1] for piece in pieces])
    kinds = (
        features.DIGIT * np.char.isdigit(first)
        + features.LETTER * np.char.isalpha(first)
        + features.CAPITAL * np.char.isupper(first)
        + features.WORD_START * (np.array(pieces, "U1") == " ")
    )
    kinds[tokenizer.end] = features.END
    kinds[tokenizer.target.unknown] = features.UNKNOWN
    return np.asarray(kinds, np.uint8)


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
def _gate(described: features.Described, row: int, weights: GateWeights, stance: Ints) -> None:
    """Change the row's scores in place, to a softmax over its candidates and all other tokens."""
    inner = np.empty(weights.first.shape[1], np.float32)
    outer = np.empty(weights.second.shape[1], np.float32)
    scores = described.scores[row, : count_of(described.scores[row] > IMPOSSIBLE / 2, True)]
    relation, doubt = stance
    doubted = doubt == EVERY_TOKEN or count_of(described.tokens[row, : len(scores)], doubt)
    rest = max(1 - np.exp(scores).sum(), 1e-6)
    for i in range(len(scores)):
        _layer(described.features[row, i], weights.first, inner)
        _layer(inner, weights.second, outer)
        bonus = (outer * weights.last[:-1, 0]).sum() + weights.last[-1, 0]
        scores[i] += bonus * (_DOUBTED if doubted else 1)
        if relation == UNRELATED and i == 0:
            scores[i] += _INERTIA
        elif relation == UNRELATED and described.support[row, i] < 0:
            scores[i] = min(scores[i], scores[0] - 0.01)  # Only a unit may overrule the model.
    scores -= np.float32(np.log(np.exp(scores.astype(np.float64)).sum() + rest))


@kernel
def _gate_rows(described: features.Described, weights: GateWeights, stances: Ints) -> None:
    for row in range(len(stances)):
        if stances[row, 0]:
            _gate(described, row, weights, stances[row])


@kernel
def _ranked(described: features.Described) -> Candidates:
    count, width = described.tokens.shape
    tokens, support = np.zeros((count, width), np.int64), np.full((count, width), -1, np.int64)
    scores = np.full((count, width), IMPOSSIBLE, np.float32)
    order = np.zeros(width, np.int64)
    for row in range(count):
        used = count_of(described.scores[row] > IMPOSSIBLE / 2, True)
        for i in range(used):
            insert_ranked(order, scores[row], i, described.scores[row, i])
        for rank, i in enumerate(order[:used]):
            tokens[row, rank], unit = described.tokens[row, i], described.support[row, i]
            support[row, rank] = unit + DECISIVE if i and unit >= 0 else unit
    return Candidates(tokens, scores, support)
