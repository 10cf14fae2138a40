"""What a model family says about its Transformer, and the graphs that are made from that.

Attention runs outside the graphs (see `attention.py`), so a stack of layers is cut into stages:
each takes the hidden state and what attention returned, and ends at the next attention's inputs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.graph import Graph
from dejadit.models.interface import Precision


@dataclass(frozen=True)
class Linear:
    weight: Floats
    bias: Floats | None = None

    def __call__(self, graph: Graph, x: str) -> str:
        return graph.linear(x, self.weight, self.bias)

    def scaled(self, factor: float) -> "Linear":
        scale = np.float32(factor)
        return Linear(self.weight * scale, None if self.bias is None else self.bias * scale)


def fuse(*parts: Linear) -> Linear:
    """One product in place of several on the same input."""
    biases = [part.bias for part in parts if part.bias is not None]
    weight = np.concatenate([part.weight for part in parts])
    return Linear(weight, np.concatenate(biases) if biases else None)


class Step(Protocol):
    def __call__(self, graph: Graph, x: str) -> str: ...


def unchanged(graph: Graph, x: str) -> str:
    return x


@dataclass(frozen=True)
class Attention:
    query: Linear  # With the family's scale folded in.
    key: Linear
    value: Linear
    output: Linear


@dataclass(frozen=True)
class Block:
    """after(x + body(before(x))): T5 normalises before, Marian after."""

    body: Attention | Step
    before: Step = unchanged
    after: Step = unchanged


@dataclass(frozen=True)
class Stack:
    """A layer is self-attention, in a decoder cross-attention, and feed-forward."""

    embeddings: Floats  # [token, width], already scaled
    layers: list[list[Block]]
    heads: int
    final: Step = unchanged
    positions: Floats | None = None  # [position, width]
    relative_bias: Floats | None = None  # [key − query position + reach, head]


@dataclass(frozen=True)
class Network:
    encoder: Stack
    decoder: Stack
    output: Linear
    start: int
    max_tokens: int
    second_encoder: Stack | None = None  # For the matches.

    def encoders(self) -> dict[str, Stack]:
        named = {"encoder": self.encoder, "second_encoder": self.second_encoder}
        return {name: stack for name, stack in named.items() if stack}

    def graphs(self, precision: Precision) -> Iterator[tuple[str, bytes]]:
        for name, stack in self.encoders().items():
            yield from _stages(name, stack, precision, partial(self.cross_keys_and_values, stack))
        yield from _stages("decoder", self.decoder, precision, self._recall_key)
        graph = Graph(precision, "hidden")
        hidden = feed_forward(graph, "hidden", self.decoder.layers[-1][-1])
        yield "final", graph.serialise(self.decoder.final(graph, hidden))
        graph = Graph(precision, "final")
        yield "output", graph.serialise(self.output(graph, "final"))

    def cross_keys_and_values(self, encoder: Stack, graph: Graph, hidden: str) -> list[str]:
        """Computed once for a sentence, for all decoder layers."""
        hidden = feed_forward(graph, hidden, encoder.layers[-1][-1])
        cross = [_attention(layer[1]) for layer in self.decoder.layers]
        projection = fuse(*(part for block in cross for part in (block.key, block.value)))
        return [projection(graph, encoder.final(graph, hidden))]

    def _recall_key(self, graph: Graph, hidden: str) -> list[str]:
        """The stages stop at the last feed-forward block, which a forced prefix never needs."""
        key = self.decoder.layers[-1][-1].before(graph, hidden)
        return [hidden, graph.op("Identity", key)]


class _Ending(Protocol):
    def __call__(self, graph: Graph, hidden: str) -> list[str]: ...


def _stages(
    name: str, stack: Stack, precision: Precision, ending: _Ending
) -> Iterator[tuple[str, bytes]]:
    graph, hidden, number = Graph(precision, "hidden"), "hidden", 0
    blocks = [(place, block) for layer in stack.layers for place, block in enumerate(layer)]
    for place, block in blocks[:-1]:
        body = block.body
        if not isinstance(body, Attention):
            hidden = feed_forward(graph, hidden, block)
            continue
        projection = body.query if place else fuse(body.query, body.key, body.value)
        projected = projection(graph, block.before(graph, hidden))
        yield f"{name}{number}", graph.serialise(hidden, projected)
        graph, number = Graph(precision, "hidden", "attended"), number + 1
        hidden = block.after(graph, graph.op("Add", "hidden", body.output(graph, "attended")))
    yield f"{name}{number}", graph.serialise(*ending(graph, hidden))


def feed_forward(graph: Graph, x: str, block: Block) -> str:
    assert not isinstance(block.body, Attention)
    return block.after(graph, graph.op("Add", x, block.body(graph, block.before(graph, x))))


def _attention(block: Block) -> Attention:
    assert isinstance(block.body, Attention)
    return block.body
