"""What an earlier output means for each slot of its source, whatever the kind of file."""

import itertools
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import Indel

from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.iterables import longest_rising
from dejadit.record.facts import UNAPPROVED, By, Fact, text_digest
from dejadit.record.lock import Locks
from dejadit.record.record import OutputRecord
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment, linked, with_known_codes

_LARGEST_TABLE = 10**8


@dataclass(frozen=True)
class Outdated:
    """A translation of a source that has changed since."""

    source: str | Segment  # Only its digest, unless a file still has it.
    target: Segment
    by: By
    is_edited: bool = False  # Since the last run, so it may be for the new source after all.


@dataclass(eq=False)
class State:
    slot: Slot
    target: Segment | None = None  # One that stands.
    by: By = By.PERSON
    outdated: Outdated | None = None
    is_written: bool = False  # In this run.
    is_reviewed: bool = True  # As far as the file itself says.
    is_given: bool = False  # Whether the input itself has the target.
    line: int = 0  # In the output.
    fact: Fact | None = None

    @property
    def is_approved(self) -> bool:
        return bool(self.target) and self.is_reviewed and self.by not in UNAPPROVED


@dataclass(frozen=True)
class Setting:
    reading: ReadOptions  # For the source.
    languages: Languages
    existing: Path | None = None  # The earlier output. It may be the input.
    locks: Locks | None = None
    in_project: bool = False  # Whether the source is all that the output is for.
    afresh: bool = False  # Whether every translation is to be replaced.


class FileOutput(ABC):
    document: Document
    states: list[State]
    record: OutputRecord
    others: Sequence[Outdated] = ()  # Those with no slot of their own.
    removed: Sequence[str] = ()  # Their keys, or their text.

    def write(self, state: State, target: Segment, mark: Mark, by: By) -> None:
        state.slot.fill(target, mark)
        state.target, state.by, state.is_written = target, by, True

    def keep(self, state: State, target: Segment, by: By) -> None:
        """A translation from another place, or another file."""
        source = state.slot.source
        mark = Mark("kept", 0, review=not state.is_reviewed)
        self.write(state, with_known_codes(source, linked(source, target)), mark, by)

    def source_digest(self, slot: Slot) -> str:
        return text_digest(slot.source)

    def stamps(self) -> dict[str, set[str]]:
        return {}

    @abstractmethod
    def content(self) -> bytes: ...

    @abstractmethod
    def facts(self, content: bytes) -> list[Fact]:
        """Of the texts as they read back from the content."""


def has_text(slot: Slot) -> bool:
    return not slot.source.is_blank()


def paired(
    first: Sequence[Hashable], second: Sequence[Hashable], moved: bool = True
) -> dict[int, int]:
    """Equal items by their places: those in the same order, and then those that have moved."""
    numbers: dict[Hashable, int] = {}
    ours, theirs = ([numbers.setdefault(x, len(numbers)) for x in side] for side in (first, second))
    pairs = dict(_in_order(ours, theirs))
    left: dict[int, deque[int]] = defaultdict(deque)
    for place in sorted(set(range(len(theirs))) - set(pairs.values())) if moved else ():
        left[theirs[place]].append(place)
    return pairs | {n: left[x].popleft() for n, x in enumerate(ours) if n not in pairs and left[x]}


def _in_order(ours: Sequence[int], theirs: Sequence[int]) -> Iterator[tuple[int, int]]:
    """A table of two long lists takes too much memory, so those are cut at their unique items."""
    cuts = []
    if len(ours) * len(theirs) > _LARGEST_TABLE:
        counts, places = Counter([*ours, *theirs]), {item: m for m, item in enumerate(theirs)}
        cuts = longest_rising(
            (n, places[x]) for n, x in enumerate(ours) if counts[x] == 2 and x in places
        )
    for (n0, m0), (n1, m1) in itertools.pairwise([(0, 0), *cuts, (len(ours), len(theirs))]):
        for n, m, size in Indel.opcodes(ours[n0:n1], theirs[m0:m1]).as_matching_blocks():
            yield from ((n0 + n + step, m0 + m + step) for step in range(size))
