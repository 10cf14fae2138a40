"""A person's work on a job's segments."""

import re
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from dejadit.errors import DejaditError, NotFound
from dejadit.formats.entry import FORBIDDEN_CHARACTER, check_input
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import Memory, to_learn_in
from dejadit.memory.opening import serves
from dejadit.server import refreshing, segment_rows
from dejadit.server.failures import Conflict
from dejadit.server.file_job import FileJob, wrong_tags
from dejadit.storage.rows import SegmentRow
from dejadit.storage.schema import segments
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment, build
from dejadit.text.terms import Term

_CHANGED = "Someone has changed this segment meanwhile."
_NOT_STORED = "It is confirmed, but not stored: the file's memory has been deleted."
_REPEAT = "Segment {} has the same source, and was confirmed later with another translation."
_s = segments.c


def segment(file: FileJob, number: int) -> SegmentRow:
    if not (found := file.store.segments(file.job.id, _s.number == number)):
        raise NotFound(f"The job has no segment {number}.")
    return found[0]


def save(file: FileJob, number: int, target: Segment, confirm: bool, version: int | None) -> int:
    """What is confirmed goes into the job's first memory. Returns the segment's new version.

    `version` is the one that the person saw. With none, the latest is meant.
    """
    with file.caller.service.one_at_a_time(file.job.id):
        row = segment(file, number)
        query, target = (
            segment_rows.query_of(row),
            _with_ends_of(segment_rows.query_of(row).segment, target),
        )
        _refuse(row, target, confirm)
        if version is not None and version != segment_rows.version_of(row):
            if _shown(target) != _shown(segment_rows.target_of(row)):
                raise Conflict(_CHANGED)
            if not confirm or row.state == "confirmed":  # A repeat, whose first answer was lost.
                return segment_rows.version_of(row)
        result = segment_rows.by_a_person(row, target) | file.checked(query, target)
        repeats = _confirmed_repeats(file, row) if confirm else []
        memory = to_learn_in(file.memories(), file.pair) if confirm else None
        if memory and not query.segment.is_blank():
            result["unit"] = _learn(memory, row, target, repeats)
        result["warnings"] += [_NOT_STORED] * bool(
            confirm and not memory and file.job.settings["memories"]
        )
        with file.store.changing(file.job.id) as (connection, revision):
            _write(
                connection,
                row,
                result,
                revision,
                state="confirmed" if confirm else "edited",
                due=False,
            )
            for other in repeats:
                _point_out(connection, other, target, number, revision)
    if memory:
        refreshing.after_a_correction(file, query.segment.text, number)
    return int(result["version"])


def _refuse(row: SegmentRow, target: Segment, confirm: bool) -> None:
    check_input(target.text)
    if row.state == "locked":
        raise Conflict("The file locks this segment.")
    if FORBIDDEN_CHARACTER.search(target.text):
        raise DejaditError("The translation holds a control character.")
    if fault := confirm and ("is empty" if target.is_blank() else wrong_tags(row, target)):
        raise DejaditError(f"The translation {fault}.")


def _write(
    connection: sa.Connection,
    row: SegmentRow,
    result: dict[str, Any],
    revision: int,
    **values: object,
) -> None:
    """Another replica may have saved it since it was read."""
    chosen = (_s.job_id == row.job_id) & (_s.number == row.number)
    stored = connection.execute(sa.select(_s.result).where(chosen)).scalar()
    if segment_rows.version_of(row._replace(result=stored)) != segment_rows.version_of(row):
        raise Conflict(_CHANGED)
    connection.execute(
        segments.update().where(chosen).values(result=result, revision=revision, **values)
    )


def _shown(target: Segment) -> object:
    return target.text, [(code.offset, code.id, code.kind) for code in target.codes]


def _with_ends_of(source: Segment, target: Segment) -> Segment:
    """Line breaks at either end belong to the program, and gettext insists on them."""
    if not target.text.strip():
        return target
    parts = ["", *target.parts(), ""]
    for place, strip in ((1, str.lstrip), (-2, str.rstrip)):
        if isinstance(text := parts[place], str):
            parts[place] = strip(text, "\r\n")
    before, after = (
        re.findall(pattern, source.text)[0] for pattern in (r"\A[\r\n]*", r"[\r\n]*\Z")
    )
    return build([before, *parts, after])


def _confirmed_repeats(file: FileJob, row: SegmentRow) -> list[SegmentRow]:
    confirmed = file.store.segments(file.job.id, _s.state == "confirmed", _s.number != row.number)
    return [other for other in confirmed if other.query[:3] == row.query[:3]]


def _learn(
    memory: Memory, row: SegmentRow, target: Segment, repeats: list[SegmentRow]
) -> int | None:
    """The unit replaces the one that this segment added before. Returns it, if it is the job's."""
    source, context, *_ = segment_rows.query_of(row)
    earlier = (row.result or {}).get("unit")
    ours = {earlier, *((other.result or {}).get("unit") for other in repeats)}
    known = {unit.id for unit in memory.same_source([source.text])[source.text]}
    number = memory.add(source, target, context)
    if earlier and earlier != number:
        with suppress(NotFound):
            memory.remove(earlier)
    return number if number in ours or number not in known else None


def _point_out(
    connection: sa.Connection, row: SegmentRow, target: Segment, number: int, revision: int
) -> None:
    result, lead = row.result or {}, _REPEAT.partition("{}")[2]
    warnings = [warning for warning in result["warnings"] if not warning.endswith(lead)]
    warnings += [_REPEAT.format(number)] * (segment_rows.target_of(row).text != target.text)
    if warnings != result["warnings"]:
        _write(connection, row, result | {"warnings": warnings}, revision)


def add_term(file: FileJob, term: Term) -> None:
    """To the job's first glossary. A job with none gets one, named after its memory or its file."""
    glossaries = file.glossaries()
    if not glossaries:
        name = next((memory.name for memory in file.memories()), file.job.name)
        taken = (r for r in file.caller.glossary_rows if r.name == name)
        is_free = all(serves(Languages(r.source, r.target), *file.pair) for r in taken)
        name = name if is_free else f"{name[:150]} {'-'.join(file.pair)}"
        glossaries = [Glossary.open(name, *file.pair, tenant=file.caller.tenant)]
        settings = file.job.settings | {"glossaries": [glossaries[0].id]}
        with file.store.changing(file.job.id, settings=settings):
            pass
    glossaries[0].add(term.source, term.target, term.kind)
    refreshing.follow_glossaries(file)
