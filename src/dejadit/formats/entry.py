"""What every bilingual format reads into and writes from."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from dejadit.errors import DejaditError, TooLarge
from dejadit.text.languages import Languages, is_other_region
from dejadit.text.segment import Segment, as_segment

MAX_SEGMENT_CHARACTERS = 100_000
# What XML 1.0 cannot hold. Keeping it out of memories keeps every export well-formed.
FORBIDDEN_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Entry:
    """A source with its translation, as a file holds it."""

    source: Segment
    target: Segment
    context: str = ""
    changed: datetime | None = None
    details: dict[str, Any] = field(default_factory=dict)  # Authors, dates, properties, notes.
    line: int = 0

    def fault(self) -> str | None:
        """Why a memory cannot take this entry, if it cannot."""
        for name, segment in (("source", self.source), ("target", self.target)):
            if segment.is_blank():
                return f"the {name} is empty"
            if len(segment.text) > MAX_SEGMENT_CHARACTERS:
                return f"the {name} is longer than {MAX_SEGMENT_CHARACTERS:,} characters"
        if FORBIDDEN_CHARACTER.search(self.source.text + self.target.text + self.context):
            return "it holds a control character"
        return None


@dataclass(frozen=True, slots=True)
class Skipped:
    """A part of a file that was left out."""

    file: str
    line: int
    reason: str


class OtherRegion(DejaditError):
    """A file's translations are for another region than the memory's."""

    def __init__(self, path: object, tag: str, wanted: Languages) -> None:
        super().__init__(
            f"{path} is in {tag}, and the memory is in {wanted.target}. "
            f"Import it into a memory for {tag}."
        )
        self.tag = tag


def check_region(path: object, tag: str | None, wanted: Languages) -> None:
    if tag and is_other_region(tag, wanted.target):
        raise OtherRegion(path, tag, wanted)


def checked_entry(source: str | Segment, target: str | Segment, context: str) -> Entry:
    entry = Entry(as_segment(source), as_segment(target), context)
    if fault := entry.fault():
        raise DejaditError(f"Cannot add the unit: {fault}.")
    return entry


def check_input(text: str) -> None:
    """Refuse text that is too long to be one segment, or is not Unicode."""
    if len(text) > MAX_SEGMENT_CHARACTERS:
        raise TooLarge(
            f"The text {text[:30]!r}… has {len(text):,} characters, and the limit is "
            f"{MAX_SEGMENT_CHARACTERS:,}. Split it into lines or paragraphs."
        )
    if re.search("[\ud800-\udfff]", text):
        raise DejaditError(f"The text {text[:30]!r} is not valid Unicode. Pass it as UTF-8.")
