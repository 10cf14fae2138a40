"""Writing a Transformer as the graphs and tables that the engine loads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dejadit.models.prepare.checkpoint import Config, Weights
from dejadit.models.prepare.network import Attention, Network, Stack
from dejadit.models.prepare.staged_graphs import write_staged_graphs
from dejadit.models.prepare.trained import SECOND_ENCODER, read_record
from dejadit.models.prepare.whole_graphs import write_whole_graphs
from dejadit.models.runtime.interface import Precision
from dejadit.models.runtime.model import Calibration
from dejadit.models.runtime.output_layer import OutputWeights


@dataclass(frozen=True)
class Converter:
    """A Transformer family's `convert`, from its way to read a checkpoint."""

    read: Callable[[Weights, Config], Network]

    def __call__(
        self, checkpoint: Path, config: Config, folder: Path, precision: Precision
    ) -> Config:
        weights, record = Weights(checkpoint), read_record(checkpoint)
        network = self.read(weights, config)
        if record and record.architecture == "rat-sep":
            second = self.read(weights.overlaid(SECOND_ENCODER), config).encoder
            network = replace(network, second_encoder=second)
        return _write(network, folder, precision)


def _write(network: Network, folder: Path, precision: Precision) -> Config:
    stacks = network.encoders() | {"decoder": network.decoder}
    shapes = {side: _save_stack(folder, side, stacks) for side in stacks}
    if precision == "half":
        write_whole_graphs(network, folder)
    else:
        write_staged_graphs(network, folder, precision)
    OutputWeights.of(network.output.weight, network.output.bias, precision == "int8").save(folder)
    # Until the model is calibrated, each head is a mixture of its own.
    layers, heads = len(network.decoder.layers), network.decoder.heads
    each_head = np.eye(layers * heads, dtype=np.float32).reshape(-1, layers, heads)
    unknown = np.zeros(0, np.float32)
    Calibration(unknown, unknown, np.ascontiguousarray(each_head.swapaxes(0, 1))).save(folder)
    limits = {"start": network.start, "max_tokens": network.max_tokens}
    return {
        "kind": "transformer",
        "stacks": shapes,
        "outputs": len(network.output.weight),
        **limits,
    }


def _save_stack(folder: Path, side: str, stacks: dict[str, Stack]) -> Config:
    stack = stacks[side]
    positions = np.zeros((0, 0), np.float32) if stack.positions is None else stack.positions
    bias = stack.relative_bias
    # Most models have one table, which may be half of their size.
    owner = next(n for n, s in stacks.items() if np.array_equal(s.embeddings, stack.embeddings))
    if owner == side:
        np.save(folder / f"{side}-embeddings.npy", stack.embeddings)
    np.save(folder / f"{side}-positions.npy", positions)
    np.save(
        folder / f"{side}-bias.npy",
        np.zeros((1, stack.heads), np.float32) if bias is None else bias,
    )
    attentions = [b.body for layer in stack.layers for b in layer if isinstance(b.body, Attention)]
    head_size = len(attentions[0].query.weight) // stack.heads
    shape = {"stages": len(attentions) + 1, "heads": stack.heads, "head_size": head_size}
    return shape | {"embeddings": f"{owner}-embeddings.npy", "scale": stack.embedding_scale}
