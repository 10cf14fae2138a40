"""What every translatable file is read into."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dejadit.errors import TooLarge
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import Segment

# If it is set, each slot takes one item, so that any reader stops early on too large a file.
slot_budget: ContextVar[Iterator[int] | None] = ContextVar("slot_budget", default=None)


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


class SlotBlock(NamedTuple):
    """The element or the lines that a slot is in."""

    text: SourceText
    span: Span
    kind: str = ""  # Such as "h2" or "li". It is the same in every language's file.
    variant: str = ""  # What else than its own text decides how it is written.


class Unwritable(Exception):
    """From `fill`: however the translation is written, it would read back as something else."""


@dataclass(eq=False)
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
    block: SlotBlock | None = None
    previous: str = ""  # The source that a draft was made for, where the file says so.
    note: str = ""  # For translators.
    limit: int | None = None  # The most characters that its translation may have.
    continues: "Slot | None" = None  # The slot in which its sentence begins or goes on.

    def __post_init__(self) -> None:
        if (budget := slot_budget.get()) and next(budget, None) is None:
            raise TooLarge("The file has too many segments.")


@dataclass(frozen=True)
class ReadOptions:
    """What the reader of a file is told."""

    path: Path
    source: str | None = None
    target: str | None = None
    columns: tuple[str | None, str | None] = (None, None)  # A sheet's source and target.
    linked: frozenset[str] = frozenset()  # The fragments that other pages link to.


class KeyChanges(NamedTuple):
    """By key. A merge also adds whatever is missing."""

    written: Container[str]
    dropped: Container[str]


@dataclass
class Document:
    slots: list[Slot]
    save: Callable[[], bytes]
    languages: tuple[str | None, str | None] = (None, None)  # As the file declares them.
    named: str | None = field(default=None, kw_only=True)  # A source language, but no proof.
    bilingual: bool = False  # It holds its targets beside its sources.
    has_marks: bool = False  # It says of each target whether it has been reviewed.
    skipped: Sequence[str] = ()  # Messages about the parts that were not understood.
    # For keyed files: puts the changes of this file, translated, into the target language's.
    merge: Callable[[Path, Path, KeyChanges], bytes] | None = None
    # For catalogues: an earlier translation of this file, with this file's messages.
    update: Callable[[Path], bytes] | None = None
    parts: Mapping[str, SourceText] = field(default_factory=dict)  # The texts that have blocks.
    # A block of an earlier translation, as it can stand in the place of one of this file's.
    adopt: Callable[["Document", SlotBlock, SlotBlock], str | None] | None = None
