"""A job's segments, between their rows in the store and the pipeline's own types."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import regex

from dejadit.formats.documents.base import Slot
from dejadit.memory.unit import Match, Unit, codes_from
from dejadit.result import Origin, Result
from dejadit.storage.rows import SegmentRow
from dejadit.text.segment import Code, Segment
from dejadit.text.words import WORD
from dejadit.translation.reuse import Query

_RUN = regex.compile(r"\p{Han}+|[\p{Katakana}ー]+")

# A row's result may also have these. Rows of earlier releases have none of them.
#   version: how often a person has saved it.  unit: the one that confirming it added.
#   first: the target before a person's first edit.  terms: what the glossaries said of it.
#   is_draft: the file has it, and marks it as unfinished.
_LASTING = ("version", "unit", "first", "terms")


def new_row(number: int, slot: Slot, pending: bool, checked: Mapping[str, Any]) -> dict[str, Any]:
    """Its state is machine, kept (the file's own), locked, edited or confirmed."""
    kept = _plain(slot.target or slot.source) | {"is_draft": not slot.reviewed, **checked}
    return {
        "number": number,
        "state": "machine" if pending else "locked" if slot.locked else "kept",
        "due": pending,
        "query": [_stored(slot.source), slot.context, slot.number, slot.limit, slot.note],
        "result": None if pending else kept,
    }


def query_of(row: SegmentRow) -> Query:
    source, *rest = row.query
    return Query(_segment(source), *rest[:4])


def target_of(row: SegmentRow) -> Segment:
    return _segment(row.result["target"]) if row.result else Segment("")


def first_target_of(row: SegmentRow) -> Segment:
    return _segment(row.result["first"]) if row.result and "first" in row.result else target_of(row)


def version_of(row: SegmentRow) -> int:
    return int((row.result or {}).get("version", 0))


def tags_of(row: SegmentRow) -> list[Code]:
    """The source's codes, and then those that only the file's own target has."""
    own = query_of(row).segment.codes
    known = {(code.id, code.kind) for code in own}
    return [*own, *(c for c in first_target_of(row).codes if (c.id, c.kind) not in known)]


def stored_result(result: Result) -> dict[str, Any]:
    known = {word for match in result.matches for word in _words(match.target)}
    own = _words(result.source) if result.origin != "exact" else set()
    return {
        "target": _stored(result.segment),
        "origin": result.origin,
        "confidence": result.confidence,
        "warnings": result.warnings,
        "is_copy": result.is_copy,
        "matches": [(match.id, match.score) for match in result.matches],
        "taken": sorted(_words(result.target) & known - own),
    }


def by_a_person(row: SegmentRow, target: Segment) -> dict[str, Any]:
    lasting = {name: value for name, value in (row.result or {}).items() if name in _LASTING}
    first = {"first": _stored(first_target_of(row)), "version": version_of(row) + 1}
    return _plain(target) | lasting | first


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


def _plain(target: Segment) -> dict[str, Any]:
    nothing: dict[str, Any] = {"origin": None, "confidence": None, "matches": [], "taken": []}
    return {"target": _stored(target), "warnings": [], **nothing}


def _stored(segment: Segment) -> list[Any]:
    return [segment.text, [astuple(code) for code in segment.codes]]


def _segment(stored: Sequence[Any]) -> Segment:
    return Segment(stored[0], codes_from(stored[1]))


def _words(text: str) -> set[str]:
    """As the workbench cuts them."""
    return {word for word in (*WORD.findall(text), *_RUN.findall(text)) if word.isalnum()}
