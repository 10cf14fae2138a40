"""One output's part of a lock."""

from collections.abc import Iterable, Set
from pathlib import Path

from dejadit.record.facts import By, Fact, FactIndex
from dejadit.record.lock import Lock, Locks, Section


class OutputRecord:
    def __init__(
        self, lock: Lock | None = None, section: Section | None = None, language: str = ""
    ) -> None:
        self._lock, self.section, self._language = lock, section, language
        self.facts = FactIndex(section.facts if section else ())

    @classmethod
    def of(
        cls, locks: Locks | None, path: Path, language: str, targets: Set[str], sources: Set[str]
    ) -> "OutputRecord":
        """`targets` and `sources` are the digests of its texts. They find it if it has moved."""
        if not (lock := locks and locks.that_knows(path)):
            return cls()
        section = lock.section(path, language, targets)
        if not section:
            left = (
                s for s in lock.abandoned(language) if not (lock.path.parent / s.output).exists()
            )
            section = likeliest(left, sources)
        return cls(lock, section, section.languages.target if section else language)

    def author(self, source: str, target: str, key: str = "") -> By | None:
        """None if this translation of this source is not on record."""
        if fact := self.facts.of_pair(source, target, key):
            return fact.by
        is_copied = self._lock and self._lock.is_machine_output(source, target, self._language)
        return By.MACHINE if is_copied else None

    def stamps(self, name: str) -> set[str]:
        return self.section.stamps.get(name, set()) if self.section else set()


def likeliest(sections: Iterable[Section], sources: Set[str]) -> Section | None:
    """The one that shares most sources with a file, if that is at least half of both's."""

    def share(facts: Iterable[Fact]) -> float:
        own = {fact.source for fact in facts if fact.by is not By.LAYOUT}
        return 2 * len(own & sources) / max(len(own) + len(sources), 1)

    best = max(sections, key=lambda section: share(section.facts), default=None)
    return best if best and share(best.facts) >= 0.5 else None
