"""The search for one sentence. Greedy search is a beam of one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dejadit.decoding.candidates import IMPOSSIBLE
from dejadit.decoding.request import Output, Pin, Request, Step
from dejadit.models.interface import State, Tokens
from dejadit.models.output_layer import logit

Choices = tuple[Sequence[int], Sequence[float], Sequence[int]]  # One line of `Candidates`.
_SURPRISE = -25.0  # The least that a pinned token scores.
_LOOP_TOKENS = 16


class Row(NamedTuple):
    score: float
    output: Output
    state: State
    unfed: Tokens  # What the model has yet to see.


def pinned(pin: Pin, step: Step, line: int, choices: Choices, end: int) -> Choices:
    """A line's choices under a pin."""

    def score_of(token: int) -> float:
        return max(logit(step.logits, line, token) - float(step.totals[line]), _SURPRISE)

    tokens = step.outputs[line].tokens
    options = {
        token: (token, score, unit)
        for token, score, unit in zip(*choices, strict=True)
        if score > IMPOSSIBLE / 2
    }
    if allowed := pin.allowed(tokens):
        kept = [options.get(t) or (t, score_of(t), -1) for t in allowed]
    else:
        barred = (end,) if len(tokens) < pin.at else pin.avoid if len(tokens) == pin.at else ()
        kept = [option for token, option in options.items() if token not in barred]
    ranked = sorted(kept or options.values(), key=lambda option: -option[1])
    return [o[0] for o in ranked], [o[1] for o in ranked], [o[2] for o in ranked]


class Beam:
    def __init__(self, request: Request, state: State, start: int, end: int, width: int) -> None:
        self.request = request
        self.rows = [Row(0.0, Output(), state, [start, *request.prefix])]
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
            (row.score + score, -number, token, score, support)
            for number, (row, line) in enumerate(zip(self.rows, choices, strict=True))
            for token, score, support in zip(
                *(part[: self._width + 1] for part in line), strict=True
            )
            if score > IMPOSSIBLE / 2
            and (token != self._end or len(row.output.tokens) >= self.request.min_length)
        ]
        rows: list[Row] = []
        options.sort(reverse=True)
        for rank, (total, number, token, score, support) in enumerate(options):
            if total < options[0][0] - self.request.margin:
                break
            tokens, scores, supports, alignment = self.rows[-number].output
            if token != self._end:
                if self._rejoins(rows, token):
                    continue
                output = Output(
                    (*tokens, token),
                    (*scores, score),
                    (*supports, support),
                    (*alignment, foci[-number]),
                )
                rows.append(Row(total, output, states[-number], (token,)))
            elif rank < self._width:
                self._finished.append(Output(tokens, (*scores, score), supports, alignment))
            if len(rows) == self._width:
                break
        if len(self._finished) >= self._width:
            rows = []
        elif rows and self._is_spent(rows[0].output.tokens):
            self._finished = self._finished or [rows[0].output]
            rows = []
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

    def _rejoins(self, better: Sequence[Row], token: int) -> bool:
        """Rows that end alike go on alike, so a search with a margin keeps only the best."""
        return self.request.margin < math.inf and any(row.unfed == (token,) for row in better)

    def _follows_best(self, state: State, choices: Choices, focus: int) -> bool:
        """The usual step of a lone row, which needs no ranking."""
        total, (tokens, scores, supports, alignment), *_ = self.rows[0]
        token, score, support = choices[0][0], choices[1][0], choices[2][0]
        if token == self._end or self._is_spent(longer := (*tokens, token)):
            return False
        if self._width > 1 and len(choices[1]) > 1 and choices[1][1] >= score - self.request.margin:
            return False
        output = Output(longer, (*scores, score), (*supports, support), (*alignment, focus))
        self.rows = [Row(total + score, output, state, (token,))]
        return True

    def best(self) -> Output:
        return max(self._finished, key=lambda output: sum(output.scores) / len(output.scores))
