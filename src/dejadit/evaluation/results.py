"""What an evaluation finds. `--json` writes these fields as they are."""

from dataclasses import dataclass, field

from dejadit.evaluation.bootstrap import Interval
from dejadit.memory.unit import Match


@dataclass(frozen=True)
class Score:
    value: float
    interval: Interval  # 95%
    p_value: float | None  # Against the first system.


@dataclass(frozen=True)
class SystemScores:
    label: str
    scores: dict[str, Score]
    words_per_second: float | None
    p90_ms: float | None
    terms_followed: float | None  # Of the memory's terms that the references have.


@dataclass(frozen=True)
class Slice:
    """The lines in one fuzzy-match band or length bin."""

    label: str
    lines: int
    share: float
    scores: dict[str, dict[str, float]]  # By system, then by metric.


@dataclass(frozen=True)
class SweepPoint:
    setting: str  # "threshold" or "matches"
    value: float
    system: str
    bleu: float


@dataclass(frozen=True)
class Change:
    """One line, as the first and the featured system translate it."""

    source: str
    reference: str
    before: str
    after: str
    chrf_gain: float
    matches: list[Match]


@dataclass(frozen=True)
class Failure:
    """A sensitive sentence that a system got wrong."""

    system: str
    line: int
    source: str
    target: str
    faults: list[str]


@dataclass
class Evaluation:
    test: str = ""
    languages: str = ""
    lines: int = 0
    signatures: dict[str, str] = field(default_factory=dict)
    systems: list[SystemScores] = field(default_factory=list)
    bands: list[Slice] = field(default_factory=list)
    lengths: list[Slice] = field(default_factory=list)
    sweeps: list[SweepPoint] = field(default_factory=list)
    featured: str = ""  # The best system by BLEU, other than the first.
    gains: list[Change] = field(default_factory=list)
    losses: list[Change] = field(default_factory=list)
    sensitive_sentences: int = 0
    failures: list[Failure] = field(default_factory=list)

    def verdict(self) -> str:
        """The featured system against the first, in one sentence."""
        scores = {system.label: system.scores["BLEU"] for system in self.systems}
        if not self.featured:
            return ""
        first, score = self.systems[0].label, scores[self.featured]
        gain = score.value - scores[first].value
        chance = "" if (score.p_value or 0) < 0.05 else ", which may be chance"
        return (
            f"{self.featured} scores {abs(gain):.1f} BLEU {'above' if gain >= 0 else 'below'} "
            f"{first} (p = {score.p_value:.3f}{chance})."
        )
