"""What the decoding loop needs from any model. A state is a number that the runner knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from dejadit.arrays import Floats, Ints, Ragged
from dejadit.models.runtime.output_layer import Logits

Precision = Literal["int8", "float32", "half"]  # Half is for a GPU; float32 is for tests.
Tokens = Sequence[int]


@dataclass(frozen=True)
class DecoderOutput:
    """The result of feeding tokens. Arrays have a line for each token fed, row after row."""

    states: Ints  # After each token. None ever changes, so rows fork or go back by sharing one.
    hidden: Floats
    keys: Floats  # The input of the last feed-forward block, which recall compares.
    attention: Floats  # [mixture, token, source position]. The first mixture aligns words.


class Runner(Protocol):
    """One worker's use of a model."""

    def encode(self, sources: Sequence[Tokens], matches: Sequence[Sequence[Tokens]] = ()) -> Ints:
        """`matches` has each source's match targets, for a model that reads them."""

    def advance(self, states: Ints, tokens: Ragged) -> DecoderOutput:
        """Feed each row any number of tokens in one pass."""

    def logits(self, advance: DecoderOutput, lines: Ints) -> Logits: ...

    def shortlist(self, logits: Logits) -> Ints:
        """For each line, the tokens that are worth scoring exactly."""

    def release(self, roots: Ints) -> None:
        """End the sentences that `encode` gave these states, with all that descend from them."""
