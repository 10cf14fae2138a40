"""The output layer. Rough scores pick a shortlist for each line, which is then scored exactly."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, insert_ranked, int8_lines, kernel, part

SHORTLIST = 48
NEVER = -1e9
_LANES, _HALVINGS = 512, 10


class OutputWeights(NamedTuple):
    weights: Array  # [token, width], int8 in an int8 model.
    scales: Floats
    bias: Floats

    @classmethod
    def of(cls, weights: Floats, bias: Floats | None, int8: bool) -> "OutputWeights":
        ones = np.ones(len(weights), np.float32)
        stored, scales = int8_lines(weights) if int8 else (weights, ones)
        return cls(stored, scales, 0 * ones if bias is None else bias)

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"output-{name}.npy", array)

    @classmethod
    def load(cls, folder: Path) -> "OutputWeights":
        return cls(*(np.asarray(np.load(folder / f"output-{n}.npy", "r")) for n in cls._fields))


class Logits(NamedTuple):
    """Any token's logit for any line, worked out when it is asked for."""

    table: OutputWeights
    inputs: Floats  # [line, width]


@kernel
def logit(logits: Logits, line: int, token: int) -> float:
    weights, inputs, total = logits.table.weights[token], logits.inputs[line], np.float32(0)
    for i in range(len(inputs)):
        total += inputs[i] * np.float32(weights[i])
    return total * logits.table.scales[token] + logits.table.bias[token]  # type: ignore[no-any-return]


@kernel
def logits_of(logits: Logits, tokens: Ints) -> Floats:
    """Of one token for each line."""
    values = np.empty(len(tokens), np.float32)
    for line, token in enumerate(tokens):
        values[line] = logit(logits, line, token)
    return values


@kernel
def shortlists(rough: Floats) -> Ints:
    """For each line, its best tokens by the rough scores, best first."""
    tokens = np.zeros((len(rough), min(SHORTLIST, rough.shape[1])), np.int64)
    for line in range(len(rough)):
        _fill(tokens[line], rough[line])
    return tokens


@part
def _fill(tokens: Ints, rough: Floats) -> None:
    """A first pass finds the peak of each lane of tokens; most lanes are never read again."""
    peaks = np.full(min(_LANES, len(rough)), -np.inf, np.float32)
    for start in range(0, len(rough), _LANES):
        run = rough[start : start + _LANES]
        for lane in range(len(run)):
            peaks[lane] = max(peaks[lane], run[lane])
    floor, scores = _floor(peaks, len(tokens)), np.full(len(tokens), -np.inf, np.float32)
    used = 0
    for lane in range(len(peaks)):
        if peaks[lane] >= floor:
            for token in range(lane, len(rough), _LANES):
                if rough[np.uint64(token)] >= floor and rough[token] > scores[-1]:
                    used = min(used + 1, len(tokens))
                    insert_ranked(tokens[:used], scores[:used], token, rough[token])


@part
def _floor(values: Floats, count: int) -> float:
    """A value that at least `count` of them reach, and few more."""
    low, high = np.float32(np.inf), np.float32(-np.inf)
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    for _ in range(_HALVINGS):
        middle, above = (low + high) / np.float32(2), np.int32(0)
        for i in range(len(values)):
            above = np.int32(above + (values[i] >= middle))
        low, high = (middle, high) if above >= count else (low, middle)
    return float(low)
