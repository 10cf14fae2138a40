"""What a model family says about its Transformer."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.prepare.graph import Graph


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


class Operation(Protocol):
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
class FeedForward:
    up: Linear
    activation: str
    down: Linear
    gate: Linear | None = None

    def __call__(self, graph: Graph, x: str) -> str:
        inner = graph.activate(self.up(graph, x), self.activation)
        return self.down(graph, graph.op("Mul", inner, self.gate(graph, x)) if self.gate else inner)


@dataclass(frozen=True)
class Block:
    """after(x + body(before(x))): T5 normalises before, Marian after."""

    body: Attention | FeedForward
    before: Operation = unchanged
    after: Operation = unchanged


@dataclass(frozen=True)
class Stack:
    """A layer is self-attention, in a decoder cross-attention, and feed-forward."""

    embeddings: Floats  # [token, width]
    layers: list[list[Block]]
    heads: int
    final: Operation = unchanged
    positions: Floats | None = None  # [position, width]
    relative_bias: Floats | None = None  # [key − query position + reach, head]
    embedding_scale: float = 1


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

    def cross_keys_and_values(self, encoder: Stack, graph: Graph, hidden: str) -> str:
        """From an encoder's last block: computed once for a sentence, for all decoder layers."""
        cross = [layer[1].body for layer in self.decoder.layers]
        parts = (part for b in cross if isinstance(b, Attention) for part in (b.key, b.value))
        return fuse(*parts)(graph, encoder.final(graph, hidden))


def feed_forward(graph: Graph, x: str, block: Block) -> str:
    assert isinstance(block.body, FeedForward)
    return block.after(graph, graph.op("Add", x, block.body(graph, block.before(graph, x))))
