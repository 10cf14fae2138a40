"""A translation, and where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from dejadit.text.segment import Code, Segment

if TYPE_CHECKING:
    from dejadit.memory.unit import Match

Origin = Literal["exact", "adapted", "plain"]


@dataclass(frozen=True)
class Result:
    source: str
    target: str
    origin: Origin  # A unit's own target; shaped by units; or the model's alone.
    confidence: float
    matches: list["Match"] = field(default_factory=list)  # The units that shaped it, best first.
    warnings: list[str] = field(default_factory=list)
    codes: tuple[Code, ...] = field(default=(), repr=False)  # The target's, if the source had any.
    is_copy: bool = field(default=False, repr=False)  # Whether it had nothing to translate.

    @property
    def segment(self) -> Segment:
        return Segment(self.target, self.codes)


def copied(text: str) -> Result:
    """The result for text with nothing in it to translate."""
    return Result(text, text, "plain", 1.0, is_copy=True)


def untranslated(source: Segment, reason: str) -> Result:
    warning = f"It was left untranslated, since its translation was broken. {reason}"
    return Result(source.text, source.text, "plain", 0.0, [], [warning], source.codes)


def join(source: str, parts: Sequence[Result]) -> Result:
    """One result from those of a text's pieces. It is as sure as its least sure piece."""
    origins = {part.origin for part in parts if not part.is_copy} or {"plain"}
    matches = sorted((match for part in parts for match in part.matches), key=lambda m: m.score)
    return Result(
        source,
        "".join(part.target for part in parts),
        origins.pop() if len(origins) == 1 else "adapted",
        min((part.confidence for part in parts), default=1.0),
        sorted({match.id: match for match in matches}.values(), key=lambda match: -match.score),
        list(dict.fromkeys(warning for part in parts for warning in part.warnings)),
        is_copy=all(part.is_copy for part in parts),
    )
