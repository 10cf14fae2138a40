"""A job's segments, as the workbench shows and edits them."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response

from dejadit.errors import DejaditError
from dejadit.formats.glossaries import checked_term
from dejadit.server import editing, refreshing, segment_rows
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
from dejadit.server.suggesting import suggested_terms
from dejadit.storage.rows import SegmentRow
from dejadit.storage.schema import segments
from dejadit.text.segment import Code, CodeKind, Segment, build
from dejadit.text.terms import Term
from dejadit.text.words import word_diff

router = APIRouter(prefix="/jobs/{job_id}", tags=["Segments"])
Since = Annotated[int, Query(ge=0, lt=2**63, description="The last revision that the caller has.")]
_LABELS = {CodeKind.OPEN: "{}›", CodeKind.CLOSE: "‹{}", CodeKind.STANDALONE: "‹{}›"}
_SHOWN, _LOWEST_SHOWN = 6, 0.4
_MOST_HITS, _HITS_SHOWN = 1000, 50
_AS_STORED = ("origin", "confidence", "warnings", "taken", "version", "is_draft")


def _parts(segment: Segment, tags: Sequence[Code]) -> list[str | int]:
    places = {(code.id, code.kind): n for n, code in enumerate(tags)}
    parts = (p if isinstance(p, str) else places.get((p.id, p.kind)) for p in segment.parts())
    return [part for part in parts if part is not None]


def _shown(row: SegmentRow) -> JobSegment:
    source, context, number, limit, note = segment_rows.query_of(row)
    tags = segment_rows.tags_of(row)
    numbers = {code_id: n for n, code_id in enumerate(dict.fromkeys(c.id for c in tags), 1)}
    result = row.result or {}
    return JobSegment(
        number=row.number,
        state=row.state,
        due=row.due,
        context=context,
        note=note,
        limit=limit,
        plural=number,
        source=_parts(source, tags),
        target=_parts(segment_rows.target_of(row), tags),
        first=_parts(segment_rows.first_target_of(row), tags) if "first" in result else None,
        tags=[
            Tag(label=_LABELS[c.kind].format(numbers[c.id]), markup=c.data or c.type) for c in tags
        ],
        **{name: result[name] for name in _AS_STORED if name in result},
    )


def _editable(caller: Caller, job_id: str) -> FileJob:
    file = opened(caller, job_id)
    if not file.job.revision:
        raise Conflict("The job's file has not been read.")
    return file


@router.get("/segments")
def list_segments(caller: Reader, job_id: str, since: Since = 0) -> Changes:
    """The segments that have changed since a revision; by default, all."""
    refreshing.follow_glossaries(opened(caller, job_id))
    file = opened(caller, job_id)
    rows = file.store.segments(job_id, segments.c.revision > since) if file.job.revision else []
    names = [[each.name for each in kind] for kind in (file.memories(), file.glossaries())]
    status = status_of(caller, file.job)
    return Changes(
        job=status, segments=list(map(_shown, rows)), memories=names[0], glossaries=names[1]
    )


@router.put("/segments/{number}", status_code=204)
def save_segment(
    caller: Writer, job_id: str, number: Number, body: SegmentChange, response: Response
) -> None:
    """Save an edit. Confirming adds it to the memory, and translates again what it bears on.

    The header `X-Version` has the segment's new version.
    """
    file = _editable(caller, job_id)
    tags = segment_rows.tags_of(editing.segment(file, number))
    if any(isinstance(part, int) and not 0 <= part < len(tags) for part in body.target):
        raise DejaditError("The translation has a tag that the source lacks.")
    target = build(part if isinstance(part, str) else tags[part] for part in body.target)
    response.headers["X-Version"] = str(
        editing.save(file, number, target, body.confirm, body.version)
    )


@router.get("/segments/{number}/terms")
def suggest_terms(caller: Reader, job_id: str, number: Number) -> list[Term]:
    """The terms that the correction of a segment suggests."""
    file = opened(caller, job_id)
    return suggested_terms(file, editing.segment(file, number))


@router.get("/segments/{number}/matches")
def list_matches(caller: Reader, job_id: str, number: Number) -> list[ShownMatch]:
    """The units that shaped a segment's translation, and the best that the memories have now."""
    file = opened(caller, job_id)
    row = editing.segment(file, number)
    text = segment_rows.query_of(row).segment.text
    used = segment_rows.result_of(row, file.units([row])).matches if row.result else []
    found = []
    homes: dict[int, str] = {}
    for memory in file.memories():
        found += memory.facing(*file.pair).search(text, _SHOWN, _LOWEST_SHOWN)
        homes |= dict.fromkeys(memory.store.by_id(m.id for m in (*found, *used)), memory.name)
        caller.service.keep_loaded(memory)
    ids = {match.id for match in used}
    matches = sorted(
        {m.id: m for m in (*found, *used)}.values(), key=lambda m: (m.id not in ids, -m.score)
    )
    return [
        ShownMatch(
            id=m.id,
            memory=homes.get(m.id, ""),
            source=m.source,
            score=m.score,
            target=m.target,
            used=m.id in ids,
            difference=word_diff(m.source, text),
        )
        for m in sorted(matches[:_SHOWN], key=lambda match: -match.score)
    ]


@router.get("/concordance")
def job_concordance(caller: Reader, job_id: str, text: str, response: Response) -> list[StoredUnit]:
    """The 50 newest units of its memories that hold the text. `X-Count` counts up to 1,000."""
    file = opened(caller, job_id)
    facing = (memory.facing(*file.pair) for memory in file.memories())
    units = [
        unit
        for memory in facing
        for unit in memory.concordance(text, limit=_MOST_HITS, latest=True)
    ]
    response.headers["X-Count"] = str(len(units))
    return list(
        map(StoredUnit.of, sorted(units, key=lambda u: u.changed, reverse=True)[:_HITS_SHOWN])
    )


@router.post("/terms", status_code=204)
def add_job_term(caller: Writer, job_id: str, body: NewTerm) -> None:
    """Add a term to the job's glossary, and translate again the segments that have it."""
    editing.add_term(_editable(caller, job_id), checked_term(body.source, body.target, body.kind))
