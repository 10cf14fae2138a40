"""Running a prepared Transformer: graphs for the matrix work, with attention between them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Floats, Ints, ints, starts_of
from dejadit.iterables import weighed_chunks
from dejadit.models.attention import Pool, Probe, Sight
from dejadit.models.interface import Advance, Tokens
from dejadit.models.runtime import Stage, signed_weights_overflow

_ENCODED_TOKENS = 192  # At once: enough for full speed, and few enough to stay in the cache.
_SLOTS = 8192  # Room for a full batch. A slot takes no memory until it is used.
_NO_SLOTS = ints([])


@dataclass(frozen=True)
class StackShape:
    stages: int
    heads: int
    head_size: int


class _Stack:
    def __init__(self, folder: Path, name: str, shape: StackShape, unsigned: bool) -> None:
        self.shape = shape
        self.stages = [Stage(folder / f"{name}{i}.onnx", unsigned) for i in range(shape.stages)]
        self.embeddings = np.asarray(np.load(folder / f"{name}-embeddings.npy", mmap_mode="r"))
        self.positions = np.load(folder / f"{name}-positions.npy")
        self.bias = np.load(folder / f"{name}-bias.npy")
        self.no_bias = np.zeros((1, shape.heads), np.float32)
        self.width = shape.heads * shape.head_size

    def embed(self, rows: Sequence[Tokens], positions: Ints) -> Floats:
        hidden: Floats = self.embeddings[ints(list(itertools.chain.from_iterable(rows)))]
        return hidden + self.positions[positions] if len(self.positions) else hidden


class Transformer:
    def __init__(self, folder: Path, encoder: StackShape, decoder: StackShape, int8: bool) -> None:
        unsigned = signed_weights_overflow(folder / "probe.onnx")
        self.encoder = _Stack(folder, "encoder", encoder, unsigned)
        self.decoder = _Stack(folder, "decoder", decoder, unsigned)
        self.final = Stage(folder / "final.onnx", unsigned)
        self.output_weights = np.asarray(np.load(folder / "output-weights.npy", mmap_mode="r"))
        self.output_bias = np.load(folder / "output-bias.npy")
        self.output = Stage(folder / "output.onnx", unsigned)
        self.cache_type = np.int8 if int8 else np.float32


class _State(NamedTuple):
    sentence: int
    source: Ints  # Slots in the pool.
    target: Ints


class TransformerRunner:
    def __init__(self, model: Transformer, mixtures: Floats) -> None:
        """`mixtures` [layer, mixture, head] says whose cross-attention `advance` reports."""
        self._model = model
        self._mixtures = mixtures
        self._layers = len(mixtures)
        encoder, decoder = model.encoder.shape, model.decoder.shape
        self._scratch = Pool(1, encoder.heads, encoder.head_size, model.cache_type, _ENCODED_TOKENS)
        self._pool = Pool(self._layers, decoder.heads, decoder.head_size, model.cache_type, _SLOTS)
        self._sentences = itertools.count()

    def encode(self, sources: Sequence[Tokens]) -> list[_State]:
        groups = weighed_chunks(sources, len, _ENCODED_TOKENS)
        return [state for group in groups for state in self._encode(group)]

    def _encode(self, sources: Sequence[Tokens]) -> list[_State]:
        stack = self._model.encoder
        lengths = ints(list(map(len, sources)))
        starts = starts_of(lengths)
        first = np.repeat(starts[:-1], lengths)
        slots = self._scratch.claim(np.zeros(len(first)))
        sight = Sight(slots, first, np.repeat(lengths, lengths), np.arange(len(first)) - first)
        outputs = stack.stages[0](stack.embed(sources, sight.position))
        for stage in stack.stages[1:]:
            hidden, projected = outputs
            self._scratch.store(0, slots, projected, stack.width)
            outputs = stage(hidden, self._scratch.attend(0, projected, sight, stack.bias))
        self._scratch.release([0])

        sentences = list(itertools.islice(self._sentences, len(sources)))
        slots = self._pool.claim(np.repeat(sentences, lengths))
        for layer in range(self._layers):
            self._pool.store(layer, slots, outputs[0], 2 * layer * self._model.decoder.width)
        rows = np.split(slots, starts[1:-1])
        return [_State(number, row, _NO_SLOTS) for number, row in zip(sentences, rows, strict=True)]

    def advance(self, states: Sequence[_State], tokens: Sequence[Tokens]) -> Advance:
        stack, pool = self._model.decoder, self._pool
        counts = ints(list(map(len, tokens)))
        slots = pool.claim(np.repeat([state.sentence for state in states], counts))
        starts = starts_of(counts).tolist()
        states = [
            _State(state.sentence, state.source, np.concatenate((state.target, slots[start:end])))
            for state, start, end in zip(states, starts, starts[1:], strict=False)
        ]
        own, source = _sights(states, counts)
        shape = (self._mixtures.shape[1], len(slots), source.visible.max())
        attention = np.zeros(shape, np.float32)
        hidden, projected = stack.stages[0](stack.embed(tokens, own.position))
        for layer in range(self._layers):
            pool.store(layer, slots, projected, stack.width)
            attended = pool.attend(layer, projected, own, stack.bias)
            hidden, projected = stack.stages[2 * layer + 1](hidden, attended)
            probe = Probe(self._mixtures[layer], attention)
            attended = pool.attend(layer, projected, source, stack.no_bias, probe)
            hidden, projected = stack.stages[2 * layer + 2](hidden, attended)
        return Advance(states, hidden, projected, attention)

    def logits(self, advance: Advance, lines: Ints) -> Floats:
        return self._model.output(*self._model.final(advance.hidden[lines]))[0]

    def token_logits(self, advance: Advance, tokens: Ints) -> Floats:
        (final,), weights = self._model.final(advance.hidden), self._model.output_weights[tokens]
        logits: Floats = (final * weights).sum(axis=1) + self._model.output_bias[tokens]
        return logits

    def rewind(self, state: _State, tokens: int) -> _State:
        return _State(state.sentence, state.source, state.target[: len(state.target) - tokens])

    def release(self, states: Sequence[_State]) -> None:
        self._pool.release([state.sentence for state in states])


def _sights(states: Sequence[_State], counts: Ints) -> tuple[Sight, Sight]:
    """What the new tokens see: their own row up to themselves, and their whole source."""
    _, sources, targets = zip(*states, strict=True)
    source_lengths, target_lengths = ints(list(map(len, sources))), ints(list(map(len, targets)))
    ends = starts_of(counts)[1:]
    position = np.arange(ends[-1]) + np.repeat(target_lengths - ends, counts)

    def sight(rows: Sequence[Ints], lengths: Ints, visible: Ints) -> Sight:
        first = np.repeat(starts_of(lengths)[:-1], counts)
        return Sight(np.concatenate(rows), first, visible, position)

    return (
        sight(targets, target_lengths, position + 1),
        sight(sources, source_lengths, np.repeat(source_lengths, counts)),
    )
