"""Running a prepared LSTM. It keeps nothing between calls, so all workers share one."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Floats, Ints, ints, starts_of
from dejadit.models.runtime.interface import DecoderOutput, Tokens
from dejadit.models.runtime.output_layer import Logits, OutputWeights, shortlists
from dejadit.models.runtime.sessions import Stage, signed_weights_overflow


class _State(NamedTuple):
    source: Floats  # [position, width]
    keys: Floats
    layers: Floats  # Each layer's hidden vector and cell.
    attentional: Floats  # Fed back with the next word.
    previous: "_State | None" = None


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

    def encode(
        self, sources: Sequence[Tokens], matches: Sequence[Sequence[Tokens]] = ()
    ) -> list[_State]:
        encoded = (self._encoder(self._source_embeddings[ints(source)]) for source in sources)
        return [_State(h, keys, last[0], np.zeros_like(h[0])) for h, keys, last in encoded]

    def advance(self, states: Sequence[_State], tokens: Sequence[Tokens]) -> DecoderOutput:
        states, counts = list(states), ints(list(map(len, tokens)))
        starts = starts_of(counts)
        hidden = np.empty((starts[-1], len(states[0].attentional)), np.float32)
        attention = np.zeros((1, starts[-1], max(len(s.source) for s in states)), np.float32)
        for step in range(counts.max()):
            rows = np.flatnonzero(counts > step).tolist()
            stepped = self._step([states[n] for n in rows], [tokens[n][step] for n in rows])
            for n, (state, shares) in zip(rows, stepped, strict=True):
                states[n], hidden[starts[n] + step] = state, state.attentional
                attention[0, starts[n] + step, : len(shares)] = shares
        return DecoderOutput(states, hidden, hidden, attention)

    def _step(self, states: Sequence[_State], tokens: Tokens) -> list[tuple[_State, Floats]]:
        fed = np.hstack([self._target_embeddings[ints(tokens)], [s.attentional for s in states]])
        tops, queries, layers = self._decoder(fed, np.stack([state.layers for state in states]))
        shares = [self._attend(state, query) for state, query in zip(states, queries, strict=True)]
        contexts = [share @ state.source for share, state in zip(shares, states, strict=True)]
        (attentional,) = self._combine(np.hstack([contexts, tops]))
        return [
            (_State(state.source, state.keys, layers[n], attentional[n], state), shares[n])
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

    def rewind(self, state: _State, tokens: int) -> _State:
        for _ in range(tokens):
            state = state.previous or state
        return state

    def release(self, states: Sequence[_State]) -> None:
        pass
