"""The lines to evaluate on: a user's file, or a part held out of the memory."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dejadit import formats
from dejadit.errors import DejaditError
from dejadit.formats import plain_text, table
from dejadit.formats.entry import Skipped
from dejadit.memory.memory import Memory
from dejadit.text.languages import Languages
from dejadit.text.words import has_letters, words

FEWEST_SOURCES = 20
_LARGEST_SHARE = 0.1


@dataclass(frozen=True)
class TestSet:
    __test__ = False  # Not for pytest.

    name: str
    sources: list[str]
    references: list[str]
    memories: Sequence[Memory]  # What the systems may use.

    def only(self, lines: Sequence[int]) -> "TestSet":
        sources, references = ([side[n] for n in lines] for side in (self.sources, self.references))
        return TestSet(self.name, sources, references, self.memories)


def from_file(path: Path, languages: Languages, memories: Sequence[Memory]) -> TestSet:
    sources, references = [], []
    for item in formats.memory_reader(path).read(path, languages):
        if isinstance(item, Skipped) or item.fault():
            if table.is_table(path):  # Other engines' output is matched to it line by line.
                reason = item.reason if isinstance(item, Skipped) else item.fault()
                raise DejaditError(f"{path}, line {item.line}: {reason}. Mend or remove the line.")
            continue
        sources.append(item.source.text)
        references.append(item.target.text)
    if not sources:
        raise DejaditError(f"{path} holds no source with a reference. Check the file.")
    return TestSet(path.name, sources, references, memories)


def hold_out(memories: Sequence[Memory], lines: int) -> TestSet:
    """A seeded sample of the first memory. Every twin of a sampled source leaves every memory."""
    twins = defaultdict(list)
    for unit in memories[0]:
        if has_letters(unit.source.text) and unit.target.text.strip():
            twins[_twin_key(unit.source.text)].append(unit.id)
    if len(twins) < FEWEST_SOURCES:
        raise DejaditError(
            f"Memory {memories[0].name!r} has {len(twins)} different sources, too few to hold some "
            f"out (it needs {FEWEST_SOURCES}). Give a test file."
        )
    keys = random.Random(0).sample(list(twins), min(lines, int(_LARGEST_SHARE * len(twins))))
    units = memories[0].store.by_id(twins[key][-1] for key in keys)
    held, gone = [units[twins[key][-1]] for key in keys], set(keys)
    rest = [
        memory.without({unit.id for unit in memory if _twin_key(unit.source.text) in gone})
        for memory in memories
    ]
    sources, references = [u.source.text for u in held], [u.target.text for u in held]
    return TestSet(f"held out of {memories[0].name}", sources, references, rest)


def _twin_key(source: str) -> str:
    """Sources that differ only in case, spacing or punctuation are twins."""
    return " ".join(word for word in words(source) if word[0].isalnum())


def read_outputs(path: Path, test: TestSet) -> list[str]:
    """Another engine's translations, one for each line."""
    lines = [line.rstrip("\r\n") for line in plain_text.read_lines(path)]
    while len(lines) > len(test.sources) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(test.sources):
        raise DejaditError(
            f"{path} has {len(lines):,} lines, but {test.name} has {len(test.sources):,}. "
            "Give one translation for each line."
        )
    return lines
