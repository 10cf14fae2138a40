"""What the decoding loop needs from any model. A row's state is opaque to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from dejadit.arrays import Floats, Ints
from dejadit.models.runtime.output_layer import Logits

Precision = Literal["int8", "float32", "half"]  # Half is for a GPU; float32 is for tests.
State = Any  # Never changed in place, so beams fork by sharing one.
Tokens = Sequence[int]


@dataclass(frozen=True)
class DecoderOutput:
    """The result of feeding tokens. Arrays have a line for each token fed, row after row."""

    states: list[State]
    hidden: Floats
    keys: Floats  # The input of the last feed-forward block, which recall compares.
    attention: Floats  # [mixture, token, source position]. The first mixture aligns words.


class Runner(Protocol):
    """One worker's use of a model."""

    def encode(
        self, sources: Sequence[Tokens], matches: Sequence[Sequence[Tokens]] = ()
    ) -> list[State]:
        """`matches` has each source's match targets, for a model that reads them."""

    def advance(self, states: Sequence[State], tokens: Sequence[Tokens]) -> DecoderOutput:
        """Feed each row any number of tokens in one pass."""

    def logits(self, advance: DecoderOutput, lines: Ints) -> Logits: ...

    def shortlist(self, logits: Logits) -> Ints:
        """For each line, the tokens that are worth scoring exactly."""

    def rewind(self, state: State, tokens: int) -> State:
        """The state before the last `tokens` tokens were fed."""

    def release(self, states: Sequence[State]) -> None:
        """End these sentences, with every state that descends from their sources."""
