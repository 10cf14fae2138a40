"""The search for one sentence. Greedy search is a beam of one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dejadit.decoding.candidates import IMPOSSIBLE
from dejadit.decoding.request import NextToken, Output, Pin, Request
from dejadit.models.runtime.interface import State, Tokens
from dejadit.models.runtime.output_layer import logit

_SURPRISE = -25.0  # The least that a pinned token scores.
_LOOP_TOKENS = 16


class Choices(NamedTuple):
    """One line of `Candidates`."""

    tokens: Sequence[int]
    scores: Sequence[float]
    support: Sequence[int]
    imposed: Sequence[bool]


class Hypothesis(NamedTuple):
    score: float
    output: Output
    state: State
    unfed: Tokens  # What the model has yet to see.


def without(banned: Tokens, choices: Choices) -> Choices:
    kept = [o for o in zip(*choices, strict=True) if o[0] not in banned and o[1] > IMPOSSIBLE / 2]
    return Choices(*zip(*kept, strict=True)) if kept else choices


def pinned(pin: Pin, step: NextToken, line: int, choices: Choices, end: int) -> Choices:
    """A line's choices under a pin."""

    def score_of(token: int) -> float:
        return max(logit(step.logits, line, token) - float(step.totals[line]), _SURPRISE)

    tokens = step.outputs[line].tokens
    options = {o[0]: o for o in zip(*choices, strict=True) if o[1] > IMPOSSIBLE / 2}
    if allowed := pin.allowed(tokens):
        kept = [options.get(t) or (t, score_of(t), -1, False) for t in allowed]
    else:
        barred = (end,) if len(tokens) < pin.at else pin.avoid if len(tokens) == pin.at else ()
        kept = [option for token, option in options.items() if token not in barred]
    ranked = sorted(kept or options.values(), key=lambda option: -option[1])
    return Choices(*zip(*ranked, strict=True))


class Beam:
    def __init__(self, request: Request, state: State, start: int, end: int, width: int) -> None:
        self.request = request
        self.rows = [Hypothesis(0.0, Output(), state, [start, *request.prefix])]
        self.root = state
        self.source_tokens = len(request.source) + sum(map(len, request.matches))
        self._end = end
        self._width = width
        self._finished: list[Output] = []

    def draft(self, count: int) -> list[int]:
        """Only while there is one row, and never past the longest output."""
        drafter, tokens = self.request.drafter, self.rows[0].output.tokens
        count = min(count, self.request.max_length - len(tokens) - 1)
        return drafter(tokens, count) if drafter and len(self.rows) == 1 and count > 0 else []

    def extend(
        self, states: Sequence[State], choices: Sequence[Choices], foci: Sequence[int]
    ) -> None:
        """From each row's state, candidates and focus, keep the best continuations."""
        if len(self.rows) == 1 and self._follows_best(states[0], choices[0], foci[0]):
            return
        options = [
            (row.score + score, -number, token, score, support, imposed)
            for number, (row, line) in enumerate(zip(self.rows, choices, strict=True))
            for token, score, support, imposed in zip(
                *(part[: self._width + 1] for part in line), strict=True
            )
            if score > IMPOSSIBLE / 2
            and (token != self._end or len(row.output.tokens) >= self.request.min_length)
        ]
        rows: list[Hypothesis] = []
        options.sort(reverse=True)
        for rank, (total, number, token, score, support, imposed) in enumerate(options):
            if total < options[0][0] - self.request.margin:
                break
            before = self.rows[-number].output
            if token != self._end:
                if self._rejoins(rows, token):
                    continue
                output = before.extended(token, score, support, imposed, foci[-number])
                rows.append(Hypothesis(total, output, states[-number], (token,)))
            elif rank < self._width:
                self._finished.append(before._replace(scores=(*before.scores, score)))
            if len(rows) == self._width:
                break
        self._go_on_with(rows)

    def _go_on_with(self, rows: list[Hypothesis]) -> None:
        if len(self._finished) >= self._width:
            rows = []
        elif rows and self._is_spent(rows[0].output.tokens):
            self._finished = self._finished or [rows[0].output]
            rows = []
        elif not rows and not self._finished:  # Every token was barred, and the end as well.
            stuck = self.rows[0].output
            self._finished = [stuck._replace(scores=(*stuck.scores, _SURPRISE))]
        self.rows = rows

    def _is_spent(self, tokens: tuple[int, ...]) -> bool:
        """At its longest; or well past the source's length, and going round in a short loop."""
        if len(tokens) >= self.request.max_length:
            return True
        return (
            self.request.ends_loops
            and len(tokens) > len(self.request.source) + _LOOP_TOKENS
            and any(
                tokens[-_LOOP_TOKENS:] == tokens[-_LOOP_TOKENS - period : -period]
                for period in range(1, _LOOP_TOKENS // 2 + 1)
            )
        )

    def _rejoins(self, better: Sequence[Hypothesis], token: int) -> bool:
        """Rows that end alike go on alike, so a search with a margin keeps only the best."""
        return self.request.margin < math.inf and any(row.unfed == (token,) for row in better)

    def _follows_best(self, state: State, choices: Choices, focus: int) -> bool:
        """The usual step of a lone row, which needs no ranking."""
        row, (tokens, scores, support, imposed) = self.rows[0], choices
        if self._width > 1 and len(scores) > 1 and scores[1] >= scores[0] - self.request.margin:
            return False
        output = row.output.extended(tokens[0], scores[0], support[0], imposed[0], focus)
        if tokens[0] == self._end or self._is_spent(output.tokens):
            return False
        self.rows = [Hypothesis(row.score + scores[0], output, state, (tokens[0],))]
        return True

    def best(self) -> Output:
        fits = self.request.fits
        fitting = [output for output in self._finished if fits and fits(output.tokens)]
        return max(
            fitting or self._finished, key=lambda output: sum(output.scores) / len(output.scores)
        )
