"""Bringing a reviewed XLIFF file back into the file that it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.files.review_file import sentence_key, sentences
from dejadit.files.saving import save
from dejadit.files.translating import FileOptions, FileRun, FileTranslation
from dejadit.formats import documents
from dejadit.formats.documents.base import Mark, ReadOptions, Slot
from dejadit.record.facts import By, text_digest
from dejadit.record.output import State
from dejadit.record.record import OutputRecord
from dejadit.text.languages import Languages
from dejadit.text.segment import Code, Segment, build, stripped, tag_fault, with_codes_of


@dataclass
class MergeReport:
    merged: int = 0
    unmatched: int = 0  # Segments with no translation in the review that fits.
    kept: list[int] = field(default_factory=list)  # The output's lines where a person's text stays.


def merge_review(original: Path, review: Path, output: Path, options: FileOptions) -> MergeReport:
    """Without `retranslate`, what a person wrote into the output itself outranks the review."""
    reviewed = documents.read(ReadOptions(review))
    source, target = reviewed.languages
    if not (reviewed.bilingual and source and target):
        raise DejaditError(f"{review} is not the XLIFF file of a review.")
    run, report = FileRun(), MergeReport()
    file = FileTranslation(original, output, Languages(source, target), options, run)
    targets = {text_digest(unit.target) for unit in reviewed.slots}
    record = OutputRecord.of(
        run.locks, review, target, targets, {text_digest(u.source) for u in reviewed.slots}
    )
    offered = {fact.source for fact in record.facts.all}
    by_key = {
        unit.key.partition("/")[2].rpartition("/")[0]: unit for unit in reversed(reviewed.slots)
    }

    def is_a_persons(unit: Slot) -> bool:
        """It is approved, or is no longer what the machine wrote."""
        pair = text_digest(unit.source), text_digest(unit.target)
        return (
            unit.reviewed
            or (pair[0] in offered and not record.author(*pair))
            or record.author(*pair) is By.PERSON
        )

    for state in (
        s for s in file.output.states if s.slot.source.text.strip() and not s.slot.locked
    ):
        if not (units := _units(state.slot, by_key, source)):
            report.unmatched += 1
            continue
        text = _joined(units, review)
        by = By.REVIEW if any(is_a_persons(unit) for unit, _ in units) else By.MACHINE
        is_done = all(unit.reviewed for unit, _ in units)
        if not options.retranslate and _stays(state, by):
            report.kept += [state.line] * (
                by is By.REVIEW and text_digest(state.target) != text_digest(text)
            )
            continue
        is_partly = not all(is_a_persons(unit) for unit, _ in units)
        by = By.MIXED if by is By.REVIEW and is_partly else by
        file.output.write(state, text, Mark("reviewed" if is_done else "draft", 0, not is_done), by)
        report.merged += 1
    if report.unmatched and report.unmatched == sum(
        bool(s.source.text.strip()) and not s.locked for s in file.document.slots
    ):
        raise DejaditError(f"{review} has no translation for any segment of {original}.")
    save([file])
    return report


def _stays(state: State, by: By) -> bool:
    if not state.target or state.is_given:
        return False
    return state.by is By.PERSON or (by is By.MACHINE and state.by in (By.REVIEW, By.MIXED))


def _units(slot: Slot, by_key: Mapping[str, Slot], language: str) -> list[tuple[Slot, Segment]]:
    """The review's units for it, each with the part of its source that it translates."""
    parts = {slot.key: slot.source}
    if slot.key not in by_key:
        parts = {sentence_key(slot, n): each for n, each in enumerate(sentences(slot, language), 1)}
    units = [(by_key[key], part) for key, part in parts.items() if key in by_key]
    fits = all(u.target and u.source.text.strip() == part.text.strip() for u, part in units)
    return units if fits and len(units) == len(parts) else []


def _joined(units: list[tuple[Slot, Segment]], review: Path) -> Segment:
    parts: list[str | Code] = []
    for unit, source in units:
        assert unit.target
        fault = tag_fault(unit.source, unit.target)
        if fault or len(unit.source.codes) != len(source.codes):
            cause = f"target {fault}" if fault else "source's tags are not the original's"
            raise DejaditError(f"{review}, line {unit.line}: the {cause}.")
        before, _, after = (
            source.text.partition(stripped(source).text) if len(units) > 1 else ("",) * 3
        )
        parts += [before, *with_codes_of(source, unit.source, unit.target).parts(), after]
    return build(parts)
