"""Exact matches, which skip the model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dejadit.guards.checker import Checker, broken_codes
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match, Unit
from dejadit.result import Result
from dejadit.text import markup, placeholders
from dejadit.text.languages import is_other_region
from dejadit.text.segment import CodeKind, Segment, tag_fault, with_codes_of
from dejadit.text.words import split_margins, words

_WORSE = 1000  # A broken placeholder, than any number of broken terms.
_DISPUTED = "The memory has other translations in other contexts; this is the newest."
_OVERRULED = "The memory's exact match breaks the glossary or a placeholder, so it was adapted."


class Query(NamedTuple):
    segment: Segment
    context: str = ""
    number: int | None = None  # For a plural form: a number that it serves.
    limit: int | None = None  # The most characters that its translation may have.
    note: str = ""  # For translators.


class ExactMatches:
    """One call's look-ups, each of which is made once. A glossary outranks the memory."""

    def __init__(self, memories: Sequence[Memory], checker: Checker) -> None:
        self.memories, self._checker = memories, checker
        self._found: dict[Query, Result | None] = {}
        self._overruled: dict[Query, Result] = {}

    def find(self, queries: Sequence[Query]) -> dict[Query, Result]:
        new = {query: None for query in queries if query not in self._found}
        self._found |= new
        for query, result in look_up(
            self.memories, list(new), self._checker.languages.target
        ).items():
            if self._broken(result):
                self._overruled[query] = result
            else:
                self._found[query] = result
        return {query: found for query in queries if (found := self._found[query])}

    def in_place_of(self, result: Result, queries: Sequence[Query]) -> Result:
        """The result for the first query, whose sentences are the others.

        An exact match that broke the glossary stands after all, if the result is no better.
        """
        if not any(query in self._overruled for query in queries):
            return result
        if queries[0] in self._overruled and self._broken(result) >= self._broken(
            self._overruled[queries[0]]
        ):
            return self._overruled[queries[0]]
        return replace(result, warnings=[_OVERRULED, *result.warnings])

    def _broken(self, result: Result) -> int:
        checker, texts = self._checker, (result.source, result.target)
        broken = broken_codes(Segment(texts[0]), Segment(texts[1]), checker.languages, checker.keep)
        return checker.broken_terms(*texts) + _WORSE * bool(broken)


def look_up(
    memories: Sequence[Memory], queries: Sequence[Query], language: str
) -> dict[Query, Result]:
    """Results for the segments that a memory holds. The first memory that has one decides."""
    results: dict[Query, Result] = {}
    for memory in memories if queries else ():
        pending = [q for q in queries if q not in results or results[q].origin != "exact"]
        twins = memory.same_source([query.segment.text for query in pending])
        segments = {query.segment for query in pending}
        choices = {each: _Choice(_serving(each, twins[each.text])) for each in segments}
        for query in (query for query in pending if choices[query.segment].units):
            result = _from_unit(query, *choices[query.segment].best(query.context))
            if is_other_region(memory.target, language):
                result = _as_draft(result, f"The match is for {memory.target}, not {language}.")
            if query not in results or result.origin == "exact":
                results[query] = result
    return results


class _Choice:
    """The units that serve one segment, the newest first."""

    def __init__(self, units: list[Unit]) -> None:
        self.units, self._by_context = units, {unit.context: unit for unit in reversed(units)}
        self._is_disputed = any(
            unit.context != units[0].context
            and unit.target.text.strip() != units[0].target.text.strip()
            for unit in units
        )

    def best(self, context: str) -> tuple[Unit, list[str]]:
        if context and context in self._by_context:
            return self._by_context[context], []
        return self.units[0], [_DISPUTED] * self._is_disputed


def _as_draft(result: Result, warning: str) -> Result:
    matches = [replace(match, score=0.99) for match in result.matches]
    warnings = [*result.warnings, warning]
    return replace(result, origin="adapted", confidence=0.9, matches=matches, warnings=warnings)


def _from_unit(query: Query, unit: Unit, warnings: list[str]) -> Result:
    before, text, after = split_margins(query.segment.text)
    exact = unit.source.text.strip() == text and unit.source.shape() == query.segment.shape()
    target = Segment(unit.target.text)
    if query.segment.codes:
        target = with_codes_of(query.segment, unit.source, unit.target)
    if unit.source.text != query.segment.text and not target.codes:
        target = Segment(
            before + _follow_case(text, unit.source.text.strip(), target.text.strip()) + after
        )
    match = Match(unit.id, unit.source.text, unit.target.text, 1.0 if exact else 0.99)
    result = Result(query.segment.text, target.text, "exact" if exact else "adapted", match.score)
    return replace(result, matches=[match], warnings=warnings, codes=target.codes)


def _serving(segment: Segment, units: list[Unit]) -> list[Unit]:
    """The units whose target can be used as it is, of the closest kind that there is."""
    text = segment.text.strip()
    same = [u for u in units if u.source.text.strip() == text and u.target.text.strip()]
    if segment.codes:
        return [
            unit
            for unit in same
            if (unit.source.text, unit.source.shape()) == (segment.text, segment.shape())
            and not tag_fault(unit.source, unit.target)
        ]
    # Without its codes, a unit that has a placeholder says something else.
    whole = [u for u in units if all(c.kind is not CodeKind.STANDALONE for c in u.source.codes)]
    same = [unit for unit in same if unit in whole]
    return [unit for unit in same if not unit.source.codes] or same or _other_case(text, whole)


def _other_case(text: str, units: list[Unit]) -> list[Unit]:
    """Units in another case or spacing. One word alone may be another word: "US", "May"."""
    return [
        unit
        for unit in units
        if len(words(text)) > 1
        and (text.isupper() or not unit.source.text.isupper())
        and text.count("\n") == unit.source.text.strip().count("\n")
        and placeholders.find(text) == placeholders.find(unit.source.text)
        and not markup.lift_tags(Segment(text)).codes
        and unit.target.text.strip()
    ]


def _follow_case(text: str, source: str, target: str) -> str:
    if text.isupper() and not source.isupper():
        return placeholders.upper(target)
    if text[:1].isupper() and source[:1].islower():
        return target[:1].upper() + target[1:]
    return target
