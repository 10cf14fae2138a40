"""The right kind of output for a file, and what of an existing one counts as approved."""

from collections.abc import Iterator
from pathlib import Path

from dejadit.formats import bilingual, documents
from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.documents.source_text import read_bytes
from dejadit.formats.entry import Entry, Skipped, check_region
from dejadit.formats.registry import format_of
from dejadit.record.bilingual import BilingualOutput
from dejadit.record.facts import UNAPPROVED, key_digest, text_digest
from dejadit.record.keyed import KeyedOutput
from dejadit.record.lock import Locks
from dejadit.record.output import FileOutput, Setting, State
from dejadit.record.pages import PageOutput
from dejadit.record.record import OutputRecord
from dejadit.text.languages import Languages, header_language

NOT_APPROVED = "it is machine output that nobody has approved"


def read_source(reading: ReadOptions, languages: Languages) -> Document:
    document = documents.read(reading)
    bilingual.check_languages(reading.path, document.languages, languages)
    return document


def open_output(document: Document, setting: Setting) -> FileOutput:
    if document.bilingual:
        return BilingualOutput(document, setting, setting.reading, read_bytes(setting.reading.path))
    return (KeyedOutput if document.merge else PageOutput)(document, setting)


def read_pair(source: Path, translation: Path, languages: Languages) -> list[State]:
    reading = ReadOptions(source, *languages)
    setting = Setting(reading, languages, translation, Locks())
    return open_output(read_source(reading, languages), setting).states


def approved_pairs(
    source: Path, translation: Path, languages: Languages
) -> Iterator[Entry | Skipped]:
    named = documents.read(ReadOptions(translation)).languages[0] or header_language(
        translation.stem
    )
    check_region(
        translation, named if named and named[:2] == languages.target[:2] else None, languages
    )
    for state in read_pair(source, translation, languages):
        slot = state.slot
        if state.is_approved and state.target:
            yield Entry(slot.source, state.target, slot.context, line=slot.line)
        elif slot.source.text.strip():
            reason = "its source has changed" if state.outdated else "it is not translated"
            yield Skipped(str(source), slot.line, NOT_APPROVED if state.target else reason)


def without_machine_output(
    path: Path, items: Iterator[Entry | Skipped], languages: Languages
) -> Iterator[Entry | Skipped]:
    """For a sheet, which has no mark for review."""
    is_sheet = format_of(path).memory == "tsv"
    if not (lock := is_sheet and Locks().that_knows(path)):
        yield from items
        return
    section = lock.section(path, languages.target) or lock.section(path, languages.source)
    record = OutputRecord(lock, section, section.languages.target if section else languages.target)

    def is_machine_output(entry: Entry) -> bool:
        """The sheet may be read in either direction."""
        one, other, key = (
            text_digest(entry.source),
            text_digest(entry.target),
            key_digest(entry.context),
        )
        return (
            record.author(one, other, key) in UNAPPROVED
            or record.author(other, one, key) in UNAPPROVED
        )

    for item in items:
        is_left_out = isinstance(item, Entry) and is_machine_output(item)
        yield Skipped(str(path), item.line, NOT_APPROVED) if is_left_out else item
