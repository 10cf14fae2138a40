"""A job's segments, between their rows in the store and the pipeline's own types."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

from dejadit.formats.documents.base import Slot
from dejadit.memory.unit import Match, Unit, codes_from
from dejadit.result import Origin, Result
from dejadit.storage.rows import SegmentRow
from dejadit.text.segment import Segment
from dejadit.text.words import WORD
from dejadit.translation.reuse import Query


def new_row(number: int, slot: Slot, pending: bool) -> dict[str, Any]:
    """Its state is machine, kept (the file's own), locked, edited or confirmed."""
    kept = {"target": _stored(slot.target or slot.source), "origin": None, "confidence": None}
    return {
        "number": number,
        "state": "machine" if pending else "locked" if slot.locked else "kept",
        "due": pending,
        "query": [_stored(slot.source), slot.context, slot.number, slot.limit, slot.note],
        "result": None if pending else kept | {"warnings": [], "matches": [], "taken": []},
    }


def query_of(row: SegmentRow) -> Query:
    source, *rest = row.query
    return Query(_segment(source), *rest[:3])


def note_of(row: SegmentRow) -> str:
    """Jobs of earlier releases have none."""
    return "".join(row.query[4:])


def target_of(row: SegmentRow) -> Segment:
    return _segment(row.result["target"]) if row.result else Segment("")


def stored_result(result: Result) -> dict[str, Any]:
    known = {word for match in result.matches for word in WORD.findall(match.target)}
    own = set(WORD.findall(result.source)) if result.origin != "exact" else set()
    return {
        "target": _stored(result.segment),
        "origin": result.origin,
        "confidence": result.confidence,
        "warnings": result.warnings,
        "is_copy": result.is_copy,
        "matches": [(match.id, match.score) for match in result.matches],
        "taken": sorted(w for w in set(WORD.findall(result.target)) & known - own if w.isalnum()),
    }


def by_a_person(target: Segment, warnings: Sequence[str]) -> dict[str, Any]:
    nothing: dict[str, Any] = {"origin": None, "confidence": None, "matches": [], "taken": []}
    return {"target": _stored(target), "warnings": list(warnings), **nothing}


def result_of(row: SegmentRow, units: Mapping[int, Unit]) -> Result:
    """Its matches are those that the memory still has."""
    stored, target = row.result or {}, target_of(row)
    matches = [
        Match(number, units[number].source.text, units[number].target.text, score)
        for number, score in stored["matches"]
        if number in units
    ]
    origin: Origin = stored["origin"] or "adapted"
    how = (origin, stored["confidence"] or 0, matches, stored["warnings"])
    return Result(
        query_of(row).segment.text, target.text, *how, target.codes, stored.get("is_copy", False)
    )


def _stored(segment: Segment) -> list[Any]:
    return [segment.text, [astuple(code) for code in segment.codes]]


def _segment(stored: Sequence[Any]) -> Segment:
    return Segment(stored[0], codes_from(stored[1]))
