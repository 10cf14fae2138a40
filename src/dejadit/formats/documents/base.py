"""What every translatable file is read into."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dejadit.text.segment import Segment


class Mark(NamedTuple):
    """How a translation came about, for the formats that have a place to say so."""

    origin: str
    percent: int  # The best match's score, or 0.
    review: bool  # False for the memory's own translation, with no warning.
    match: tuple[str, str] | None = None
    confidence: float | None = None  # Only for a model's translation.

    def describe(self) -> str:
        confidence = "" if self.confidence is None else f", confidence {self.confidence:.2f}"
        return (
            f"dejadit: {self.origin}{f', {self.percent}% match' * bool(self.percent)}{confidence}"
        )


@dataclass
class Slot:
    """A place for one translation."""

    key: str  # Names it in every language's file, and from run to run.
    source: Segment
    fill: Callable[[Segment, Mark], None]
    target: Segment | None = None  # What is there already.
    context: str = ""
    line: int = 0
    locked: bool = False
    reviewed: bool = False
    number: int | None = None  # For a plural form: a number that it serves.


@dataclass(frozen=True)
class ReadOptions:
    """What the reader of a file is told."""

    path: Path
    source: str | None = None
    target: str | None = None
    columns: tuple[str | None, str | None] = (None, None)  # A sheet's source and target.


@dataclass
class Document:
    slots: list[Slot]
    save: Callable[[], bytes]
    languages: tuple[str | None, str | None] = (None, None)  # As the file declares them.
    named: str | None = field(default=None, kw_only=True)  # A source language, but no proof.
    bilingual: bool = False  # It holds its targets beside its sources.
    # Given a file of the target language and this one translated, add what the first one lacks.
    merge: Callable[[Path, Path, bool], bytes] | None = field(default=None)
