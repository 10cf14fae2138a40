"""A file that is being translated: reading it, translating its segments, and writing it."""

import functools
import importlib.metadata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from dejadit import cancelling
from dejadit.errors import TooLarge
from dejadit.files.translating import FileOptions, FileTranslation, query_for
from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions
from dejadit.formats.registry import format_of
from dejadit.guards.checker import Checker
from dejadit.iterables import chunks
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import Memory, form_in_use, nearest_first
from dejadit.memory.unit import Unit
from dejadit.server import probe, segment_rows
from dejadit.server.caller import Caller, Resources
from dejadit.server.failures import Conflict
from dejadit.server.service import Service
from dejadit.server.settings import MAX_SEGMENTS
from dejadit.server.uploads import file_name, on_disk
from dejadit.storage.keys import Grant
from dejadit.storage.rows import JobRow, SegmentRow
from dejadit.storage.schema import segments
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment, build, tag_fault
from dejadit.text.terms import TermFinder
from dejadit.translation.reuse import Query

RELEASE = importlib.metadata.version("dejadit")
_ROWS_IN_A_STEP = 1000
_s = segments.c


def start(
    caller: Caller,
    name: str | None,
    content: bytes,
    choice: Resources,
    how: FileOptions | None = None,
    seconds: int | None = None,
) -> JobRow:
    name = file_name(name)
    documents.reader_name(Path(name))
    for memory in choice.memories:
        memory.facing(*choice.pair)
    for glossary in choice.glossaries:
        glossary.check_languages(*choice.pair)
    settings = {
        "pair": choice.pair,
        "memories": [memory.store.id for memory in choice.memories],
        "glossaries": [glossary.id for glossary in choice.glossaries],
        "options": {
            name: getattr(choice.options, name) for name in ("method", "threshold", "formality")
        },
        "file": asdict(how or FileOptions()),
        "creator": caller.identity,
        "glossary_revisions": [glossary.revision() for glossary in choice.glossaries],
    }
    caller.storing(len(content))
    return caller.service.jobs.create(caller.tenant, "translate", name, settings, content, seconds)


