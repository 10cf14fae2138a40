"""`dejadit sync`: bringing every target of a project up to date."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dejadit.errors import DejaditError
from dejadit.files.saving import save
from dejadit.files.translating import FileOptions, FileRun, FileTranslation
from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions
from dejadit.formats.documents.markdown_anchors import linked_fragments
from dejadit.paths import StrPath
from dejadit.project import problems
from dejadit.project.config import Config, Job
from dejadit.project.report import FileChange, Problem, SyncReport, Translated
from dejadit.project.seals import SEAL, WORTH_SEALING, Seals
from dejadit.record.facts import NOTHING, By, text_digest
from dejadit.record.lock import LOCK, Locks, Section
from dejadit.record.output import has_text
from dejadit.record.record import likeliest

_OURS = "project"  # The stamp of a section that `sync` wrote.


def sync(
    project: StrPath = ".", check: bool = False, redo_drafts: bool = False, **options: Any
) -> SyncReport:
    """With `check`, it writes nothing, loads no model, and only lists the problems.

    `options` overrule those of dejadit.toml.
    """
    config = Config.find(Path(project))
    config = replace(config, options=replace(config.options, **options))
    return _Sync(config, redo_drafts).run(check)


class _Sync:
    def __init__(self, config: Config, redo_drafts: bool) -> None:
        self._config, self._redo, self._jobs = config, redo_drafts, config.jobs()
        linked = linked_fragments({job.source for job in self._jobs})
        self._run = FileRun(Locks(config.folder / LOCK), "", True, config.options.keep, linked)
        self._lock = self._run.locks.for_writing(config.folder, config.folder)
        self._seals, self._report = (
            Seals(self._lock, ascii((config.options.keep, sorted(linked)))),
            SyncReport(len(self._jobs)),
        )
        wanted = {self._lock.name(job.output) for job in self._jobs}
        sections = (s for tag in config.targets for s in self._lock.abandoned(tag))
        self._abandoned = {
            s.output: s for s in sections if _OURS in s.stamps and s.output not in wanted
        }

    def run(self, check: bool) -> SyncReport:
        """Every file is read before any is written."""
        files = {}
        for job in (job for job in self._jobs if self._redo or not self._seals.holds(job)):
            try:
                files[job] = self._open(job)
            except DejaditError as error:
                if not check:
                    raise
                self._report.problems.append(
                    Problem(self._name(job.output), 0, "broken", str(error))
                )
        for job, file in files.items() if check else ():
            self._report.problems += problems.before_a_run(file, self._name(job.output))
        for tag in () if check else self._config.targets:
            own = {job: file for job, file in files.items() if job.languages.target == tag}
            # In a file that holds them all, each language goes on from the one before.
            own |= {job: self._open(job) for job in own if job.source == job.output}
            if own:
                self._update(own)
        self._clear_away(check)
        self._report.review.sort(key=lambda each: (not each.warnings, each.confidence))
        return self._report

    def _name(self, path: Path) -> str:
        return self._lock.name(path)

    def _open(self, job: Job) -> FileTranslation:
        columns = job.files.source_column, job.files.target_column
        options = FileOptions(False, True, *columns, self._redo, job.files.keys)
        return FileTranslation(
            job.source, job.output, job.languages, options, self._run, self._moved_from(job)
        )

    def _moved_from(self, job: Job) -> Path | None:
        """The output of a source that is gone, and was much like this one."""
        left = [
            section
            for name, section in self._abandoned.items()
            if section.languages == job.languages
            and Path(name).suffix == job.output.suffix
            and (self._config.folder / name).is_file()
        ]
        if job.output.exists() or not left:
            return None
        document = documents.read(
            ReadOptions(
                job.source, *job.languages, (job.files.source_column, job.files.target_column)
            )
        )
        found = likeliest(
            left,
            {text_digest(s.source, bool(document.merge)) for s in document.slots if has_text(s)},
        )
        return self._config.folder / self._abandoned.pop(found.output).output if found else None

    def _update(self, files: dict[Job, FileTranslation]) -> None:
        if any(file.pending for file in files.values()):
            from dejadit.project.learning import translate  # It loads much that is slow to load.

            languages = next(iter(files)).languages
            others = (job for job in self._jobs if job.languages == languages and job not in files)
            translate(self._config, list(files.values()), map(self._open, others))
        jobs = {file: job for job, file in files.items()}
        size = sum(len(s.lines) for each in self._lock.sections.values() for s in each)
        size = max(size, len(self._config.targets) * sum(len(f.document.slots) for f in jobs))

        def finish(file: FileTranslation, section: Section, content: bytes) -> None:
            broken = list(problems.broken(file, section.output))
            self._report.problems += broken
            section.stamps[_OURS] = {"0"}
            if size >= WORTH_SEALING and not broken and jobs[file].source != jobs[file].output:
                section.stamps[SEAL] = {self._seals.of(jobs[file], section, content)}

        self._report.changes += map(self._change, save(list(jobs), finish))
        for job, file in files.items():
            self._report.review += self._for_review(file, self._name(job.output))
            self._report.notes += file.report.notes
            if file.existing and file.existing != job.output:
                self._delete(file.existing)

    def _change(self, file: FileTranslation) -> FileChange:
        assert file.report.output
        change = FileChange(self._name(file.report.output), file.languages.target)
        pending = set(file.pending)
        for state in (s for s in file.output.states if s.is_written and has_text(s.slot)):
            if state.slot not in pending:
                change.moved += 1
            elif state.outdated or state.line:
                change.redone += 1
            else:
                change.new += 1
        change.removed = list(file.output.removed)
        return change

    def _for_review(self, file: FileTranslation, name: str) -> Iterator[Translated]:
        for slot, (line, result) in zip(file.pending, file.report.results, strict=True):
            if file.state(slot).by is By.MACHINE:
                texts = result.source, result.target, result.origin
                yield Translated(
                    name, line, slot.context, *texts, result.confidence, result.warnings
                )

    def _clear_away(self, check: bool) -> None:
        """The translations of a source that is gone, unless a person has written in them."""
        for name, section in self._abandoned.items():
            path = self._config.folder / name
            if path.exists() and not _is_all_machine(path, section):
                self._report.notes.append(
                    f"{name} has lost its source, and stays since a person has written in it."
                )
            elif check and path.exists():
                self._report.problems.append(
                    Problem(name, 0, "stale", f"Its source, {section.source}, is gone.")
                )
            elif not check:
                self._report.changes += [
                    FileChange(name, section.languages.target, is_deleted=True)
                ] * path.exists()
                self._delete(path)

    def _delete(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        self._lock.forget(self._name(path))


def _is_all_machine(path: Path, section: Section) -> bool:
    made = {fact.target for fact in section.facts if fact.by in (By.MACHINE, By.MEMORY)}
    try:
        document = documents.read(ReadOptions(path))
    except DejaditError:
        return False
    texts = (
        slot.target if document.bilingual else slot.source
        for slot in document.slots
        if has_text(slot)
    )
    return {text_digest(text) for text in texts} <= {*made, NOTHING}
