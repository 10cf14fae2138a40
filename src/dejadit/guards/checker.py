"""The table of guards. Decoding, warnings, `dejadit check` and the workbench all use it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dejadit.formats.sensitive import Rule
from dejadit.guards import (
    address,
    codes,
    dropped,
    invented,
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
from dejadit.text.terms import TermFinder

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
)


def find_faults(pair: Pair) -> list[Fault]:
    return [fault for guard in GUARDS for fault in guard(pair)]


@dataclass(frozen=True)
class Checker:
    """The guards, with a user's glossaries and rules, for finished translations."""

    languages: Languages
    terms: TermFinder
    sensitive: Sequence[Rule] = ()
    form: Callable[[], Form | None] = lambda: None
    habits: TermFinder | None = None  # A memory's own terms.

    def __call__(self, source: Segment, target: Segment) -> list[Fault]:
        return find_faults(self._pair(_as_prose(source), _as_prose(target)))

    def broken_terms(self, source: str, target: str) -> int:
        faults = terms.find(self._pair(Segment(source), Segment(target)))
        return sum(fault.remedy is not Remedy.WARN for fault in faults)

    def _pair(self, source: Segment, target: Segment) -> Pair:
        uses, habits = (
            f.uses(source.text) if f is not None else () for f in (self.terms, self.habits)
        )
        return Pair(source, target, self.languages, uses, self.sensitive, self.form, habits)


def broken_codes(
    source: Segment, target: Segment, languages: Languages, with_tags: bool
) -> list[str]:
    """What would make a program fail, or show its markup."""
    texts = (source, target) if with_tags else (Segment(source.text), Segment(target.text))
    faults = codes.find(Pair(_as_prose(texts[0]), _as_prose(texts[1]), languages))
    return [fault.message for fault in faults if fault.severity is Severity.MAJOR]


def _as_prose(segment: Segment) -> Segment:
    """With its tags as codes, and each ICU choice as its last branch."""
    text = segment.text
    while not segment.codes and (found := icu.choices(text)):
        for choice in reversed(found):
            text = text[: choice.start] + choice.branches[-1].text + text[choice.end :]
    return markup.lift_tags(Segment(text, segment.codes))
