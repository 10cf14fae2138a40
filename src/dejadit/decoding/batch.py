"""The decoding loop: a running batch that sentences join and leave at any step."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from dejadit.arrays import Floats, Ints, ints, starts_of
from dejadit.decoding.beam import Beam, Row, pinned
from dejadit.decoding.candidates import Candidates, best_tokens
from dejadit.decoding.request import Output, Request, Rescorer, Step
from dejadit.models.interface import Advance
from dejadit.models.model import NeuralModel

Ticket = TypeVar("Ticket")
_FEWEST_CANDIDATES = 3


class Batch(Generic[Ticket]):
    """A ticket is whatever the caller wants back with a sentence's output."""

    def __init__(self, model: NeuralModel, width: int, rescorer: Rescorer | None = None) -> None:
        self._model = model
        self._runner = model.runner()
        self.width = width
        self._rescorer = rescorer
        self._beams: dict[Beam, Ticket] = {}

    def __len__(self) -> int:
        return len(self._beams)

    def tickets(self) -> list[Ticket]:
        return list(self._beams.values())

    def source_tokens(self) -> int:
        requests = (beam.request for beam in self._beams)
        return sum(len(r.source) + sum(map(len, r.matches)) for r in requests)

    def add(self, requests: Sequence[Request], tickets: Sequence[Ticket]) -> None:
        states = self._runner.encode([r.source for r in requests], [r.matches for r in requests])
        start, end = self._model.start, self._model.tokenizer.end
        for request, state, ticket in zip(requests, states, tickets, strict=True):
            self._beams[Beam(request, state, start, end, max(self.width, request.beam))] = ticket

    def step(self) -> list[tuple[Ticket, Output]]:
        """Advance every row in one decoder pass, and return the sentences that have ended."""
        rows = [row for beam in self._beams for row in beam.rows]
        advance = self._runner.advance([row.state for row in rows], [row.unfed for row in rows])
        lines = starts_of([len(row.unfed) for row in rows])[1:] - 1
        requests = [beam.request for beam in self._beams for _ in beam.rows]
        candidates, logits, totals = self._candidates(rows, requests, advance, lines)
        choices = list(zip(*(part.tolist() for part in candidates), strict=True))
        for n, request in enumerate(requests):
            if request.pin:
                tokens, end = rows[n].output.tokens, self._model.tokenizer.end
                choices[n] = pinned(request.pin, tokens, choices[n], logits[n], totals[n], end)
        foci = focus(advance.attention[0, lines], requests)
        start = 0
        for beam in self._beams:
            end = start + len(beam.rows)
            beam.extend(advance.states[start:end], choices[start:end], foci[start:end])
            start = end
        ended = [beam for beam in self._beams if not beam.rows]
        self._runner.release([beam.root for beam in ended])
        outputs = [beam.best() for beam in ended]
        return list(zip(map(self._beams.pop, ended), outputs, strict=True))

    def _candidates(
        self, rows: Sequence[Row], requests: Sequence[Request], advance: Advance, lines: Ints
    ) -> tuple[Candidates, Floats, Floats]:
        logits = self._runner.logits(advance, lines)
        count = max(self.width + 1, _FEWEST_CANDIDATES)
        tokens, scores, totals = best_tokens(logits, self._model.tokenizer.never_chosen, count)
        evidence = [request.evidence for request in requests]
        if self._rescorer is None or all(item is None for item in evidence):
            return Candidates(tokens, scores, np.full_like(tokens, -1)), logits, totals
        seen = ([row.output for row in rows], advance.attention[0, lines], advance.keys[lines])
        return self._rescorer(Step(evidence, *seen, logits, totals, tokens, scores)), logits, totals


def focus(attention: Floats, requests: Sequence[Request]) -> list[int]:
    """For each row, the token of its own sentence that it attends to most."""
    bounds = ints([(request.skip, len(request.source) - 1) for request in requests])
    positions = np.arange(attention.shape[1])
    inside = (bounds[:, :1] <= positions) & (positions < bounds[:, 1:])
    return list((attention * inside).argmax(axis=1).tolist())