class FileJob:
    def __init__(self, caller: Caller, job: JobRow) -> None:
        """It uses only those of the job's memories and glossaries that this caller may see."""
        self.caller, self.job, self.store = caller, job, caller.service.jobs
        self.pair = Languages(*job.settings["pair"])

    @classmethod
    def as_its_creator(cls, service: Service, job: JobRow) -> "FileJob":
        grant = Grant(job.owner, True, job.settings["memories"], job.settings["glossaries"])
        return cls(Caller(service, grant), job)

    def memories(self) -> list[Memory]:
        seen = {row.id for row in self.caller.memory_rows}
        return [self.caller.memory(n, "id") for n in self.job.settings["memories"] if n in seen]

    def glossaries(self) -> list[Glossary]:
        seen = {row.id for row in self.caller.glossary_rows}
        return [self.caller.glossary(n, "id") for n in self.job.settings["glossaries"] if n in seen]

    @functools.cached_property
    def checker(self) -> Checker:
        formality = self.job.settings["options"].get("formality", "auto")
        form = functools.cache(
            lambda: form_in_use(formality, nearest_first(self.memories(), self.pair))
        )
        return Checker(self.pair, TermFinder(self.glossaries(), self.pair), form=form)

    def checked(self, query: Query, target: Segment) -> dict[str, Any]:
        """The parts of a row's result that follow from the checks and the glossaries."""
        faults = (
            [] if query.segment.is_blank() else self.checker(query.segment, target, query.limit)
        )
        return {"warnings": [fault.message for fault in faults], "terms": self.terms_in(query)}

    def terms_in(self, query: Query) -> list[str]:
        return [
            ascii((u.targets, u.forbidden)) for u in self.checker.terms.uses(query.segment.text)
        ]

    def new_rows(self) -> list[dict[str, Any]]:
        with self._opened(is_new=True) as file:
            slots, pending = file.document.slots, set(map(id, file.pending))
        if len(slots) > MAX_SEGMENTS:
            raise TooLarge(f"The file has over {MAX_SEGMENTS:,} segments. Split it.")
        rows = []
        for number, slot in enumerate(slots, 1):
            is_checked = slot.target and id(slot) not in pending and not slot.locked
            checked = (
                self.checked(query_for([slot]), slot.target) if is_checked and slot.target else {}
            )
            rows.append(segment_rows.new_row(number, slot, id(slot) in pending, checked))
        return rows

    def read(self) -> None:
        rows, database = self.new_rows(), self.caller.service.database
        new = database.upsert(segments).on_conflict_do_nothing()
        # In steps, so that other writers get their turns. The job stays queued until the last.
        for part in chunks(rows, _ROWS_IN_A_STEP):
            cancelling.check()
            with database.write() as connection:
                if self.store.exists(self.job.id):
                    connection.execute(
                        new, [row | {"job_id": self.job.id, "revision": 1} for row in part]
                    )
        with self.store.changing(self.job.id, settings=self.job.settings | {"release": RELEASE}):
            pass

    def translate(self, rows: Sequence[SegmentRow]) -> None:
        """A segment that has changed meanwhile keeps that change."""
        choice = (
            self.pair,
            self.memories(),
            self.glossaries(),
            replace(self.caller.service.options, **self.job.settings["options"]),
        )
        queries = list(map(segment_rows.query_of, rows))
        results = self.caller.service.translate(queries, *choice)
        stored = [
            (row, segment_rows.stored_result(result) | {"terms": self.terms_in(query)})
            for row, query, result in zip(rows, queries, results, strict=True)
        ]
        self.replace_results(stored)

    def replace_results(
        self, results: Sequence[tuple[SegmentRow, dict[str, Any]]], **job_values: object
    ) -> None:
        """Only of the rows that have not changed since they were read."""
        unchanged = (_s.number == sa.bindparam("n")) & (_s.revision == sa.bindparam("was"))
        values = [{"n": row.number, "was": row.revision, "result": new} for row, new in results]
        with self.store.changing(self.job.id, **job_values) as (connection, revision):
            update = segments.update().where(_s.job_id == self.job.id, unchanged)
            if values:
                connection.execute(update.values(due=False, revision=revision), values)

    def units(self, rows: Sequence[SegmentRow]) -> dict[int, Unit]:
        ids = [number for row in rows if row.result for number, _ in row.result["matches"]]
        stores = (memory.facing(*self.pair).store for memory in self.memories())
        return {number: unit for store in stores for number, unit in store.by_id(ids).items()}

    def output(self) -> tuple[str, bytes]:
        if self.job.state == "failed":
            raise Conflict(f"The job failed: {self.job.error}")
        rows = self.store.segments(self.job.id, _s.state.not_in(["kept", "locked"]))
        if self.job.state == "queued" or not all(row.result for row in rows):
            raise Conflict("The file is still being translated.")
        units = self.units(rows)
        with self._opened() as file:
            slots = file.document.slots
            for row in rows:
                source, result = (
                    segment_rows.query_of(row).segment,
                    segment_rows.result_of(row, units),
                )
                if row.number > len(slots) or slots[row.number - 1].source.text != source.text:
                    raise Conflict("This version reads the file differently. Send it again.")
                if row.state == "machine":
                    file.fill(slots[row.number - 1], result)
                else:
                    file.fill_by_hand(
                        slots[row.number - 1], _writable(row), row.state == "confirmed"
                    )
            name = Path(self.job.name)
            return (
                f"{name.stem}.{self.pair.target}{format_of(name).output_ending or name.suffix}",
                file.content(),
            )

    @contextmanager
    def _opened(self, is_new: bool = False) -> Iterator[FileTranslation]:
        with on_disk(self.job.name, self.store.content(self.job.id)) as path:
            how = FileOptions(**self.job.settings["file"])
            if is_new:
                probe.check_document(
                    ReadOptions(path, *self.pair, (how.source_column, how.target_column))
                )
            yield FileTranslation(path, None, self.pair, how)


def wrong_tags(row: SegmentRow, target: Segment) -> str | None:
    """Those that the file's own target had will do as well as the source's."""
    first = segment_rows.first_target_of(row)
    if not first.is_blank() and not tag_fault(first, target):
        return None
    return tag_fault(segment_rows.query_of(row).segment, target)


def _writable(row: SegmentRow) -> Segment:
    """An unfinished edit never blocks the file. If its tags are wrong, they all go to its end."""
    target = segment_rows.target_of(row)
    if not wrong_tags(row, target):
        return target
    return build([target.text, *segment_rows.query_of(row).segment.codes])
