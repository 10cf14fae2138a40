"""The table of guards. Decoding, warnings, `dejadit check` and the workbench all use it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dejadit.formats.sensitive import Rule
from dejadit.guards import (
    codes,
    dropped,
    negation,
    numbers,
    repeated,
    sensitive,
    stale,
    terms,
    untranslated,
)
from dejadit.guards.base import Fault, Pair
from dejadit.text import icu, markup
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment
from dejadit.text.terms import TermFinder

GUARDS: Sequence[Callable[[Pair], Iterable[Fault]]] = (
    codes.find,
    numbers.find,
    stale.find,
    terms.find,
    negation.find,
    sensitive.find,
    dropped.find,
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

    def __call__(self, source: Segment, target: Segment) -> list[Fault]:
        return find_faults(self._pair(_as_prose(source), _as_prose(target)))

    def breaks_glossary(self, source: str, target: str) -> bool:
        return any(terms.find(self._pair(Segment(source), Segment(target))))

    def _pair(self, source: Segment, target: Segment) -> Pair:
        return Pair(source, target, self.languages, self.terms.uses(source.text), self.sensitive)


def _as_prose(segment: Segment) -> Segment:
    """With its tags as codes, and each ICU choice as its last branch."""
    text = segment.text
    while not segment.codes and (found := icu.choices(text)):
        for choice in reversed(found):
            text = text[: choice.start] + choice.branches[-1].text + text[choice.end :]
    return markup.lift_tags(Segment(text, segment.codes))
