"""Running a prepared Transformer: which slots each row has, and what each token attends to."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dejadit.arrays import Floats, Ints, Ragged, ints, joined, starts_of
from dejadit.iterables import weighed_chunks
from dejadit.models.runtime.cpu import CpuGraphs
from dejadit.models.runtime.gpu import GpuGraphs
from dejadit.models.runtime.interface import DecoderOutput, Tokens
from dejadit.models.runtime.output_layer import Logits, OutputWeights
from dejadit.models.runtime.passages import Passage, lay_out
from dejadit.models.runtime.slots import AttentionScope
from dejadit.models.runtime.stacks import Device, LoadedStack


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


class TransformerRunner:
    def __init__(self, model: Transformer, mixtures: Floats) -> None:
        """`mixtures` [layer, mixture, head] says whose cross-attention `advance` reports."""
        self._model = model
        self._mixtures = mixtures
        self._device: Device = model.graphs.device()

    def encode(self, sources: Sequence[Tokens], matches: Sequence[Sequence[Tokens]] = ()) -> Ints:
        rows = [
            lay_out(self._model.architecture, source, own)
            for source, own in zip(sources, matches or [()] * len(sources), strict=True)
        ]
        passages = [passage for row in rows for passage in row]
        places = starts_of([len(passage.tokens) - passage.hidden for passage in passages])
        starts = places[starts_of(list(map(len, rows)))]
        slots = self._device.slots.begin(starts)
        placed = list(zip(passages, np.split(slots, places[1:-1]), strict=True))
        for number, stack in enumerate(self._model.encoders):
            chosen = (pair for pair in placed if pair[0].second_encoder == number)
            for group in weighed_chunks(
                chosen, lambda pair: len(pair[0].tokens), self._device.tokens_at_once
            ):
                self._encode(stack, group)
        return slots[starts[1:] - 1]

    def _encode(self, stack: LoadedStack, group: Sequence[tuple[Passage, Ints]]) -> None:
        """Each passage comes with the slots for what the decoder sees of it."""
        passages, slots = zip(*group, strict=True)
        lengths, unseen = ints([(len(p.tokens), p.hidden) for p in passages]).T
        first = np.repeat(starts_of(lengths)[:-1], lengths)
        places = np.arange(len(first))
        scope = AttentionScope(places, first, np.repeat(lengths, lengths), places - first)
        hidden = stack.embed(joined(passage.tokens for passage in passages), scope.position)
        seen = scope.position >= np.repeat(unseen, lengths)
        self._device.encode(stack, hidden, scope, seen, np.concatenate(slots))

    def advance(self, states: Ints, tokens: Ragged) -> DecoderOutput:
        slots, own, source = self._device.slots.extend(states, tokens.starts)
        hidden = self._model.decoder.embed(tokens.values, own.position)
        return DecoderOutput(
            slots, *self._device.decode(hidden, slots, own, source, self._mixtures)
        )

    def logits(self, advance: DecoderOutput, lines: Ints) -> Logits:
        return Logits(self._model.table, self._device.finish(advance.hidden[lines]))

    def shortlist(self, logits: Logits) -> Ints:
        return self._device.shortlist(logits.inputs)

    def release(self, roots: Ints) -> None:
        self._device.slots.release(roots)
