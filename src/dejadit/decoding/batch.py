"""The decoding loop: a running batch that sentences join and leave at any step."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from dejadit.arrays import Floats, Ints, ints, joined, starts_of
from dejadit.decoding.beam import Beam, Choices, pinned, without
from dejadit.decoding.candidates import Candidates, best_tokens
from dejadit.decoding.request import NextToken, Output, Request, Rescorer
from dejadit.models.runtime.interface import DecoderOutput, Runner, State, Tokens
from dejadit.models.runtime.model import NeuralModel

Owner = TypeVar("Owner")
FEWEST_CANDIDATES = 3
# A pass with few lines waits for the weights to arrive, so up to this many cost little more.
CHEAP_LINES, _LONGEST_DRAFT = 28, 7


class _Line(NamedTuple):
    """A place where the next token is chosen: a row's end, or a place in its draft."""

    number: int
    request: Request
    output: Output


class Batch(Generic[Owner]):
    """An owner is whatever the caller wants back with a sentence's output."""

    def __init__(self, model: NeuralModel, width: int, rescorer: Rescorer | None = None) -> None:
        self._model = model
        self._runner = model.runner()
        self._width = width
        self._rescorer = rescorer
        self._beams: dict[Beam, Owner] = {}

    def __len__(self) -> int:
        return len(self._beams)

    def owners(self) -> list[Owner]:
        return list(self._beams.values())

    def source_tokens(self) -> int:
        return sum(beam.source_tokens for beam in self._beams)

    def add(self, requests: Sequence[Request], owners: Sequence[Owner]) -> None:
        states = self._runner.encode([r.source for r in requests], [r.matches for r in requests])
        start, end = self._model.start, self._model.tokenizer.end
        for request, state, owner in zip(requests, states, owners, strict=True):
            self._beams[Beam(request, state, start, end, max(self._width, request.beam))] = owner

    def step(self) -> list[tuple[Owner, Output]]:
        """Advance every row in one decoder pass, and return the sentences that have ended."""
        room = min(CHEAP_LINES // sum(len(b.rows) for b in self._beams) - 1, _LONGEST_DRAFT)
        drafts = {beam: beam.draft(room) if room > 0 else [] for beam in self._beams}
        rows = [(beam, row) for beam in self._beams for row in beam.rows]
        fed = [[*row.unfed, *drafts[beam]] for beam, row in rows]
        advance = self._runner.advance([row.state for _, row in rows], fed)
        lines = [
            _Line(end - 1 - len(drafts[beam]) + n, beam.request, row.output)
            for (beam, row), end in zip(
                rows, starts_of(list(map(len, fed)))[1:].tolist(), strict=True
            )
            for n in range(len(drafts[beam]) + 1)
        ]
        attention = advance.attention[0, ints([line.number for line in lines])]
        foci = most_attended(attention, [line.request for line in lines])
        if len(lines) > len(rows):
            _assume_drafts(lines, [drafts[beam] for beam, _ in rows], foci)
        self._extend(drafts, advance.states, self._choices(lines, advance, attention), foci)
        ended = [beam for beam in self._beams if not beam.rows]
        self._runner.release([beam.root for beam in ended])
        outputs = [beam.best() for beam in ended]
        return list(zip(map(self._beams.pop, ended), outputs, strict=True))

    def _choices(
        self, lines: Sequence[_Line], advance: DecoderOutput, attention: Floats
    ) -> list[Choices]:
        numbers, requests, outputs = zip(*lines, strict=True)
        count = max(self._width + 1, FEWEST_CANDIDATES)
        step = next_tokens(
            self._model, self._runner, advance, ints(numbers), requests, outputs, attention, count
        )
        if self._rescorer and any(item is not None for item in step.evidence):
            candidates = self._rescorer(step)
        else:
            none = np.full_like(step.tokens, -1)
            candidates = Candidates(step.tokens, step.scores, none, none >= 0)
        choices = list(map(Choices, *(part.tolist() for part in candidates)))
        for n, request in enumerate(requests):
            if request.banned:
                choices[n] = without(request.banned, choices[n])
            if request.pin:
                choices[n] = pinned(request.pin, step, n, choices[n], self._model.tokenizer.end)
        return choices

    def _extend(
        self,
        drafts: dict[Beam, list[int]],
        states: Sequence[State],
        choices: Sequence[Choices],
        foci: Sequence[int],
    ) -> None:
        """A draft is followed for as long as the row would have chosen the same."""
        row = line = 0
        for beam, draft in drafts.items():
            size = len(beam.rows)
            for n in range(len(draft) + 1):
                own, at = states[row : row + size], slice(line + n, line + n + size)
                if n < len(draft):
                    own = [self._runner.rewind(own[0], len(draft) - n)]
                beam.extend(own, choices[at], foci[at])
                if len(beam.rows) != 1 or list(beam.rows[0].unfed) != draft[n : n + 1]:
                    break
            row, line = row + size, line + size + len(draft)


def _assume_drafts(lines: list[_Line], drafts: Sequence[Tokens], foci: Sequence[int]) -> None:
    """Give each line in a draft the output that it would have, were the draft right so far."""
    n = 0
    for draft in drafts:
        for token in draft:
            before = lines[n].output
            assumed = Output((*before.tokens, token), alignment=(*before.alignment, foci[n]))
            lines[n + 1], n = lines[n + 1]._replace(output=assumed), n + 1
        n += 1


def next_tokens(
    model: NeuralModel,
    runner: Runner,
    advance: DecoderOutput,
    lines: Ints,
    requests: Sequence[Request],
    outputs: Sequence[Output],
    attention: Floats,
    count: int = FEWEST_CANDIDATES,
) -> NextToken:
    logits = runner.logits(advance, lines)
    copies = joined(r.copy for r in requests), starts_of([len(r.copy) for r in requests])
    banned = model.tokenizer.never_chosen
    tokens, scores, totals = best_tokens(runner.shortlist(logits), logits, *copies, banned, count)
    evidence = [request.evidence for request in requests]
    return NextToken(
        evidence, outputs, attention, advance.keys[lines], logits, totals, tokens, scores
    )


def most_attended(attention: Floats, requests: Sequence[Request]) -> list[int]:
    """For each row, the token of its own sentence that it attends to most."""
    bounds = ints([(request.skip, len(request.source) - 1) for request in requests])
    positions = np.arange(attention.shape[1])
    inside = (bounds[:, :1] <= positions) & (positions < bounds[:, 1:])
    return list((attention * inside).argmax(axis=1).tolist())
