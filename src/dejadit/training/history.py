"""What each epoch scored, and what follows from that."""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Epoch:
    number: int
    step: int
    loss: float | None  # For each training token.
    learning_rate: float | None
    perplexity: float  # Of the held-out targets.
    bleu: float
    failures: list[list[str]]  # Each failed sensitive sentence, its translation and its faults.
    seconds: float


@dataclass
class History:
    pairs: int
    held_out: int
    dropped: dict[str, int]
    sensitive_sentences: int
    parameters: int = 0
    epochs: list[Epoch] = field(default_factory=list)
    finished: bool = False

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "History":
        return replace(cls(**fields), epochs=[Epoch(**epoch) for epoch in fields["epochs"]])

    @property
    def best(self) -> Epoch:
        return max(self.epochs, key=lambda epoch: (epoch.bleu, -epoch.perplexity))

    def stalls(self) -> int:
        """How many epochs did not lower the perplexity of the one before."""
        pairs = zip(self.epochs, self.epochs[1:], strict=False)
        return sum(after.perplexity >= before.perplexity for before, after in pairs)

    def epochs_without_gain(self) -> int:
        if not self.epochs:
            return 0
        lowest = min(self.epochs, key=lambda epoch: epoch.perplexity)
        return self.epochs[-1].number - max(self.best.number, lowest.number)
