"""A Transformer on an NVIDIA GPU, through ONNX Runtime's CUDA provider. See `whole_graphs.py`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dejadit.arrays import Array, Floats, Ints
from dejadit.models.runtime.sessions import gpu_session, ort
from dejadit.models.runtime.slots import AttentionScope, Slots
from dejadit.models.runtime.stacks import LoadedStack

_SLOTS = 32_768


class GpuGraphs:
    # While one worker waits for the device, the other has the interpreter. More only queue.
    batch_scale, most_workers = 5, 2

    def __init__(self, folder: Path, stacks: Sequence[LoadedStack]) -> None:
        self.decoder = stacks[-1]
        names = [*(stack.name for stack in stacks), "output"]
        self.sessions = {name: gpu_session(folder / f"{name}.onnx") for name in names}
        self.place = (
            "cuda" if "CUDAExecutionProvider" in self.sessions["output"].get_providers() else "cpu"
        )

    def device(self) -> "Gpu":
        return Gpu(self)


class Gpu:
    tokens_at_once = 4096

    def __init__(self, graphs: GpuGraphs) -> None:
        self._graphs = graphs
        self._pools: list[Any] = [None] * (graphs.decoder.stages // 2)
        self.slots = Slots(_SLOTS, self._grow)

    def _grow(self, size: int) -> None:
        for layer, old in enumerate(self._pools):
            grown = np.zeros((size, 2 * self._graphs.decoder.width), np.float16)
            if old is not None:
                grown[: old.shape()[0]] = old.numpy()
            self._pools[layer] = ort.OrtValue.ortvalue_from_numpy(grown, self._graphs.place)

    def encode(
        self, stack: LoadedStack, hidden: Floats, scope: AttentionScope, seen: Array, slots: Ints
    ) -> None:
        inputs: dict[str, Array] = {
            "hidden": hidden,
            "slots": slots[:, None],
            "seen": np.flatnonzero(seen),
        }
        self._run(stack.name, inputs | _padded(own=(scope, len(stack.bias))))

    def decode(
        self,
        hidden: Floats,
        slots: Ints,
        own: AttentionScope,
        source: AttentionScope,
        mixtures: Floats,
    ) -> tuple[Floats, Floats, Floats]:
        inputs = _padded(own=(own, len(self._graphs.decoder.bias)), source=(source, 1))
        by_head = mixtures.transpose(0, 2, 1).reshape(-1, mixtures.shape[1])
        inputs |= {"hidden": hidden, "slots": slots[:, None], "mixtures": by_head}
        final, keys, mixed = self._run("decoder", inputs)
        attention = mixed.reshape(len(slots), -1, mixtures.shape[1]).transpose(2, 0, 1)
        return final, keys, np.ascontiguousarray(attention)

    def finish(self, hidden: Floats) -> Floats:
        return hidden

    def shortlist(self, inputs: Floats) -> Ints:
        return np.asarray(self._graphs.sessions["output"].run(None, {"final": inputs})[0])

    def _run(self, name: str, inputs: dict[str, Array]) -> list[Floats]:
        session = self._graphs.sessions[name]
        binding, outputs = session.io_binding(), [output.name for output in session.get_outputs()]
        inputs = {key: np.ascontiguousarray(value) for key, value in inputs.items()}
        for key, value in inputs.items():
            binding.bind_cpu_input(key, value)
        for layer, pool in enumerate(self._pools):
            binding.bind_ortvalue_input(f"pool{layer}", pool)
            binding.bind_ortvalue_output(outputs[layer], pool)
        for output in outputs[len(self._pools) :]:
            binding.bind_output(output, "cpu")
        binding.synchronize_inputs()
        session.run_with_iobinding(binding)
        return [value.numpy() for value in binding.get_outputs()[len(self._pools) :]]


def _padded(**scopes: tuple[AttentionScope, int]) -> dict[str, Array]:
    """The graphs' indexes, from each scope and the number of lines in its bias table."""
    _, starts, counts = np.unique(scopes["own"][0].first, return_index=True, return_counts=True)
    queries = np.arange(counts.max())
    places = starts[:, None] + np.minimum(queries, counts[:, None] - 1)
    inputs = {"places": places, "back": np.flatnonzero(queries < counts[:, None])}
    for name, (scope, lines) in scopes.items():
        keys, visible, reach = np.arange(scope.visible.max()), scope.visible[places], lines // 2
        last = visible.max(axis=1, keepdims=True) - 1
        inputs[f"{name}_keys"] = scope.slots[scope.first[starts, None] + np.minimum(keys, last)]
        gaps = (keys - scope.position[places][..., None]).clip(-reach, reach) + reach
        inputs[f"{name}_gaps"] = np.where(keys < visible[..., None], gaps, lines)
    return inputs
