"""What a user chooses about a training run."""

from dataclasses import dataclass
from typing import Literal, get_args

from dejadit.errors import DejaditError

Architecture = Literal["transformer", "rat-cat", "rat-sep", "rat-si", "lstm", "smt"]
Size = Literal["tiny", "small", "paper"]
TrainingDevice = Literal["auto", "cpu", "cuda"]
_CHOICES = {"architecture": Architecture, "size": Size, "device": TrainingDevice}
_MOST_MATCHES = 30


@dataclass(frozen=True)
class TrainingOptions:
    """What is None comes from the recipe for the architecture and size."""

    architecture: Architecture = "transformer"
    base: str | None = None
    size: Size | None = None
    steps: int | None = None
    epochs: int | None = None
    matches: int | None = None
    batch_tokens: int | None = None
    learning_rate: float | None = None
    held_out: int = 300
    seed: int = 0
    device: TrainingDevice = "auto"

    def __post_init__(self) -> None:
        for name, kind in _CHOICES.items():
            if (value := getattr(self, name)) not in (*get_args(kind), None):
                choices = ", ".join(get_args(kind))
                raise DejaditError(f"There is no {name} {value!r}. Choose from {choices}.")
        for name in ("steps", "epochs", "matches", "batch_tokens", "learning_rate", "held_out"):
            if (value := getattr(self, name)) is not None and not 0 < value < 2**31:
                raise DejaditError(f"--{name.replace('_', '-')} is {value}. It must be above 0.")
        if (self.matches or 0) > _MOST_MATCHES or not 0 <= self.seed < 2**31:
            raise DejaditError(f"--matches goes up to {_MOST_MATCHES}, and --seed from 0 to 2³¹.")
        for option, reason in self._conflicts().items():
            if getattr(self, option) is not None and reason:
                raise DejaditError(f"Leave --{option.replace('_', '-')} out: {reason}.")

    def _conflicts(self) -> dict[str, str]:
        name, smt = self.architecture, self.architecture == "smt"
        return {
            "base": f"{name} is always trained from scratch" * (name in ("lstm", "smt")),
            "size": "a base model has its own size" * bool(self.base),
            "matches": f"{name} reads no matches" * (not self.match_count),
            "epochs": "--steps already says how long to train" * bool(self.steps),
            "steps": "smt has no steps, and --epochs sets its rounds of tuning" * smt,
            "batch_tokens": "smt has no batches" * smt,
            "learning_rate": "smt has no learning rate" * smt,
        }

    @property
    def match_count(self) -> int:
        return (self.matches or 3) if self.architecture.startswith("rat-") else 0
