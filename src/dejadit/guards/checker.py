"""The table of guards. Decoding, warnings, `dejadit check` and the workbench all use it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from dejadit.formats.sensitive import Rule
from dejadit.guards import (
    address,
    codes,
    dropped,
    invented,
    length,
    negation,
    numbers,
    repeated,
    sensitive,
    stale,
    terms,
    untranslated,
    wording,
)
from dejadit.guards.base import Fault, Pair, Remedy, Severity
from dejadit.text import icu, markup
from dejadit.text.address import Form
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment
from dejadit.text.terms import TermFinder, TermSource

GUARDS: Sequence[Callable[[Pair], Iterable[Fault]]] = (
    codes.find,
    numbers.find,
    stale.find,
    terms.find,
    wording.find,
    address.find,
    negation.find,
    sensitive.find,
    dropped.find,
    invented.find,
    repeated.find,
    untranslated.find,
    length.find,
)
_OTHER_CHOICES = "Its ICU plural or select is missing or malformed."
_MARKUP = re.compile(r"[<{`&$%@:\[]|__").search


def find_faults(pair: Pair) -> list[Fault]:
    return [fault for guard in GUARDS for fault in guard(pair)]


@dataclass(frozen=True)
class Checker:
    """The guards, with a user's glossaries and rules, for finished translations."""

    languages: Languages
    terms: TermSource
    sensitive: Sequence[Rule] = ()
    form: Callable[[], Form | None] = lambda: None
    habits: TermFinder | None = None  # A memory's own terms.
    keep: Sequence[str] = ()

    def __call__(self, source: Segment, target: Segment, limit: int | None = None) -> list[Fault]:
        prose = _as_prose(source, self.keep), _as_prose(target, self.keep)
        broken = [Fault("codes", _OTHER_CHOICES, Severity.MAJOR)] * _differ_in_choices(
            source, target
        )
        return broken + find_faults(replace(self._pair(*prose), limit=limit))

    def broken_terms(self, source: str, target: str) -> int:
        faults = terms.find(self._pair(Segment(source), Segment(target)))
        return sum(fault.remedy is not Remedy.WARN for fault in faults)

    def _pair(self, source: Segment, target: Segment) -> Pair:
        uses, habits = (
            f.uses(source.text) if f is not None else () for f in (self.terms, self.habits)
        )
        return Pair(source, target, self.languages, uses, self.sensitive, self.form, habits)


def broken_codes(
    source: Segment, target: Segment, languages: Languages, keep: Sequence[str] = ()
) -> list[str]:
    """What would make a program fail, or show its markup.

    A translation may have an address of its own, and a plural form may spell out its count.
    """
    if not any(side.codes or _MARKUP(side.text) for side in (source, target)) and not keep:
        return []
    if _differ_in_choices(source, target):
        return [_OTHER_CHOICES]
    pair = Pair(_as_prose(source, keep), _as_prose(target, keep), languages)
    return [fault.message for fault in codes.find(pair) if fault.breaks]


def _differ_in_choices(source: Segment, target: Segment) -> bool:
    """A language may need a choice where its source has none, but not the other way round."""
    return "{" in source.text and bool(icu.choices(source.text)) and not icu.choices(target.text)


def _as_prose(segment: Segment, keep: Sequence[str]) -> Segment:
    """With its tags as codes, and each ICU choice as its last branch."""
    text = segment.text
    while not segment.codes and (found := icu.choices(text)):
        for choice in reversed(found):
            text = text[: choice.start] + choice.branches[-1].text + text[choice.end :]
    return markup.lift_tags(Segment(text, segment.codes), keep)
