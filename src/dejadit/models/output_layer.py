"""The output layer. Rough scores pick a shortlist for each line, which is then scored exactly."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, insert_ranked, kernel

SHORTLIST = 48
NEVER = -1e9
_BLOCK = 64


class Table(NamedTuple):
    weights: Array  # [token, width], int8 in an int8 model.
    scales: Floats
    bias: Floats

    @classmethod
    def of(cls, weights: Floats, bias: Floats | None, int8: bool) -> "Table":
        ones = np.ones(len(weights), np.float32)
        scales = np.abs(weights).max(axis=1).clip(1e-20) / np.float32(127) if int8 else ones
        stored = np.rint(weights / scales[:, None]).astype(np.int8) if int8 else weights
        return cls(stored, scales, 0 * ones if bias is None else bias)

    def save(self, folder: Path) -> None:
        for name, part in self._asdict().items():
            np.save(folder / f"output-{name}.npy", part)

    @classmethod
    def load(cls, folder: Path) -> "Table":
        return cls(*(np.asarray(np.load(folder / f"output-{n}.npy", "r")) for n in cls._fields))


class Logits(NamedTuple):
    """Any token's logit for any line, worked out when it is asked for."""

    table: Table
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


@kernel
def _fill(tokens: Ints, rough: Floats) -> None:
    """A first pass finds each block's peak; most blocks of the vocabulary are never read again."""
    whole = len(rough) // _BLOCK
    blocks, peaks = rough[: whole * _BLOCK].reshape(whole, _BLOCK), np.empty(whole + 1, np.float32)
    for block in range(whole):
        peak = np.float32(-np.inf)
        for i in range(_BLOCK):
            peak = max(peak, blocks[block, i])
        peaks[block] = peak
    peaks[whole] = np.inf  # The last, short block is always read.
    scores = np.full(len(tokens), -np.inf, np.float32)
    floor = (
        np.partition(peaks, whole - len(tokens))[whole - len(tokens)]
        if whole > len(tokens)
        else -np.inf
    )
    for block in range(whole + 1):
        if peaks[block] >= max(floor, scores[-1]):
            for token in range(block * _BLOCK, min((block + 1) * _BLOCK, len(rough))):
                if rough[token] >= floor and rough[token] > scores[-1]:
                    insert_ranked(tokens, scores, token, rough[token])
