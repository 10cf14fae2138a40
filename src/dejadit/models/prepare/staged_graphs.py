"""A Transformer's stacks as the CPU runs them: cut into stages, with attention between them.

A stage takes the hidden state and what attention returned, and ends at the next attention's inputs.
It is cut once more after a ReLU, for the sparse product of `sparse.py`.
"""

import itertools
from pathlib import Path

import numpy as np

from dejadit.arrays import int8_lines
from dejadit.models.prepare.graph import Graph
from dejadit.models.prepare.network import (
    Attention,
    Block,
    FeedForward,
    Network,
    Stack,
    feed_forward,
    fuse,
)
from dejadit.models.runtime.interface import Precision


class _Stage:
    """The one that is being built."""

    def __init__(self, path: Path, precision: Precision, *inputs: str) -> None:
        self._path, self._precision = path, precision
        self.graph, self.hidden = Graph(precision, "hidden", *inputs), "hidden"

    def add(self, block: Block, change: str) -> None:
        self.hidden = block.after(self.graph, self.graph.op("Add", self.hidden, change))

    def feed_forward(self, block: Block) -> None:
        body = block.body
        if not isinstance(body, FeedForward) or body.activation != "relu" or body.gate:
            self.hidden = feed_forward(self.graph, self.hidden, block)
            return
        inner = body.up(self.graph, block.before(self.graph, self.hidden))
        first = self.graph.serialise(self.graph.op("Identity", self.hidden), inner)
        self._path.with_suffix(".up.onnx").write_bytes(first)
        self.graph, self.hidden, change = Graph(self._precision, "hidden", "down"), "hidden", "down"
        weight = body.down.weight
        if self._precision == "int8":
            weight, scales = int8_lines(weight)
            change = self.graph.op("Mul", change, scales)
        np.save(self._path.with_suffix(".down.npy"), np.ascontiguousarray(weight.T))
        bias = body.down.bias
        self.add(block, change if bias is None else self.graph.op("Add", change, bias))

    def save(self, *outputs: str) -> None:
        self._path.write_bytes(self.graph.serialise(*outputs))


def write_staged_graphs(network: Network, folder: Path, precision: Precision) -> None:
    for name, stack in network.encoders().items():
        stage = _last_stage(folder, name, stack, precision)
        stage.feed_forward(stack.layers[-1][-1])
        stage.save(network.cross_keys_and_values(stack, stage.graph, stage.hidden))

    # The decoder's stages stop at the last feed-forward block, which a forced prefix never needs.
    stage, last = (
        _last_stage(folder, "decoder", network.decoder, precision),
        network.decoder.layers[-1][-1],
    )
    stage.save(stage.hidden, stage.graph.op("Identity", last.before(stage.graph, stage.hidden)))
    stage = _Stage(folder / "final.onnx", precision)
    stage.feed_forward(last)
    stage.save(network.decoder.final(stage.graph, stage.hidden))
    stage = _Stage(folder / "output.onnx", precision)
    stage.save(network.output(stage.graph, stage.hidden))


def _last_stage(folder: Path, name: str, stack: Stack, precision: Precision) -> _Stage:
    """Saves the stages before it."""
    paths = (folder / f"{name}{number}.onnx" for number in itertools.count())
    stage = _Stage(next(paths), precision)
    blocks = [(place, block) for layer in stack.layers for place, block in enumerate(layer)]
    for place, block in blocks[:-1]:
        if not isinstance(body := block.body, Attention):
            stage.feed_forward(block)
            continue
        projection = body.query if place else fuse(body.query, body.key, body.value)
        stage.save(stage.hidden, projection(stage.graph, block.before(stage.graph, stage.hidden)))
        stage = _Stage(next(paths), precision, "attended")
        stage.add(block, body.output(stage.graph, "attended"))
    return stage
