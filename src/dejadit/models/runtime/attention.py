"""Attention over a pool of cached keys and values.

A token's keys and values sit in one slot of the pool, and a row is a list of slots. So rows of any
lengths share a batch without padding, beams share their common past, and nothing is ever copied.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, fast_exp, inlined, kernel, largest, part, prefetch
from dejadit.models.runtime.slots import AttentionScope

_AHEAD = 6  # Slots between a prefetch and its use.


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
        rounds = kind is np.int8
        self._store, self._attend = (
            _store_kernel(head_size, rounds),
            _attend_kernel(heads, head_size),
        )
        self._limit = np.float32(127 if rounds else 1)
        empty = _Layer(
            np.empty((0, 2, heads, head_size), kind), np.empty((0, 2, heads), np.float32)
        )
        self._layers = [empty] * layers

    def store(self, layer: int, slots: Ints, projected: Floats, column: int) -> None:
        """Keep the keys and then values that start at `column` of each token's projection."""
        self._store(*self._layers[layer], slots, projected, column, self._limit)

    def attend(
        self,
        layer: int,
        projected: Floats,
        scope: AttentionScope,
        bias: Floats,
        probe: Probe = NO_PROBE,
    ) -> Floats:
        """Attend with the queries that start each token's projection."""
        return self._attend(*self._layers[layer], projected, *scope, bias, *probe)

    def grow(self, size: int) -> None:
        if size <= (old := len(self._layers[0].values)):
            return
        for number, layer in enumerate(self._layers):
            grown = _Layer(*(np.empty((size, *part.shape[1:]), part.dtype) for part in layer))
            grown.values[:old], grown.scales[:old] = layer
            self._layers[number] = grown


# Each kernel is compiled for one shape of heads, so that its innermost loops unroll completely.
@functools.cache
def _store_kernel(size: int, rounds: bool) -> Callable[..., None]:
    @kernel
    def store(
        values: Array, scales: Floats, slots: Ints, projected: Floats, column: int, limit: float
    ) -> None:
        bits = projected.view(np.int32)
        for token in range(len(slots)):
            slot = np.uint64(slots[token])
            for side in range(2):
                for head in range(values.shape[2]):
                    start = np.uint64(column + (side * values.shape[2] + head) * size)
                    highest = np.int32(0)  # Magnitudes order as their bits do, which vectorises.
                    for i in range(size):
                        magnitude = np.int32(bits[token, start + np.uint64(i)] & 0x7FFFFFFF)
                        highest = max(highest, magnitude)
                    peak = max(np.int32(highest).view(np.float32), np.float32(1e-20))
                    scales[slot, side, head], factor = peak / limit, limit / peak
                    for i in range(size):
                        value = projected[token, start + np.uint64(i)] * factor
                        if rounds:
                            values[slot, side, head, i] = np.int32(np.rint(value))
                        else:
                            values[slot, side, head, i] = value

    return store


@functools.cache
def _attend_kernel(heads: int, size: int) -> Callable[..., Floats]:
    @kernel
    def attend(
        values: Array,
        scales: Floats,
        projected: Floats,
        slots: Ints,
        first: Ints,
        visible: Ints,
        position: Ints,
        bias: Floats,
        mixtures: Floats,
        sums: Floats,
    ) -> Floats:
        reach = len(bias) // 2
        result = np.zeros((len(projected), heads, size), np.float32)
        scores = np.empty((largest(visible) + 3, heads), np.float32)
        work = np.empty(heads, np.float32)
        for token in range(len(projected)):
            start, keys = first[token], visible[token]
            new_row = token == 0 or first[token - 1] != start
            for key in range(keys):
                if new_row:
                    ahead = slots[min(start + key + _AHEAD, len(slots) - 1)]
                    prefetch(values, ahead)
                    prefetch(scales, ahead)
                slot = np.uint64(slots[start + key])
                gap = np.uint64(min(max(key - position[token], -reach), reach) + reach)
                for head in range(heads):
                    total = np.float32(0)
                    for i in range(size):
                        query = projected[token, np.uint64(head * size + i)]
                        total += query * np.float32(values[slot, 0, head, i])
                    scores[key, head] = total * scales[slot, 0, head] + bias[gap, head]
            _softmax(scores, keys, heads, work)
            _mix(scores, keys, mixtures, sums, token)
            scores[keys : keys + 3] = 0
            last = start + keys - 1
            for key in range(0, keys, 4):  # Four keys share one load and store of the result.
                a, b = np.uint64(slots[start + key]), np.uint64(slots[min(start + key + 1, last)])
                c = np.uint64(slots[min(start + key + 2, last)])
                d = np.uint64(slots[min(start + key + 3, last)])
                for head in range(heads):
                    of_a = scores[key, head] * scales[a, 1, head]
                    of_b = scores[key + 1, head] * scales[b, 1, head]
                    of_c = scores[key + 2, head] * scales[c, 1, head]
                    of_d = scores[key + 3, head] * scales[d, 1, head]
                    for i in range(size):
                        result[token, head, i] += (
                            of_a * np.float32(values[a, 1, head, i])
                            + of_b * np.float32(values[b, 1, head, i])
                            + of_c * np.float32(values[c, 1, head, i])
                            + of_d * np.float32(values[d, 1, head, i])
                        )
        return result.reshape(len(projected), heads * size)

    return attend


@part
def _mix(scores: Floats, keys: int, mixtures: Floats, sums: Floats, token: int) -> None:
    for mixture in range(len(mixtures)):
        for head in range(mixtures.shape[1]):
            share = mixtures[mixture, head]
            if share:
                for key in range(keys):
                    sums[mixture, token, key] += share * scores[key, head]


@inlined
def _softmax(scores: Floats, keys: int, heads: int, work: Floats) -> None:
    """In place, over the first `keys` of [key, head]."""
    work[:] = -np.inf
    for key in range(keys):
        for head in range(heads):
            work[head] = max(work[head], scores[key, head])
    for key in range(keys):
        for head in range(heads):
            scores[key, head] -= work[head]
    flat = scores.reshape(-1)
    for i in range(keys * heads):
        flat[i] = fast_exp(flat[i])
    work[:] = 0
    for key in range(keys):
        for head in range(heads):
            work[head] += scores[key, head]
    for key in range(keys):
        for head in range(heads):
            scores[key, head] /= work[head]
