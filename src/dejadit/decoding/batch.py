"""The decoding loop: a running batch that sentences join and leave at any step."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from dejadit.arrays import starts_of
from dejadit.decoding.beam import Beam, Row
from dejadit.decoding.candidates import Candidates, best_tokens
from dejadit.decoding.request import Output, Request, Rescorer, Step
from dejadit.models.interface import Advance
from dejadit.models.model import Model

Ticket = TypeVar("Ticket")
_FEWEST_CANDIDATES = 3


class Batch(Generic[Ticket]):
    """A ticket is whatever the caller wants back with a sentence's output."""

    def __init__(self, model: Model, width: int, rescorer: Rescorer | None = None) -> None:
        self._model = model
        self._runner = model.runner()
        self.width = width
        self._rescorer = rescorer
        self._beams: dict[Beam, Ticket] = {}

    def __len__(self) -> int:
        return len(self._beams)

    def source_tokens(self) -> int:
        return sum(len(beam.request.source) for beam in self._beams)

    def add(self, requests: Sequence[Request], tickets: Sequence[Ticket]) -> None:
        states = self._runner.encode([request.source for request in requests])
        start, end = self._model.start, self._model.tokenizer.end
        for request, state, ticket in zip(requests, states, tickets, strict=True):
            self._beams[Beam(request, state, start, end, self.width)] = ticket

    def step(self) -> list[tuple[Ticket, Output]]:
        """Advance every row in one decoder pass, and return the sentences that have ended."""
        rows = [row for beam in self._beams for row in beam.rows]
        advance = self._runner.advance([row.state for row in rows], [row.unfed for row in rows])
        choices = list(zip(*(part.tolist() for part in self._candidates(rows, advance)), strict=True))
        start = 0
        for beam in self._beams:
            end = start + len(beam.rows)
            beam.extend(advance.states[start:end], choices[start:end])
            start = end
        ended = [beam for beam in self._beams if not beam.rows]
        self._runner.release([beam.root for beam in ended])
        return [(self._beams.pop(beam), beam.best()) for beam in ended]

    def _candidates(self, rows: Sequence[Row], advance: Advance) -> Candidates:
        lines = starts_of([len(row.unfed) for row in rows])[1:] - 1
        logits = self._runner.logits(advance, lines)
        count = max(self.width + 1, _FEWEST_CANDIDATES)
        tokens, scores, totals = best_tokens(logits, self._model.tokenizer.never_chosen, count)
        evidence = [beam.request.evidence for beam in self._beams for _ in beam.rows]
        if self._rescorer is None or all(item is None for item in evidence):
            return Candidates(tokens, scores, np.full_like(tokens, -1))
        histories = [row.output.tokens for row in rows]
        keys = advance.keys[lines]
        return self._rescorer(Step(evidence, histories, keys, logits, totals, tokens, scores))
