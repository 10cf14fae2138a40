"""A document and its translation, as pairs of sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions, Slot
from dejadit.formats.entry import Entry, Skipped
from dejadit.formats.pairing import has_one_language
from dejadit.formats.registry import format_of
from dejadit.record.facts import UNAPPROVED, text_digest
from dejadit.record.lock import Locks
from dejadit.record.opening import NOT_APPROVED, approved_pairs, read_source
from dejadit.text.aligning.aligner import (
    Piece,
    Scorer,
    pair_of,
    pieces_of,
    sentence_pairs,
    sure_beads,
)
from dejadit.text.languages import Languages
from dejadit.text.words import has_letters

DOUBTFUL = "it has no sure translation"


def aligned(
    source: Path,
    translation: Path,
    languages: Languages,
    scorer: Scorer | None = None,
    in_parts: bool = False,
) -> Iterator[Entry | Skipped]:
    """Keys or a record say which segments go together. Without those it must be worked out.

    `in_parts` cuts those segments into sentences too.
    """
    lock = Locks().that_knows(translation)
    section = lock and lock.section(translation, languages.target)
    is_recorded = lock and section and section.source == lock.name(source)
    if format_of(source).keyed or (is_recorded and has_one_language(source)):
        for item in approved_pairs(source, translation, languages):
            yield from (
                in_sentences(item, languages) if in_parts and isinstance(item, Entry) else [item]
            )
        return
    theirs = documents.read(ReadOptions(translation, *languages)).slots
    made = {f.target for f in section.facts if f.by in UNAPPROVED} if section else set()
    drafts = {
        s
        for s in theirs
        if text_digest(s.target or s.source) in made or (s.target and not s.reviewed)
    }
    sources, origins = _pieces(
        read_source(ReadOptions(source, *languages), languages).slots, languages.source, False
    )
    targets, places = _pieces(theirs, languages.target, True)
    left = set(range(len(sources)))
    for bead in sure_beads(sources, targets, scorer):
        left -= set(range(bead.start[0], bead.end[0]))
        first, second = pair_of(bead, sources, targets)
        line = origins[bead.start[0]].line
        if drafts.intersection(places[bead.target]):
            yield Skipped(str(source), line, NOT_APPROVED)
        elif first.text == second.text and len(first.text.split()) > 3 and has_letters(first.text):
            yield Skipped(str(source), line, "it is not translated")
        else:
            yield Entry(first, second, line=line)
    yield from (Skipped(str(source), origins[n].line, DOUBTFUL) for n in sorted(left))


def in_sentences(entry: Entry, languages: Languages) -> list[Entry]:
    """Whole, unless all of it can be told apart."""
    pairs = sentence_pairs(entry.source, entry.target, languages)
    if " ".join(source.text for source, _ in pairs).split() != entry.source.text.split():
        return [entry]
    return [Entry(*pair, entry.context, line=entry.line) for pair in pairs]


def _pieces(
    slots: Sequence[Slot], language: str, translated: bool
) -> tuple[list[Piece], list[Slot]]:
    found = [
        (piece, slot)
        for slot in slots
        for piece in pieces_of(
            (translated and slot.target) or slot.source,
            language,
            slot.block.kind if slot.block else "",
        )
    ]
    return [piece for piece, _ in found], [slot for _, slot in found]
