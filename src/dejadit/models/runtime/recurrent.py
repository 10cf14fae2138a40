"""Running a prepared LSTM."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Floats, Ints, Ragged, ints
from dejadit.models.runtime.interface import DecoderOutput, Tokens
from dejadit.models.runtime.numbered import Numbered
from dejadit.models.runtime.output_layer import Logits, OutputWeights, shortlists
from dejadit.models.runtime.sessions import Stage, signed_weights_overflow


class _State(NamedTuple):
    source: Floats  # [position, width]
    keys: Floats
    layers: Floats  # Each layer's hidden vector and cell.
    attentional: Floats  # Fed back with the next word.


class RecurrentRunner:
    def __init__(self, folder: Path) -> None:
        unsigned = signed_weights_overflow(folder / "probe.onnx")
        self._encoder, self._decoder, self._combine, self._output = (
            Stage(folder / f"{name}.onnx", unsigned)
            for name in ("encoder", "decoder", "combine", "output")
        )
        self._table = OutputWeights.load(folder)
        self._source_embeddings, self._target_embeddings, self._score = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("source_embeddings", "target_embeddings", "score")
        )

        self._states = Numbered[_State]()

    def for_worker(self) -> "RecurrentRunner":
        """With the same weights, and states of its own."""
        runner = copy.copy(self)
        runner._states = Numbered()
        return runner

    def encode(self, sources: Sequence[Tokens], matches: Sequence[Sequence[Tokens]] = ()) -> Ints:
        encoded = (self._encoder(self._source_embeddings[ints(source)]) for source in sources)
        return self._states.roots(
            _State(h, k, end[0], np.zeros_like(h[0])) for h, k, end in encoded
        )

    def advance(self, states: Ints, tokens: Ragged) -> DecoderOutput:
        last, counts, after = states.copy(), np.diff(tokens.starts), np.zeros_like(tokens.values)
        given = [self._states[state] for state in states]
        hidden = np.empty((len(after), len(given[0].attentional)), np.float32)
        attention = np.zeros((1, len(after), max(len(s.source) for s in given)), np.float32)
        for step in range(counts.max()):
            rows = np.flatnonzero(counts > step)
            lines = tokens.starts[rows] + step
            stepped = self._step([self._states[s] for s in last[rows]], tokens.values[lines])
            for row, line, (state, shares) in zip(rows, lines, stepped, strict=True):
                last[row] = after[line] = self._states.add(state, last[row])
                hidden[line], attention[0, line, : len(shares)] = state.attentional, shares
        return DecoderOutput(after, hidden, hidden, attention)

    def _step(self, states: Sequence[_State], tokens: Ints) -> list[tuple[_State, Floats]]:
        fed = np.hstack([self._target_embeddings[tokens], [s.attentional for s in states]])
        tops, queries, layers = self._decoder(fed, np.stack([state.layers for state in states]))
        shares = [self._attend(state, query) for state, query in zip(states, queries, strict=True)]
        contexts = [share @ state.source for share, state in zip(shares, states, strict=True)]
        (attentional,) = self._combine(np.hstack([contexts, tops]))
        return [
            (_State(state.source, state.keys, layers[n], attentional[n]), shares[n])
            for n, state in enumerate(states)
        ]

    def _attend(self, state: _State, query: Floats) -> Floats:
        scores = np.tanh(state.keys + query) @ self._score[0]
        shares: Floats = np.exp(scores - scores.max())
        shares /= shares.sum()
        return shares

    def logits(self, advance: DecoderOutput, lines: Ints) -> Logits:
        return Logits(self._table, advance.hidden[lines])

    def shortlist(self, logits: Logits) -> Ints:
        return shortlists(*self._output(logits.inputs))

    def release(self, roots: Ints) -> None:
        self._states.release(roots)
