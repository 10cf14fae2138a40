"""`dejadit.lock`: for each output, a section of facts, one a line.

A section lists its lines in an order that a change seldom disturbs, so git merges most changes by
itself. Where it cannot, both sides' lines may be kept: a fact that no longer holds does no harm.
"""

import functools
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from dejadit import paths
from dejadit.errors import DejaditError
from dejadit.formats.reading import reading
from dejadit.record.facts import NOTHING, By, Fact, digest
from dejadit.text.languages import Languages, compatible, is_other_region

LOCK, PROJECT = "dejadit.lock", "dejadit.toml"
_FIRST_LINE = "# dejadit.lock 1. Commit it with the translations. In a conflict, keep both sides."
_FORMAT = re.compile(r"# dejadit\.lock (\d+)")
_CONFLICT = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


@dataclass
class Section:
    output: str
    source: str
    languages: Languages
    lines: list[str] = field(default_factory=list)
    stamps: dict[str, set[str]] = field(default_factory=dict)  # Digests of whole things, by name.

    @functools.cached_property
    def facts(self) -> list[Fact]:
        try:
            return list(map(Fact.read, self.lines))
        except ValueError as error:
            raise _damaged(LOCK, f"a line for {self.output}") from error

    def text(self) -> str:
        """A stamp's digest chooses its place, so two branches seldom put theirs on one line."""
        lines = list(self.lines)
        for name, value in sorted((n, v) for n, values in self.stamps.items() for v in values):
            lines.insert(int(value, 16) % (len(lines) + 1), f"= {name} {value}")
        names = json.dumps([self.output, self.source, *self.languages], ensure_ascii=False)
        return "\n".join([names, *lines, ""])


def _damaged(path: object, what: str) -> DejaditError:
    return DejaditError(f"{path} is damaged: {what} cannot be read. Restore it from git.")


class Lock:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = ""
        self.sections: dict[str, list[Section]] = {}  # By output. A sheet may have several.
        self._load()

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self.path.parent)).as_posix()

    def section(
        self, output: Path, language: str, targets: Set[str] = frozenset()
    ) -> Section | None:
        """Where a run was cut off, the one that fits the targets which the output has."""
        every = self.sections.get(self.name(output), [])
        found = [each for each in every if each.languages.target == language] or [
            each for each in every if _is_same(each.languages.target, language)
        ]
        if len(found) > 1:
            return min(reversed(found), key=lambda each: len(_targets(each) ^ targets))
        return found[0] if found else None

    def abandoned(self, language: str) -> Iterator[Section]:
        """Those whose source is no longer where it was."""
        for *_, section in self.sections.values():
            if (
                section.languages.target == language
                and not (self.path.parent / section.source).exists()
            ):
                yield section

    def is_machine_output(self, source: str, target: str, language: str) -> bool:
        """In any file. Text stays the machine's when it is copied."""
        if language not in self._machine:
            sections = (
                s for each in self.sections.values() for s in each if s.languages.target == language
            )
            facts = (fact for section in sections for fact in section.facts)
            self._machine[language] = {(f.source, f.target) for f in facts if f.by is By.MACHINE}
        return (source, target) in self._machine[language]

    def forget(self, output: str) -> None:
        self.update([], [output])

    def update(self, new: Sequence[Section], forgotten: Sequence[str] = ()) -> None:
        """They replace those of their output and language. Other runs may write too."""
        with FileLock(paths.home() / "records.lock"):
            self._load()
            merged = {name: each for name, each in self.sections.items() if name not in forgotten}
            for output, languages in {(each.output, each.languages) for each in new}:
                merged[output] = [
                    s for s in merged.get(output, ()) if s.languages.target != languages.target
                ]
            for each in new:
                merged[each.output].append(each)
            self.sections = {
                n: sorted(merged[n], key=lambda s: s.languages) for n in sorted(merged)
            }
            sections = (section.text() for each in self.sections.values() for section in each)
            text = "\n".join([_FIRST_LINE + "\n", *sections])
            if text != self._text:
                with paths.staged(self.path) as scratch:
                    scratch.write_text(text, encoding="utf-8", errors="surrogateescape", newline="")
                self._text = text

    def _load(self) -> None:
        with reading(self.path):
            text = self.path.read_text("utf-8-sig", "surrogateescape") if self.path.exists() else ""
        if (found := _FORMAT.match(text)) and found[1] != "1":
            raise DejaditError(f"{self.path} was written by a newer dejadit. Upgrade dejadit.")
        self._machine: dict[str, set[tuple[str, str]]] = {}
        if text != self._text:
            self._text, self.sections = text, {}
            for section in self._parse(text.split("\n")):
                self.sections.setdefault(section.output, []).append(section)

    def _parse(self, lines: Iterable[str]) -> Iterator[Section]:
        section = before_conflict = None
        for number, line in enumerate(lines, 1):
            try:
                if section and (line[:1].isalnum() or line[:1] == "+"):
                    section.lines.append(line)
                elif line.startswith("["):
                    output, source, first, second = map(str, json.loads(line))
                    yield (section := Section(output, source, Languages(first, second)))
                elif line.startswith(_CONFLICT[0]):
                    before_conflict = section
                elif line.startswith(_CONFLICT[1:]):
                    section = section if line.startswith(_CONFLICT[-1]) else before_conflict
                elif section and line.startswith("= "):
                    _, name, value = line.split()
                    section.stamps.setdefault(name, set()).add(f"{int(value, 16):0{len(value)}x}")
                elif line.strip() and not line.startswith("#"):
                    raise ValueError(line)
            except ValueError as error:
                raise _damaged(self.path, f"line {number}") from error


def _is_same(first: str, second: str) -> bool:
    return compatible(first, second) and not is_other_region(first, second)


def _targets(section: Section) -> set[str]:
    return {part for fact in section.facts for part in fact.target.split("+")} - {NOTHING}


def stamp(*parts: str | bytes) -> str:
    return digest("".join(digest(part, 16) for part in parts), 8)


class Locks:
    """Those of one run, each of which is read once."""

    def __init__(self, fixed: Path | None = None) -> None:
        self._open = functools.cache(Lock)
        self._fixed = fixed  # A project's, whose outputs may lie anywhere.

    def for_writing(self, source: Path, output: Path) -> Lock:
        return self._open(self._fixed or _folder_for(source.resolve(), output.resolve()) / LOCK)

    def that_knows(self, path: Path) -> Lock | None:
        """The one that has a section for the file, or else the nearest."""
        places = [self._fixed, *(folder / LOCK for folder in path.resolve().parents)]
        found = [self._open(place) for place in places if place and place.is_file()]
        return next(
            (lock for lock in found if lock.name(path) in lock.sections), next(iter(found), None)
        )


def _folder_for(source: Path, output: Path) -> Path:
    for marker in (PROJECT, ".git"):
        if found := next((f for f in output.parents if (f / marker).exists()), None):
            return found
    shared = next((folder for folder in output.parents if folder in source.parents), None)
    is_usable = shared and shared != shared.parent and os.access(shared, os.W_OK)
    return shared if shared and is_usable else output.parent
