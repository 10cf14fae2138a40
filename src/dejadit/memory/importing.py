"""Reading files into a memory, all of them or none."""

import functools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from dejadit import formats
from dejadit.errors import DejaditError
from dejadit.formats import bilingual
from dejadit.formats.entry import Entry, Skipped
from dejadit.formats.pairing import has_one_language, pair_up
from dejadit.memory.store import Store
from dejadit.record.aligning import aligned
from dejadit.record.opening import without_machine_output
from dejadit.text.aligning.aligner import Scorer
from dejadit.text.languages import Languages, compatible, header_language


@dataclass
class ImportReport:
    added: int = 0
    duplicates: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def declared_languages(
    paths: Sequence[Path], source: str | None, target: str | None
) -> tuple[str | None, str | None]:
    """Fill in a language that the caller left out from the first file that says it."""
    for path in paths:
        if source and target:
            break
        if path.is_dir():
            own = header_language(path.name)
            first, second = (own, None) if path == paths[0] else (None, own)
        elif has_one_language(path):  # The first file's is the source.
            own = bilingual.languages(path)[0]
            first, second = (own, None) if path == paths[0] else (None, own)
        else:
            first, second = formats.memory_reader(path).languages(path)
        if first and second and (_names(source, second, first) or _names(target, first, second)):
            first, second = second, first
        source, target = source or first, target or second
    return source, target


def _names(given: str | None, this: str, other: str) -> bool:
    return bool(given and compatible(given, this) and not compatible(given, other))


def import_files(
    store: Store, connection: sa.Connection, paths: Sequence[Path], scorer: Scorer | None = None
) -> ImportReport:
    insert = functools.partial(store.insert, connection, batch=time.time_ns())
    return _import(store.languages, insert, paths, scorer)


def import_in_steps(store: Store, path: Path, batch: int) -> ImportReport:
    """For a server, whose other tenants cannot wait. A second try must have the same `batch`."""
    return _import(store.languages, functools.partial(store.insert_in_steps, batch=batch), [path])


def _import(
    languages: Languages,
    insert: Callable[[Iterator[Entry], str], int],
    paths: Sequence[Path],
    scorer: Scorer | None = None,
) -> ImportReport:
    report = ImportReport()
    for path, translation in pair_up(paths):
        items = (
            aligned(path, translation, languages, scorer)
            if translation
            else without_machine_output(
                path, formats.memory_reader(path).read(path, languages), languages
            )
        )
        file = _File(translation or path, items)
        name = str(file.path.absolute()).encode(errors="replace").decode()
        added = insert(file.usable_entries(must_have_any=path in paths), name)
        report.added += added
        report.duplicates += file.usable - added
        report.skipped += file.skipped
    return report


@dataclass
class _File:
    path: Path
    items: Iterator[Entry | Skipped]
    usable: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    def usable_entries(self, must_have_any: bool) -> Iterator[Entry]:
        for item in self.items:
            if isinstance(item, Skipped):
                self.skipped.append(item)
            elif fault := item.fault():
                self.skipped.append(Skipped(str(self.path), item.line, fault))
            else:
                self.usable += 1
                yield item
        if must_have_any and not self.usable:
            raise DejaditError(f"{self.path} holds no translation units{self.why_not()}.")

    def why_not(self) -> str:
        if not self.skipped:
            return ". Check that it is the right file"
        reason, count = Counter(item.reason for item in self.skipped).most_common(1)[0]
        line = next(item.line for item in self.skipped if item.reason == reason)
        return f" that can be used: {count:,} skipped because {reason}, the first on line {line}"
