"""The checks, on any bilingual file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from dejadit import formats
from dejadit.errors import DejaditError
from dejadit.formats import bilingual, documents
from dejadit.formats.documents.base import ReadOptions
from dejadit.formats.entry import Entry
from dejadit.formats.registry import format_of, is_gzipped
from dejadit.guards.base import Fault
from dejadit.guards.checker import Checker
from dejadit.record.opening import read_pair
from dejadit.text.address import usual_form
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment

_OUTDATED = Fault("outdated", "The source has changed since it was translated.")


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    check: str
    message: str
    source: str
    target: str


def check_file(path: Path, checker: Checker, translation: Path | None = None) -> list[Finding]:
    """`translation` is the target language's file, for a format of one language."""
    pairs = list(_pairs(path, checker.languages, translation))
    texts = ((source.text, target.text) for _, source, target, *_ in pairs)
    # With no other form of address to go by, the file should keep to its own.
    form = checker.form() or usual_form(texts, checker.languages, share=0.5)
    checker = replace(checker, form=lambda: form)
    return [
        Finding(str(path), line, fault.kind, fault.message, source.marked(), target.marked())
        for line, source, target, is_outdated, limit in pairs
        for fault in ([_OUTDATED] if is_outdated else checker(source, target, limit))
    ]


def _pairs(
    path: Path, languages: Languages, translation: Path | None
) -> Iterator[tuple[int, Segment, Segment, bool, int | None]]:
    """Each with its line, whether its source has changed since, and its limit on length."""
    if is_gzipped(path) or (format_of(path).memory and not format_of(path).document):
        for entry in formats.memory_reader(path).read(path, languages):
            if isinstance(entry, Entry) and not entry.fault():
                yield entry.line, entry.source, entry.target, False, None
        return
    document = documents.read(ReadOptions(path, *languages))
    bilingual.check_languages(path, document.languages, languages)
    if not (document.bilingual or translation):
        raise DejaditError(
            f"{path} holds one language only, so there is nothing to check it against."
        )
    states = read_pair(path, translation, languages) if translation else []
    pairs = [
        (s.slot, s.target or (s.outdated and s.outdated.target), bool(s.outdated)) for s in states
    ]
    for slot, target, is_outdated in pairs or [(s, s.target, False) for s in document.slots]:
        if (
            target
            and not target.is_blank()
            and not (slot.locked and target.text == slot.source.text)
        ):
            yield slot.line, slot.source, target, is_outdated, slot.limit
