"""One file on its way into one language."""

import itertools
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from dejadit import paths
from dejadit.errors import DejaditError
from dejadit.files.ledger import Ledger
from dejadit.formats import bilingual, documents
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.review import as_xliff
from dejadit.formats.entry import check_input
from dejadit.formats.registry import XLIFF, format_of
from dejadit.result import Result
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment


@dataclass(frozen=True)
class FileOptions:
    retranslate: bool = False  # Replace existing translations, apart from locked ones.
    in_place: bool = False  # The output may be the input.
    source_column: str | None = None
    target_column: str | None = None


@dataclass
class FileReport:
    source: Path
    output: Path | None
    results: list[tuple[int, Result]] = field(default_factory=list)  # With their lines.
    kept: int = 0  # Segments that were locked or translated already.


class FileTranslation:
    def __init__(
        self,
        source: Path,
        output: Path | None,
        languages: Languages,
        options: FileOptions,
        settings: str,
    ) -> None:
        self.report = FileReport(source, output)
        self._languages, self._options, self._output = languages, options, output
        self._reading = ReadOptions(
            source, *languages, (options.source_column, options.target_column)
        )
        self.document = documents.read(self._reading)
        bilingual.check_languages(source, self.document.languages, languages)
        self._ledger: Ledger | None = None
        self._results: dict[Segment, Result] = {}
        self._merging = False
        if output:
            self._consider_output(source, output, settings)
        self.pending = [slot for slot in self.document.slots if self._is_pending(slot)]
        self.report.kept = len(self.document.slots) - len(self.pending)

    def _consider_output(self, source: Path, output: Path, settings: str) -> None:
        self._ledger = Ledger(source, output, settings)
        exists = output.is_file() and output.stat().st_size > 0
        if exists and output.samefile(source):
            if not (self._options.in_place and self.document.bilingual):
                how = "give --in-place" if self.document.bilingual else "choose another name"
                raise DejaditError(f"{output} is the input. To go on, {how}.")
        elif format_of(output) is XLIFF and format_of(source) is not XLIFF:
            self._start_review(source, output if exists else None)
        elif self.document.bilingual:
            if exists:
                earlier = documents.read(replace(self._reading, path=output))
                self._take_over(earlier, self._ledger.input_has_changed())
        elif self.document.merge:
            self._merging = exists
            if exists:
                self.document.slots = bilingual.paired(self.document, output, self._languages)
        elif self._ledger.output_was_edited() and not self._options.retranslate:
            raise DejaditError(
                f"{output} has been edited since it was translated. Choose another name, or "
                "give --retranslate to overwrite it."
            )

    def _start_review(self, source: Path, earlier: Path | None) -> None:
        slots = [s for s in self.document.slots if not s.locked and s.source.text.strip()]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "review.xlf")
            path.write_bytes(as_xliff(source.name, slots, *self._languages))
            self.document = documents.read(ReadOptions(path, *self._languages))
        for slot, original in zip(self.document.slots, slots, strict=True):
            slot.number = original.number
        if earlier:
            self._take_over(documents.read(ReadOptions(earlier, *self._languages)), changed=False)

    def _take_over(self, earlier: Document, changed: bool) -> None:
        """Go on in the earlier output if the input is as it was; else bring its targets along."""
        assert self._output
        bilingual.check_languages(self._output, earlier.languages, self._languages)
        pairs = itertools.zip_longest(self.document.slots, earlier.slots)
        if not changed and all(a and b and _continues(a, b) for a, b in pairs):
            self.document = earlier
            return
        done = [slot for slot in earlier.slots if slot.target]
        by_text = {(slot.source, slot.context): slot for slot in done}
        by_key = {(slot.key, slot.source): slot for slot in done}
        for slot in self.document.slots:
            old = by_key.get((slot.key, slot.source)) or by_text.get((slot.source, slot.context))
            if old and old.target and self._outlasts(old, slot):
                target = _with_known_codes(old.target, slot.source)
                slot.fill(target, Mark("kept", 0, review=not old.reviewed))
                slot.target, slot.locked = target, old.locked

    def _outlasts(self, old: Slot, slot: Slot) -> bool:
        """Whether an earlier output's translation takes the place of what the input has."""
        if slot.locked or (self._options.retranslate and not old.locked):
            return False
        return not slot.target or (old.reviewed and not slot.reviewed)

    def _is_pending(self, slot: Slot) -> bool:
        if slot.locked or (slot.target and not self._options.retranslate):
            return False
        try:
            check_input(slot.source.text)
        except DejaditError as error:
            raise DejaditError(f"{self.report.source}, line {slot.line}: {error}") from error
        if self._options.retranslate or not self._ledger:
            return True
        earlier = self._ledger.earlier(slot.source)
        if earlier:
            self._put(slot, earlier)
        return not earlier

    def fill(self, slot: Slot, result: Result, confirmed: bool = False) -> None:
        self._put(slot, result, confirmed)
        self.report.results.append((slot.line, result))

    def _put(self, slot: Slot, result: Result, confirmed: bool = False) -> None:
        if not (self.document.bilingual or self.document.merge):
            self._results[slot.source] = result
            if result.segment == slot.source:
                return
        if slot.source == Segment(""):
            return
        if confirmed:
            slot.fill(result.segment, Mark("reviewed", 0, review=False))
            return
        best = result.matches[0] if result.matches else None
        review = not result.is_copy and (result.origin != "exact" or bool(result.warnings))
        percent = int(best.score * 100) if best else 0
        match = (best.source, best.target) if best else None
        confidence = None if result.is_copy or result.origin == "exact" else result.confidence
        slot.fill(result.segment, Mark(result.origin, percent, review, match, confidence))

    def content(self) -> bytes:
        content = self.document.save()
        if self._merging and self.document.merge and self._output:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, self._output.name).write_bytes(content)
                return self.document.merge(
                    self._output, Path(folder, self._output.name), self._options.retranslate
                )
        return content

    def write(self, content: bytes) -> None:
        assert self._output
        self._output.parent.mkdir(parents=True, exist_ok=True)
        with paths.staged(self._output) as scratch:
            scratch.write_bytes(content)
        if self._ledger and self._output.is_file():
            self._ledger.save(content, self._results)


def _continues(slot: Slot, later: Slot) -> bool:
    same = (slot.key, slot.source.text) == (later.key, later.source.text)
    return same and bool(later.target or not slot.target)


def _with_known_codes(target: Segment, source: Segment) -> Segment:
    known = {(code.id, code.kind) for code in source.codes}
    return Segment(
        target.text, tuple(code for code in target.codes if (code.id, code.kind) in known)
    )
