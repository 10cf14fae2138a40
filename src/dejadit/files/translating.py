"""One file on its way into one language."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.files.review_file import review_output
from dejadit.formats.documents.base import Mark, ReadOptions, Slot, Unwritable
from dejadit.formats.entry import check_input
from dejadit.formats.registry import XLIFF, format_of
from dejadit.record.facts import By
from dejadit.record.lock import Locks, stamp
from dejadit.record.opening import open_output, read_source
from dejadit.record.output import Setting, State, has_text
from dejadit.record.pages import PageOutput
from dejadit.result import Result, untranslated
from dejadit.text.languages import Languages
from dejadit.text.segment import CodeKind, Segment
from dejadit.text.sentences import spread
from dejadit.translation.reuse import Query


@dataclass(frozen=True)
class FileOptions:
    retranslate: bool = False  # Replace existing translations, apart from locked ones.
    in_place: bool = False  # The output may be the input.
    source_column: str | None = None
    target_column: str | None = None
    redo_drafts: bool = False  # Replace those that no person has written or approved.
    keys: tuple[str, ...] = ()  # Globs. If there are any, only these messages are translated.


@dataclass
class FileReport:
    source: Path
    output: Path | None
    results: list[tuple[int, Result]] = field(default_factory=list)  # With their lines.
    kept: int = 0  # Segments that were locked or translated already.
    notes: list[str] = field(default_factory=list)  # What the user should know of the file.


@dataclass(frozen=True)
class FileRun:
    """What the files of one run share."""

    locks: Locks = field(default_factory=Locks)
    settings: str = ""  # A page's machine output is made again when these change.
    in_project: bool = False
    keep: Sequence[str] = ()
    linked: frozenset[str] = frozenset()  # The fragments that its pages link to.
    is_known: Callable[[Slot], bool] = lambda slot: False  # Whether a memory has it whole.


class FileTranslation:
    def __init__(
        self,
        source: Path,
        output: Path | None,
        languages: Languages,
        options: FileOptions,
        run: FileRun | None = None,
        moved_from: Path | None = None,
    ) -> None:
        """`moved_from` is the earlier output, if that has another name."""
        self.report, self.languages = FileReport(source, output), languages
        self.run, self._options = run or FileRun(), options
        reading = ReadOptions(
            source, *languages, (options.source_column, options.target_column), self.run.linked
        )
        document = read_source(reading, languages)
        for slot in document.slots if options.keys and document.merge else ():
            slot.locked = not any(fnmatchcase(slot.key, pattern) for pattern in options.keys)
        self.report.notes += document.skipped
        self.existing = moved_from or (output if output and _has_content(output) else None)
        if (
            self.existing
            and self.existing.samefile(source)
            and not (options.in_place and document.bilingual)
        ):
            how = "give --in-place" if document.bilingual else "choose another name"
            raise DejaditError(f"{output} is the input. To go on, {how}.")
        locks = self.run.locks if output else None
        setting = Setting(
            reading, languages, self.existing, locks, self.run.in_project, options.retranslate
        )
        if output and format_of(output) is XLIFF and format_of(source) is not XLIFF:
            self.output = review_output(document, setting, output, self.run.is_known)
        else:
            self.output = open_output(document, setting)
        self.document = self.output.document
        self._states = {state.slot: state for state in self.output.states}
        self._has_new_settings = (
            self.output.record.stamps("settings") - self._settings() and self._settings()
        )
        self.pending = [state.slot for state in self.output.states if self._is_pending(state)]
        self.report.kept = len(self.document.slots) - len(self.pending)

    def state(self, slot: Slot) -> State:
        return self._states[slot]

    def _settings(self) -> set[str]:
        follows = self.run.settings and isinstance(self.output, PageOutput)
        return {stamp(self.run.settings)} if follows else set()

    def _is_pending(self, state: State) -> bool:
        slot, options = state.slot, self._options
        is_redone = options.redo_drafts or self._has_new_settings
        is_replaceable = options.retranslate or (
            is_redone and state.by in (By.MACHINE, By.MEMORY, By.DRAFT)
        )
        if (
            slot.locked
            or (state.target and not is_replaceable)
            or (self.existing and not has_text(slot))
        ):
            return False
        try:
            check_input(slot.source.text)
        except DejaditError as error:
            raise DejaditError(f"{self.report.source}, line {slot.line}: {error}") from error
        return True

    def accept(self, state: State) -> None:
        """Its outdated translation turns out to be a person's for the new source."""
        assert state.outdated
        self.output.keep(state, state.outdated.target, By.PERSON)
        self.pending.remove(state.slot)
        self.report.kept += 1

    def groups(self) -> Iterator[list[Slot]]:
        """The pending slots. Those that are parts of one sentence come together."""
        group: list[Slot] = []
        for slot in self.pending:
            if group and slot.continues is not group[-1]:
                yield group
                group = []
            group.append(slot)
        yield from [group] * bool(group)

    def fill_group(self, group: Sequence[Slot], result: Result) -> None:
        parts = (
            spread(result.target, [len(slot.source.text) for slot in group]) if group[1:] else []
        )
        for slot, part in zip(group, parts, strict=False):
            self.fill(slot, replace(result, source=slot.source.text, target=part))
        if not parts:
            self.fill(group[0], result)

    def fill(self, slot: Slot, result: Result) -> None:
        state = self._states[slot]
        if state.outdated and state.outdated.is_edited:
            warning = (
                f"Its source changed, so this edit was replaced: {state.outdated.target.text!r}"
            )
            result = replace(result, warnings=[warning, *result.warnings])
        mark = _mark(result)
        by = By.MACHINE if mark.review else By.MEMORY
        try:
            if slot.source != Segment(""):
                self.output.write(state, result.segment, mark, by)
        except Unwritable as error:
            result = untranslated(slot.source, str(error))
            self.output.write(state, slot.source, _mark(result), By.MACHINE)
        self.report.results.append((slot.line, result))

    def fill_by_hand(self, slot: Slot, target: Segment, is_confirmed: bool) -> None:
        """Where its markup cannot be written, the text is kept and its pairs of tags are not."""
        mark = Mark("reviewed" if is_confirmed else "edited", 0, review=not is_confirmed)
        atoms = tuple(code for code in target.codes if code.kind is CodeKind.STANDALONE)
        for each in (target, Segment(target.text, atoms), Segment(target.text)):
            with suppress(Unwritable):
                return self.output.write(self._states[slot], each, mark, By.PERSON)
        return None

    def content(self) -> bytes:
        return self.output.content()

    def stamps(self) -> dict[str, set[str]]:
        settings = self._settings() or self.output.record.stamps("settings")
        return self.output.stamps() | {"settings": settings}


def query_for(group: Sequence[Slot]) -> Query:
    first = group[0]
    source = Segment(" ".join(slot.source.text for slot in group)) if group[1:] else first.source
    return Query(source, first.context, first.number, first.limit, first.note)


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _mark(result: Result) -> Mark:
    best = result.matches[0] if result.matches else None
    review = not result.is_copy and (result.origin != "exact" or bool(result.warnings))
    percent = int(best.score * 100) if best else 0
    match = (best.source, best.target) if best else None
    confidence = None if result.is_copy or result.origin == "exact" else result.confidence
    return Mark(result.origin, percent, review, match, confidence)
