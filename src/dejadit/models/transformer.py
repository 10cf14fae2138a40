"""Running a prepared Transformer: graphs for the matrix work, with attention between them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dejadit.arrays import Floats, Ints, ints, joined, starts_of
from dejadit.iterables import weighed_chunks
from dejadit.models.attention import Pool, Probe, Sight
from dejadit.models.interface import Advance, Tokens
from dejadit.models.output_layer import Logits, Table
from dejadit.models.passages import Passage, lay_out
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
        hidden: Floats = self.embeddings[joined(rows)]
        return hidden + self.positions[positions] if len(self.positions) else hidden


class Transformer:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        unsigned = signed_weights_overflow(folder / "probe.onnx")
        self.architecture: str = settings["architecture"]
        *self.encoders, self.decoder = (
            _Stack(folder, name, StackShape(**shape), unsigned)
            for name, shape in settings["stacks"].items()
        )
        self.final = Stage(folder / "final.onnx", unsigned)
        self.table = Table.load(folder)
        self.output = Stage(folder / "output.onnx", unsigned)
        self.cache_type = np.int8 if settings["int8"] else np.float32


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
        encoder, decoder = model.encoders[0].shape, model.decoder.shape
        self._scratch = Pool(1, encoder.heads, encoder.head_size, model.cache_type, _ENCODED_TOKENS)
        self._pool = Pool(self._layers, decoder.heads, decoder.head_size, model.cache_type, _SLOTS)
        self._sentences = itertools.count()

    def encode(
        self, sources: Sequence[Tokens], matches: Sequence[Sequence[Tokens]] = ()
    ) -> list[_State]:
        rows: dict[int, list[Ints]] = {next(self._sentences): [] for _ in sources}
        passages = [
            (sentence, passage)
            for sentence, source, own in zip(
                rows, sources, matches or [()] * len(rows), strict=True
            )
            for passage in lay_out(self._model.architecture, source, own)
        ]
        for number, stack in enumerate(self._model.encoders):
            chosen = (pair for pair in passages if pair[1].second_encoder == number)
            for group in weighed_chunks(chosen, lambda pair: len(pair[1].tokens), _ENCODED_TOKENS):
                for (sentence, _), slots in zip(group, self._encode(stack, group), strict=True):
                    rows[sentence].append(slots)
        return [_State(number, np.concatenate(row), _NO_SLOTS) for number, row in rows.items()]

    def _encode(self, stack: _Stack, group: Sequence[tuple[int, Passage]]) -> list[Ints]:
        """For each passage, the slots of what the decoder sees of it."""
        sentences, passages = zip(*group, strict=True)
        lengths, unseen = ints([(len(p.tokens), p.hidden) for p in passages]).T
        first = np.repeat(starts_of(lengths)[:-1], lengths)
        slots = self._scratch.claim(np.zeros(len(first)))
        sight = Sight(slots, first, np.repeat(lengths, lengths), np.arange(len(first)) - first)
        outputs = stack.stages[0](stack.embed([p.tokens for p in passages], sight.position))
        for stage in stack.stages[1:]:
            hidden, projected = outputs
            self._scratch.store(0, slots, projected, stack.width)
            attended = self._scratch.attend(0, projected, sight, stack.bias)
            if stage is stack.stages[-1] and unseen.any():
                seen = sight.position >= np.repeat(unseen, lengths)
                hidden, attended = hidden[seen], attended[seen]
            outputs = stage(hidden, attended)
        self._scratch.release([0])

        slots = self._pool.claim(np.repeat(sentences, lengths - unseen))
        for layer in range(self._layers):
            self._pool.store(layer, slots, outputs[0], 2 * layer * self._model.decoder.width)
        return np.split(slots, starts_of(lengths - unseen)[1:-1])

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

    def logits(self, advance: Advance, lines: Ints) -> Logits:
        return Logits(self._model.table, *self._model.final(advance.hidden[lines]))

    def rough_scores(self, logits: Logits) -> Floats:
        return self._model.output(logits.inputs)[0]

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
