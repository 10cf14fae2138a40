"""Bringing a reviewed XLIFF file back into the file that it was made from."""

from dataclasses import replace
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.files.translating import FileOptions, FileTranslation
from dejadit.formats import documents
from dejadit.formats.documents.base import Mark, ReadOptions, Slot
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment, tag_fault, with_codes_of


def merge_review(
    original: Path, review: Path, output: Path, options: FileOptions
) -> tuple[int, int]:
    """Returns how many segments were taken over, and how many had no translation that fits."""
    reviewed = documents.read(ReadOptions(review))
    source, target = reviewed.languages
    if not (reviewed.bilingual and source and target):
        raise DejaditError(f"{review} is not the XLIFF file of a review.")
    file = FileTranslation(
        original, output, Languages(source, target), replace(options, retranslate=True), ""
    )
    units = {
        slot.key.partition("/")[2].rpartition("/")[0]: slot for slot in reversed(reviewed.slots)
    }
    slots = [slot for slot in file.pending if slot.source.text.strip()]
    taken = 0
    for slot in slots:
        unit = units.get(slot.key)
        if unit and unit.target and unit.source.text == slot.source.text:
            slot.fill(
                _with_original_codes(unit, slot, review),
                Mark("reviewed" if unit.reviewed else "draft", 0, not unit.reviewed),
            )
            taken += 1
        elif slot.target and not file.document.bilingual:
            slot.fill(slot.target, Mark("kept", 0, False))
    if slots and not taken:
        raise DejaditError(f"{review} has no translation for any segment of {original}.")
    file.write(file.content())
    return taken, len(slots) - taken


def _with_original_codes(unit: Slot, slot: Slot, review: Path) -> Segment:
    assert unit.target
    fault = tag_fault(unit.source, unit.target)
    if fault or len(unit.source.codes) != len(slot.source.codes):
        cause = f"target {fault}" if fault else "source's tags are not the original's"
        raise DejaditError(f"{review}, line {unit.line}: the {cause}.")
    return with_codes_of(slot.source, unit.source, unit.target)
