"""Exact matches, which skip the model."""

from collections.abc import Sequence
from typing import NamedTuple

from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match, Unit
from dejadit.result import Result
from dejadit.text.words import split_margins, words


class Query(NamedTuple):
    text: str
    context: str


def reuse(memories: Sequence[Memory], queries: Sequence[Query]) -> dict[Query, Result]:
    """Results for the texts that a memory holds. The first memory that has one decides."""
    results: dict[Query, Result] = {}
    for memory in memories:
        pending = [
            query for query in queries if query not in results or results[query].origin != "exact"
        ]
        twins = memory.same_source([query.text for query in pending])
        for query in pending:
            result = _from_units(query, twins[query.text])
            if result and (query not in results or result.origin == "exact"):
                results[query] = result
    return results


def _from_units(query: Query, units: list[Unit]) -> Result | None:
    before, text, after = split_margins(query.text)
    # Without its codes, a unit that has a placeholder says something else.
    units = [unit for unit in units if all(code.kind != "standalone" for code in unit.source.codes)]
    same = [unit for unit in units if unit.source.text.strip() == text]
    units = [unit for unit in same if not unit.source.codes] or same or _other_case(text, units)
    units = [unit for unit in units if unit.target.text.strip()]
    if not units:
        return None
    in_context = [unit for unit in units if unit.context == query.context]
    unit = in_context[0] if query.context and in_context else units[0]
    warnings = []
    rivals = {other.target.text.strip() for other in units if other.context != unit.context}
    if rivals - {unit.target.text.strip()} and not (query.context and in_context):
        warnings.append("The memory has other translations in other contexts; this is the newest.")
    match = Match.of(unit, text, 1.0)
    target = unit.target.text
    if unit.source.text != query.text:
        target = before + _follow_case(text, unit.source.text.strip(), target.strip()) + after
    origin = "exact" if match.score == 1 else "adapted"
    return Result(query.text, target, origin, match.score, [match], warnings)  # type: ignore[arg-type]


def _other_case(text: str, units: list[Unit]) -> list[Unit]:
    """Units in another case or spacing. One word alone may be another word: "US", "May"."""
    return [
        unit
        for unit in units
        if len(words(text)) > 1
        and (text.isupper() or not unit.source.text.isupper())
        and text.count("\n") == unit.source.text.strip().count("\n")
    ]


def _follow_case(text: str, source: str, target: str) -> str:
    if text.isupper() and not source.isupper():
        return target.upper()
    if text[:1].isupper() and source[:1].islower():
        return target[:1].upper() + target[1:]
    return target
