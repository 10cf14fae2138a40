"""Translated documents as memories: an XLIFF file, or a pair of JSON or Android files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats import documents
from dejadit.formats.documents.base import Document, ReadOptions, Slot
from dejadit.formats.entry import Entry, Skipped
from dejadit.text.languages import Languages, compatible
from dejadit.text.segment import Segment


def languages(path: Path) -> tuple[str | None, str | None]:
    document = documents.read(ReadOptions(path))
    return document.languages[0] or document.named, document.languages[1]


def read(path: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    document = documents.read(ReadOptions(path))
    check_languages(path, document.languages, wanted)
    return entries(path, document.slots)


def read_pair(source: Path, target: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    document = documents.read(ReadOptions(source, *wanted))
    check_languages(source, document.languages, wanted)
    return entries(source, paired(document, target, wanted))


def check_languages(path: Path, declared: tuple[str | None, str | None], wanted: Languages) -> None:
    if not all(compatible(a, b) for a, b in zip(declared, wanted, strict=True) if a):
        own = " to ".join(filter(None, declared))
        raise DejaditError(f"{path} is a file for {own}, not {wanted}. Check --from and --to.")


def paired(source: Document, target: Path, wanted: Languages) -> list[Slot]:
    """The source file's slots, each with what the target language's file has under its key."""
    second = documents.read(ReadOptions(target))
    check_languages(target, (None, second.languages[0]), wanted)
    known = {slot.key: slot.source for slot in second.slots if not slot.source.is_blank()}
    return [
        replace(slot, target=_linked(slot.source, known.get(slot.key)), reviewed=True)
        for slot in source.slots
    ]


def _linked(source: Segment, target: Segment | None) -> Segment | None:
    """Two files number their codes each on its own, so they are linked by their markup."""
    if not target or not target.codes:
        return target
    unused, ids = list(source.codes), dict[int, int]()
    for code in target.codes:
        twin = next((c for c in unused if (c.kind, c.data) == (code.kind, code.data)), None)
        unused = [other for other in unused if other is not twin]
        ids.setdefault(code.id, twin.id if twin else len(source.codes) + code.id)
    return Segment(target.text, tuple(replace(code, id=ids[code.id]) for code in target.codes))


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
