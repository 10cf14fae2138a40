"""Attention over a pool of cached keys and values.

A token's keys and values sit in one slot of the pool, and a row is a list of slots. So rows of any
lengths share a batch without padding, beams share their common past, and nothing is ever copied.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, fast_exp, kernel
from dejadit.models.stacks import Sight


class Probe(NamedTuple):
    """Mixtures of the heads' attention are added to `sums`."""

    mixtures: Floats  # [mixture, head]
    sums: Floats  # [mixture, token, key]


NO_PROBE = Probe(np.zeros((0, 0), np.float32), np.zeros((0, 0, 0), np.float32))


class _Layer(NamedTuple):
    values: Array  # [slot, key or value, head, dimension]
    scales: Floats  # [slot, key or value, head]


class Pool:
    def __init__(self, layers: int, heads: int, head_size: int, kind: type[np.generic]) -> None:
        self._store, self._attend = _store_kernel(head_size), _attend_kernel(head_size)
        self._largest = np.float32(np.iinfo(kind).max if issubclass(kind, np.integer) else 1)
        empty = _Layer(
            np.empty((0, 2, heads, head_size), kind), np.empty((0, 2, heads), np.float32)
        )
        self._layers = [empty] * layers

    def store(self, layer: int, slots: Ints, projected: Floats, column: int) -> None:
        """Keep the keys and then values that start at `column` of each token's projection."""
        self._store(*self._layers[layer], slots, projected, column, self._largest)

    def attend(
        self, layer: int, projected: Floats, sight: Sight, bias: Floats, probe: Probe = NO_PROBE
    ) -> Floats:
        """Attend with the queries that start each token's projection."""
        return self._attend(*self._layers[layer], projected, *sight, bias, *probe)

    def grow(self, size: int) -> None:
        if size <= (old := len(self._layers[0].values)):
            return
        for number, layer in enumerate(self._layers):
            grown = _Layer(*(np.empty((size, *part.shape[1:]), part.dtype) for part in layer))
            grown.values[:old], grown.scales[:old] = layer
            self._layers[number] = grown


# Each kernel is compiled for one head size, so that its innermost loops unroll completely.
@functools.cache
def _store_kernel(size: int) -> Callable[..., None]:
    @kernel
    def store(
        values: Array, scales: Floats, slots: Ints, projected: Floats, column: int, largest: float
    ) -> None:
        heads = values.shape[2]
        half = np.float32(0.5 if largest > 1 else 0)  # Integer types round; float32 stays exact.
        for token, slot in enumerate(slots):
            parts = projected[token, column : column + 2 * heads * size].reshape(2, heads, size)
            for part in range(2):
                for head in range(heads):
                    peak = np.float32(1e-20)
                    for i in range(size):
                        peak = max(peak, abs(parts[part, head, i]))
                    scales[slot, part, head] = peak / largest
                    factor = largest / peak
                    for i in range(size):
                        value = parts[part, head, i] * factor
                        values[slot, part, head, i] = value + (half if value > 0 else -half)

    return store


@functools.cache
def _attend_kernel(size: int) -> Callable[..., Floats]:
    @kernel
    def attend(
        values: Array,
        scales: Floats,
        projected: Floats,
        all_slots: Ints,
        first: Ints,
        visible: Ints,
        position: Ints,
        bias: Floats,
        mixtures: Floats,
        sums: Floats,
    ) -> Floats:
        heads, reach = values.shape[2], len(bias) // 2
        result = np.zeros((len(projected), heads, size), np.float32)
        scores = np.empty((visible.max(), heads), np.float32)
        for token in range(len(projected)):
            query = projected[token, : heads * size].reshape(heads, size)
            slots = all_slots[first[token] : first[token] + visible[token]]
            for key in range(len(slots)):
                slot = np.uint64(slots[key])
                gap = np.uint64(min(max(key - position[token], -reach), reach) + reach)
                for head in range(heads):
                    total = np.float32(0)
                    for i in range(size):
                        total += query[head, i] * np.float32(values[slot, 0, head, i])
                    scores[key, head] = total * scales[slot, 0, head] + bias[gap, head]
            _softmax(scores[: len(slots)])
            for key in range(len(slots)):
                slot = np.uint64(slots[key])
                for head in range(heads):
                    share = scores[key, head] * scales[slot, 1, head]
                    for i in range(size):
                        result[token, head, i] += share * np.float32(values[slot, 1, head, i])
            _mix(scores[: len(slots)], mixtures, sums, token)
        return result.reshape(len(projected), heads * size)

    return attend


@kernel
def _mix(scores: Floats, mixtures: Floats, sums: Floats, token: int) -> None:
    for mixture in range(len(mixtures)):
        for head, share in enumerate(mixtures[mixture]):
            if share:
                for key in range(len(scores)):
                    sums[mixture, token, key] += share * scores[key, head]


@kernel
def _softmax(scores: Floats) -> None:
    """In place, over the keys of [key, head]."""
    keys, heads = scores.shape
    for head in range(heads):
        peak = scores[0, head]
        for key in range(keys):
            peak = max(peak, scores[key, head])
        for key in range(keys):
            scores[key, head] -= peak
    flat = scores.reshape(-1)
    for i in range(len(flat)):
        flat[i] = fast_exp(flat[i])
    for head in range(heads):
        total = np.float32(0)
        for key in range(keys):
            total += scores[key, head]
        total = np.float32(1) / total
        for key in range(keys):
            scores[key, head] *= total
