"""A prepared Transformer's tables, and what a device must do with its stacks."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np

from dejadit.arrays import Array, Floats, Ints
from dejadit.models.runtime.slots import AttentionScope, Slots


class LoadedStack:
    def __init__(self, folder: Path, name: str, shape: dict[str, Any]) -> None:
        self.name = name
        self.stages: int = shape["stages"]
        self.heads: int = shape["heads"]
        self.head_size: int = shape["head_size"]
        self.width = self.heads * self.head_size
        self.embeddings = np.asarray(np.load(folder / shape["embeddings"], mmap_mode="r"))
        self._scale = np.float32(shape["scale"])
        self.positions = np.load(folder / f"{name}-positions.npy")
        self.bias = np.load(folder / f"{name}-bias.npy")

    def embed(self, tokens: Ints, positions: Ints) -> Floats:
        hidden: Floats = self.embeddings[tokens] * self._scale
        return hidden + self.positions[positions] if len(self.positions) else hidden


class Device(Protocol):
    """One worker's pool of keys and values, and the passes that use it."""

    slots: Slots
    tokens_at_once: int  # For the encoder.

    def encode(
        self, stack: LoadedStack, hidden: Floats, scope: AttentionScope, seen: Array, slots: Ints
    ) -> None:
        """Keep, in `slots`, what the decoder needs of the tokens that are `seen`."""

    def decode(
        self,
        hidden: Floats,
        slots: Ints,
        own: AttentionScope,
        source: AttentionScope,
        mixtures: Floats,
    ) -> tuple[Floats, Floats, Floats]:
        """A `DecoderOutput`'s hidden, keys and attention."""

    def finish(self, hidden: Floats) -> Floats:
        """The output layer's input."""

    def shortlist(self, inputs: Floats) -> Ints: ...
