"""The pairs to train on: gathered, cleaned, and with some held out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from dejadit.errors import DejaditError
from dejadit.evaluation.test_set import FEWEST_SOURCES, TestSet, hold_out
from dejadit.formats.entry import Entry
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Unit
from dejadit.paths import StrPath
from dejadit.text import placeholders
from dejadit.text.languages import Languages, normalise
from dejadit.text.words import UNSPACED, has_letters, words

_RATIO, _SLACK = 3, 4  # One side may have this many times the other's words, and this many more.
_LONGEST_COPY = 3  # Words. A name or label may well be its own translation.


@dataclass(frozen=True)
class Corpus:
    languages: Languages
    held_out: TestSet
    dropped: dict[str, int]  # By reason.
    digest: str

    @property
    def memory(self) -> Memory:
        """The pairs to train on, which are also all that a match may come from."""
        return self.held_out.memories[0]


def gather(
    data: Sequence[Memory | StrPath],
    source: str | None,
    target: str | None,
    longest: int,
    lines: int,
) -> Corpus:
    memories = [item for item in data if isinstance(item, Memory)]
    if memories:
        source, target = source or memories[0].source, target or memories[0].target
    dropped = Counter[str]()
    if files := [item for item in data if not isinstance(item, Memory)]:
        imported, report = Memory.from_files(files, source, target)
        dropped.update(skipped.reason for skipped in report.skipped)
        dropped["it is a duplicate"] += report.duplicates
        memories.append(imported)
        source, target = source or imported.source, target or imported.target
    if not (source and target):
        raise DejaditError("Give at least one memory or file to train on.")
    languages, digest = Languages(normalise(source), normalise(target)), hashlib.blake2b()

    def entries() -> Iterator[Entry]:
        for unit in _clean([memory.facing(*languages) for memory in memories], longest, dropped):
            digest.update(f"{unit.source.marked()}\0{unit.target.marked()}\0".encode())
            # In training, one translation of a source does not overrule another.
            yield Entry(unit.source, unit.target, context=digest.hexdigest()[:12])

    clean = Memory.from_entries("the training data", languages, entries())
    if len(clean) < FEWEST_SOURCES:
        raise DejaditError(
            f"Only {len(clean)} pairs are left to train on, and it takes {FEWEST_SOURCES} at the "
            f"very least. {describe_dropped(+dropped)}"
        )
    return Corpus(
        languages, hold_out([clean], lines), dict((+dropped).most_common()), digest.hexdigest()[:32]
    )


def describe_dropped(dropped: dict[str, int]) -> str:
    reasons = "; ".join(f"{count:,} where {reason}" for reason, count in dropped.items())
    return f"Dropped {reasons}." if dropped else "Nothing was dropped."


def _clean(memories: Iterable[Memory], longest: int, dropped: Counter[str]) -> Iterator[Unit]:
    seen = set()
    for memory in memories:
        # A unit with no file is one that a person added or confirmed.
        confirmed = sorted((u for u in memory if u.file is None), key=lambda unit: unit.changed)
        corrected = {(unit.source.text, unit.context): unit.changed for unit in confirmed}
        for unit in memory:
            pair = (unit.source.text.strip(), unit.target.text.strip())
            if unit.changed < corrected.get((unit.source.text, unit.context), unit.changed):
                dropped["a correction replaced it"] += 1
            elif fault := "it is a duplicate" if hash(pair) in seen else _fault(*pair, longest):
                dropped[fault] += 1
            else:
                seen.add(hash(pair))
                yield unit


def _length(text: str) -> int:
    """In words, of which one has about two characters in a script with no spaces."""
    return len(words(text)) - len(regex.findall(UNSPACED, text)) // 2


def _fault(source: str, target: str, longest: int) -> str | None:
    if not all(has_letters(placeholders.without(text)) for text in (source, target)):
        return "a side has no words"
    short, long = sorted(map(_length, (source, target)))
    if long > longest:
        return f"a side has over {longest} words"
    if long > _RATIO * short + _SLACK:
        return "one side is far longer than the other"
    if source == target and len(source.split()) > _LONGEST_COPY:
        return "the target is a copy of the source"
    if len(placeholders.PRINTF.findall(source)) != len(placeholders.PRINTF.findall(target)):
        return "the sides have different placeholders"
    return None
