"""Translated documents as memories: the reviewed segments of an XLIFF file."""

from collections.abc import Iterator
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions, Slot
from dejadit.formats.entry import Entry, Skipped, check_region
from dejadit.text.languages import Languages, compatible


def languages(path: Path) -> tuple[str | None, str | None]:
    document = documents.read(ReadOptions(path))
    return document.languages[0] or document.named, document.languages[1]


def read(path: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    document = documents.read(ReadOptions(path, *wanted))
    check_languages(path, document.languages, wanted)
    check_region(path, document.languages[1], wanted)
    return entries(path, document.slots)


def check_languages(path: Path, declared: tuple[str | None, str | None], wanted: Languages) -> None:
    if not all(compatible(a, b) for a, b in zip(declared, wanted, strict=True) if a):
        own = " to ".join(filter(None, declared))
        raise DejaditError(f"{path} is a file for {own}, not {wanted}. Check --from and --to.")


def entries(path: Path, slots: list[Slot]) -> Iterator[Entry | Skipped]:
    for slot in slots:
        if not slot.source.text.strip():
            continue
        if slot.target and slot.reviewed:
            yield Entry(slot.source, slot.target, slot.context, line=slot.line)
        else:
            yield Skipped(
                str(path), slot.line, f"it is not {'reviewed' if slot.target else 'translated'}"
            )
