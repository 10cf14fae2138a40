"""What the loop is asked to decode, and what it returns."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from dejadit.arrays import Array, Floats, Ints, Ragged
from dejadit.decoding.candidates import Candidates
from dejadit.decoding.drafts import Drafter
from dejadit.models.runtime.interface import Tokens
from dejadit.models.runtime.output_layer import Logits


@dataclass(frozen=True)
class Pin:
    """The output starts with `start`, and at `at` has one of `choices` or none of `avoid`."""

    start: tuple[int, ...]
    at: int
    choices: tuple[tuple[int, ...], ...] = ()
    avoid: tuple[int, ...] = ()

    def allowed(self, tokens: tuple[int, ...]) -> list[int]:
        """The only tokens that may come next; none if the choice is free."""
        if len(tokens) < len(self.start):
            return [self.start[len(tokens)]]
        begun = tokens[self.at :]
        if len(tokens) < self.at or any(begun[: len(choice)] == choice for choice in self.choices):
            return []
        return list({c[len(begun)]: None for c in self.choices if c[: len(begun)] == begun})

    def end(self, tokens: tuple[int, ...]) -> int:
        taken = (len(c) for c in self.choices if tokens[self.at : self.at + len(c)] == c)
        return self.at + max(taken, default=0)


HANDLE_SIZE = 15


class Evidence:
    """What a rescorer knows about one sentence. The loop only carries it."""

    handle: Sequence[int]  # By which the rescorer's compiled code finds it. The first is never 0.


@dataclass(frozen=True)
class Request:
    source: Tokens
    max_length: int  # Of the output, without the prefix.
    min_length: int = 1
    ends_loops: bool = False  # Whether an output that only repeats itself is cut off early.
    prefix: Tokens = ()  # Forced in one pass, and left out of the output.
    pin: Pin | None = None
    banned: Tokens = ()
    fits: Callable[[Tokens], bool] | None = None  # An output that fits outranks any that does not.
    beam: int = 1  # The least width, whatever the batch's.
    margin: float = math.inf  # A row that falls this far behind the best one is dropped.
    skip: int = 0  # Source tokens before the sentence itself.
    copy: Tokens = ()  # The source in target tokens: what a copy of it would look like.
    drafter: Drafter | None = None
    matches: Sequence[Tokens] = ()  # Their targets, for a model that reads them.
    evidence: Evidence | None = None  # For the rescorer, which sees only rows that have some.


class Output(NamedTuple):
    tokens: tuple[int, ...] = ()  # Without the end token.
    scores: tuple[float, ...] = ()  # The log-probability of each token, then of the end if it came.
    support: tuple[int, ...] = ()  # For each token, the match that spoke for it, or -1.
    alignment: tuple[int, ...] = ()  # For each token, the source position most attended to.
    imposed: tuple[bool, ...] = ()  # For each token, whether the model alone preferred another.
    own_scores: tuple[float, ...] = ()  # For each token, the log-probability with no rescorer.

    @property
    def ended(self) -> bool:
        return len(self.scores) > len(self.tokens)


_Outcome = TypeVar("_Outcome")
# Work that yields requests, is sent each one's output, and at last returns its outcome.
Decoding = Generator[Request, Output, _Outcome]


class NextToken(NamedTuple):
    """The model's view of the next token, a line for each row."""

    sentences: Array  # See `sentences.py`.
    owners: Ints  # Each line's sentence.
    history: Ragged  # Each line's tokens so far,
    alignment: Ints  # and the source position that each of those came from.
    attention: Floats
    keys: Floats
    logits: Logits
    totals: Floats  # Log-sum-exp of the logits.
    tokens: Ints
    scores: Floats  # Padded with IMPOSSIBLE, where a line has fewer candidates than another.


class Rescorer(Protocol):
    def __call__(self, step: NextToken) -> Candidates:
        """New candidates for the rows that have evidence, and the model's own for the others."""
