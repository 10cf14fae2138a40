"""Running a prepared Transformer: which slots each row has, and what each token attends to."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dejadit.arrays import Floats, Ints, ints, joined, starts_of
from dejadit.iterables import weighed_chunks
from dejadit.models.runtime.cpu import CpuGraphs
from dejadit.models.runtime.gpu import GpuGraphs
from dejadit.models.runtime.interface import DecoderOutput, Tokens
from dejadit.models.runtime.output_layer import Logits, OutputWeights
from dejadit.models.runtime.passages import Passage, lay_out
from dejadit.models.runtime.stacks import AttentionScope, Device, LoadedStack

_NO_SLOTS = ints([])


class Transformer:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self.architecture: str = settings["architecture"]
        stacks = [LoadedStack(folder, name, shape) for name, shape in settings["stacks"].items()]
        *self.encoders, self.decoder = stacks
        self.table = OutputWeights.load(folder)
        precision = settings["precision"]
        self.graphs = (
            GpuGraphs(folder, stacks)
            if precision == "half"
            else CpuGraphs(folder, stacks, precision == "int8")
        )


class _State(NamedTuple):
    sentence: int
    source: Ints  # Slots in the pool.
    target: Ints


class TransformerRunner:
    def __init__(self, model: Transformer, mixtures: Floats) -> None:
        """`mixtures` [layer, mixture, head] says whose cross-attention `advance` reports."""
        self._model = model
        self._mixtures = mixtures
        self._device: Device = model.graphs.device()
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
            for group in weighed_chunks(
                chosen, lambda pair: len(pair[1].tokens), self._device.tokens_at_once
            ):
                for (sentence, _), slots in zip(group, self._encode(stack, group), strict=True):
                    rows[sentence].append(slots)
        return [_State(number, np.concatenate(row), _NO_SLOTS) for number, row in rows.items()]

    def _encode(self, stack: LoadedStack, group: Sequence[tuple[int, Passage]]) -> list[Ints]:
        """For each passage, the slots of what the decoder sees of it."""
        sentences, passages = zip(*group, strict=True)
        lengths, unseen = ints([(len(p.tokens), p.hidden) for p in passages]).T
        first = np.repeat(starts_of(lengths)[:-1], lengths)
        places = np.arange(len(first))
        scope = AttentionScope(places, first, np.repeat(lengths, lengths), places - first)
        slots = joined(map(self._device.slots.claim, sentences, (lengths - unseen).tolist()))
        hidden = stack.embed([passage.tokens for passage in passages], scope.position)
        self._device.encode(
            stack, hidden, scope, scope.position >= np.repeat(unseen, lengths), slots
        )
        return np.split(slots, starts_of(lengths - unseen)[1:-1])

    def advance(self, states: Sequence[_State], tokens: Sequence[Tokens]) -> DecoderOutput:
        counts = ints(list(map(len, tokens)))
        slots = joined(
            map(self._device.slots.claim, (s.sentence for s in states), map(len, tokens))
        )
        starts = starts_of(counts).tolist()
        states = [
            _State(state.sentence, state.source, np.concatenate((state.target, slots[start:end])))
            for state, start, end in zip(states, starts, starts[1:], strict=False)
        ]
        own, source = _scopes(states, counts)
        hidden = self._model.decoder.embed(tokens, own.position)
        return DecoderOutput(
            states, *self._device.decode(hidden, slots, own, source, self._mixtures)
        )

    def logits(self, advance: DecoderOutput, lines: Ints) -> Logits:
        return Logits(self._model.table, self._device.finish(advance.hidden[lines]))

    def shortlist(self, logits: Logits) -> Ints:
        return self._device.shortlist(logits.inputs)

    def rewind(self, state: _State, tokens: int) -> _State:
        return _State(state.sentence, state.source, state.target[: len(state.target) - tokens])

    def release(self, states: Sequence[_State]) -> None:
        for state in states:
            self._device.slots.release(state.sentence)


def _scopes(states: Sequence[_State], counts: Ints) -> tuple[AttentionScope, AttentionScope]:
    """What the new tokens see: their own row up to themselves, and their whole source."""
    _, sources, targets = zip(*states, strict=True)
    source_lengths, target_lengths = ints(list(map(len, sources))), ints(list(map(len, targets)))
    ends = starts_of(counts)[1:]
    position = np.arange(ends[-1]) + np.repeat(target_lengths - ends, counts)

    def scope(rows: Sequence[Ints], lengths: Ints, visible: Ints) -> AttentionScope:
        first = np.repeat(starts_of(lengths)[:-1], counts)
        return AttentionScope(np.concatenate(rows), first, visible, position)

    return (
        scope(targets, target_lengths, position + 1),
        scope(sources, source_lengths, np.repeat(source_lengths, counts)),
    )
