"""A Transformer on the CPU: int8 graphs for the matrix work, with attention between them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from dejadit.arrays import Array, Floats, Ints
from dejadit.models.runtime.attention import Pool, Probe
from dejadit.models.runtime.output_layer import shortlists
from dejadit.models.runtime.sessions import Stage, signed_weights_overflow
from dejadit.models.runtime.slots import AttentionScope, Slots
from dejadit.models.runtime.sparse import relu_product
from dejadit.models.runtime.stacks import LoadedStack

_SCORED_AT_ONCE = 40  # Lines. The scores of more would not stay in the cache.
_SLOTS = 12_288  # Room for a full batch. A slot takes no memory until it is used.


def _load(path: Path, unsigned: bool) -> Callable[..., list[Floats]]:
    """See `staged_graphs.py`."""
    last = Stage(path, unsigned)
    if not path.with_suffix(".up.onnx").exists():
        return last
    first = Stage(path.with_suffix(".up.onnx"), unsigned)
    weights = np.asarray(np.load(path.with_suffix(".down.npy"), "r"))

    def run(*inputs: Floats) -> list[Floats]:
        hidden, inner = first(*inputs)
        return last(hidden, relu_product(inner, weights))

    return run


class CpuGraphs:
    """All workers share them."""

    batch_scale, most_workers = 1, 1 << 16

    def __init__(self, folder: Path, stacks: Sequence[LoadedStack], int8: bool) -> None:
        unsigned = signed_weights_overflow(folder / "probe.onnx")
        self.stacks, self.cache_type = stacks, np.int8 if int8 else np.float32
        self.stages = {
            stack: [_load(folder / f"{stack.name}{n}.onnx", unsigned) for n in range(stack.stages)]
            for stack in stacks
        }
        self.final, self.output = (
            _load(folder / f"{n}.onnx", unsigned) for n in ("final", "output")
        )

    def device(self) -> "Cpu":
        return Cpu(self)


class Cpu:
    tokens_at_once = 192  # Enough for full speed, and few enough to stay in the cache.

    def __init__(self, graphs: CpuGraphs) -> None:
        self._graphs = graphs
        encoder, self._decoder = graphs.stacks[0], graphs.stacks[-1]
        self._layers = self._decoder.stages // 2
        self._scratch = Pool(1, encoder.heads, encoder.head_size, graphs.cache_type)
        self._pool = Pool(
            self._layers, self._decoder.heads, self._decoder.head_size, graphs.cache_type
        )
        self._no_bias = np.zeros((1, self._decoder.heads), np.float32)
        self.slots = Slots(_SLOTS, self._pool.grow)

    def encode(
        self, stack: LoadedStack, hidden: Floats, scope: AttentionScope, seen: Array, slots: Ints
    ) -> None:
        first, *stages = self._graphs.stages[stack]
        self._scratch.grow(len(hidden))
        outputs = first(hidden)
        for stage in stages:
            hidden, projected = outputs
            self._scratch.store(0, scope.slots, projected, stack.width)
            attended = self._scratch.attend(0, projected, scope, stack.bias)
            if stage is stages[-1] and not seen.all():
                hidden, attended = hidden[seen], attended[seen]
            outputs = stage(hidden, attended)
        for layer in range(self._layers):
            self._pool.store(layer, slots, outputs[0], 2 * layer * self._decoder.width)

    def decode(
        self,
        hidden: Floats,
        slots: Ints,
        own: AttentionScope,
        source: AttentionScope,
        mixtures: Floats,
    ) -> tuple[Floats, Floats, Floats]:
        stack, stages, pool = self._decoder, self._graphs.stages[self._decoder], self._pool
        attention = np.zeros((mixtures.shape[1], len(slots), source.visible.max()), np.float32)
        hidden, projected = stages[0](hidden)
        for layer in range(self._layers):
            pool.store(layer, slots, projected, stack.width)
            attended = pool.attend(layer, projected, own, stack.bias)
            hidden, projected = stages[2 * layer + 1](hidden, attended)
            probe = Probe(mixtures[layer], attention)
            attended = pool.attend(layer, projected, source, self._no_bias, probe)
            hidden, projected = stages[2 * layer + 2](hidden, attended)
        return hidden, projected, attention

    def finish(self, hidden: Floats) -> Floats:
        return self._graphs.final(hidden)[0]

    def shortlist(self, inputs: Floats) -> Ints:
        parts = np.array_split(inputs, -(-len(inputs) // _SCORED_AT_ONCE))
        return np.concatenate([shortlists(*self._graphs.output(part)) for part in parts])
