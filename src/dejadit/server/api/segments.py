"""A job's segments, as the workbench shows and edits them."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query

from dejadit.errors import DejaditError
from dejadit.formats.glossaries import checked_term
from dejadit.server import editing, segment_rows
from dejadit.server.api.jobs import opened, status_of
from dejadit.server.api.shapes import (
    Changes,
    JobSegment,
    NewTerm,
    Number,
    SegmentChange,
    ShownMatch,
    StoredUnit,
    Tag,
)
from dejadit.server.caller import Caller, Reader, Writer
from dejadit.server.failures import Conflict
from dejadit.server.file_job import FileJob
from dejadit.storage.rows import SegmentRow
from dejadit.storage.schema import segments
from dejadit.text.segment import Code, CodeKind, Segment, build
from dejadit.text.words import word_diff

router = APIRouter(prefix="/jobs/{job_id}", tags=["Segments"])
Since = Annotated[int, Query(ge=0, lt=2**63, description="The last revision that the caller has.")]
_LABELS = {CodeKind.OPEN: "{}›", CodeKind.CLOSE: "‹{}", CodeKind.STANDALONE: "‹{}›"}
_SHOWN, _LOWEST_SHOWN = 6, 0.4


def _parts(segment: Segment, tags: Sequence[Code]) -> list[str | int]:
    places = {(code.id, code.kind): n for n, code in enumerate(tags)}
    parts = (p if isinstance(p, str) else places.get((p.id, p.kind)) for p in segment.parts())
    return [part for part in parts if part is not None]


def _shown(row: SegmentRow) -> JobSegment:
    source, context, _, limit = segment_rows.query_of(row)
    numbers = {code_id: n for n, code_id in enumerate(dict.fromkeys(c.id for c in source.codes), 1)}
    result = {k: v for k, v in (row.result or {}).items() if k not in ("target", "matches")}
    return JobSegment(
        number=row.number,
        state=row.state,
        due=row.due,
        context=context,
        note=segment_rows.note_of(row),
        limit=limit,
        source=_parts(source, source.codes),
        target=_parts(segment_rows.target_of(row), source.codes),
        tags=[
            Tag(label=_LABELS[c.kind].format(numbers[c.id]), markup=c.data or c.type)
            for c in source.codes
        ],
        **result,
    )


def _editable(caller: Caller, job_id: str) -> FileJob:
    file = opened(caller, job_id)
    if not file.job.revision:
        raise Conflict("The job's file has not been read.")
    return file


@router.get("/segments")
def list_segments(caller: Reader, job_id: str, since: Since = 0) -> Changes:
    """The segments that have changed since a revision; by default, all."""
    file = opened(caller, job_id)
    rows = file.store.segments(job_id, segments.c.revision > since)
    return Changes(job=status_of(caller, file.job), segments=list(map(_shown, rows)))


@router.put("/segments/{number}", status_code=204)
def save_segment(caller: Writer, job_id: str, number: Number, body: SegmentChange) -> None:
    """Save an edit. Confirming adds it to the memory, and translates again what it bears on."""
    file = _editable(caller, job_id)
    row = editing.segment(file, number)
    tags = segment_rows.query_of(row).segment.codes
    if any(isinstance(part, int) and not 0 <= part < len(tags) for part in body.target):
        raise DejaditError("The translation has a tag that the source lacks.")
    target = build(part if isinstance(part, str) else tags[part] for part in body.target)
    editing.save(file, row, target, body.confirm)


@router.get("/segments/{number}/matches")
def list_matches(caller: Reader, job_id: str, number: Number) -> list[ShownMatch]:
    """The units that shaped a segment's translation, and the best that the memories have now."""
    file = opened(caller, job_id)
    row = editing.segment(file, number)
    text = segment_rows.query_of(row).segment.text
    used = segment_rows.result_of(row, file.units([row])).matches if row.result else []
    found = []
    for memory in file.memories():
        found += memory.facing(*file.pair).search(text, _SHOWN, _LOWEST_SHOWN)
        caller.service.keep_loaded(memory)
    ids = {match.id for match in used}
    matches = sorted(
        {m.id: m for m in (*found, *used)}.values(), key=lambda m: (m.id not in ids, -m.score)
    )
    return [
        ShownMatch(
            score=m.score, target=m.target, used=m.id in ids, difference=word_diff(m.source, text)
        )
        for m in sorted(matches[:_SHOWN], key=lambda match: -match.score)
    ]


@router.get("/concordance")
def job_concordance(caller: Reader, job_id: str, text: str) -> list[StoredUnit]:
    """The units of the job's memories that hold the text."""
    file = opened(caller, job_id)
    units = [
        unit for memory in file.memories() for unit in memory.facing(*file.pair).concordance(text)
    ]
    return list(map(StoredUnit.of, units))


@router.post("/terms", status_code=204)
def add_job_term(caller: Writer, job_id: str, body: NewTerm) -> None:
    """Add a term to the job's glossary, and translate again the segments that have it."""
    editing.add_term(_editable(caller, job_id), checked_term(body.source, body.target, body.kind))
