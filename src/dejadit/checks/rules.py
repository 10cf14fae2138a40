"""One function for each check. Each yields what it finds wrong, in a sentence."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from dejadit.checks.negation import is_negated
from dejadit.checks.sensitive import Rule, contains
from dejadit.formats.entry import Languages
from dejadit.text import icu, markup, placeholders
from dejadit.text.segment import Segment
from dejadit.text.terms import TermFinder
from dejadit.text.words import UNSPACED, fold, letter_words, words

_DENSE = regex.compile(rf"{UNSPACED}|\p{{Hangul}}", regex.V1)


class Fault(NamedTuple):
    check: str
    message: str


@dataclass(frozen=True)
class Checker:
    languages: Languages
    terms: TermFinder | None = None
    sensitive: Sequence[Rule] = field(default_factory=list)

    def __call__(self, source: Segment, target: Segment) -> list[Fault]:
        pair = _Pair(_as_prose(source), _as_prose(target), self)
        return [Fault(check.__name__, message) for check in CHECKS for message in check(pair)]

    def breaks_glossary(self, source: str, target: str) -> bool:
        return bool(self.terms and any(terms(_Pair(Segment(source), Segment(target), self))))


class _Pair(NamedTuple):
    source: Segment
    target: Segment
    checker: Checker


def _as_prose(segment: Segment) -> Segment:
    """With its tags as codes, and each ICU choice as its last branch."""
    text = segment.text
    while not segment.codes and (found := icu.choices(text)):
        for choice in reversed(found):
            text = text[: choice.start] + choice.branches[-1].text + text[choice.end :]
    return markup.lift_tags(Segment(text, segment.codes))


def _compare(source: list[str], target: list[str]) -> Iterator[str]:
    if source != target:
        yield from (f"{item} is missing." for item in Counter(source) - Counter(target))
        yield from (f"{item} is not in the source." for item in Counter(target) - Counter(source))


def codes(pair: _Pair) -> Iterator[str]:
    def tags(segment: Segment) -> list[str]:
        return [
            code.data if code.id < 0 else f"The {code.kind} code {code.id}"
            for code in segment.codes
        ]

    def others(segment: Segment) -> list[str]:
        return [
            item for item in placeholders.find(segment.text) if not placeholders.PRINTF.match(item)
        ]

    source, target = pair.source, pair.target
    yield from _compare(tags(source), tags(target))
    yield from _compare(others(source), others(target))
    wanted, given = (placeholders.in_argument_order(side.text) for side in (source, target))
    yield from _compare(wanted, given)
    if wanted != given and sorted(wanted) == sorted(given):
        yield "The placeholders are in another order, and have no numbers."
    if source.is_nested() and not target.is_nested():
        yield "The tags are not well nested."
    key = markup.take_accelerator(source.text)[1]
    if key and key[0] not in target.text:
        yield f"The accelerator {key} is missing."


def numbers(pair: _Pair) -> Iterator[str]:
    source, target = (set(placeholders.numbers(side.text)) for side in pair[:2])
    # Small numbers may be spelt out, and hours move to the 24-hour clock.
    spelt = (source - target) & placeholders.SPELT_OUT
    clock = {str(int(n) + 12) for n in spelt} | {"0"}
    lost = source - target - (spelt if not target - source - clock else set())
    yield from (f"The number {number} is missing." for number in sorted(lost))
    for number in sorted(target - source):
        if lost or (len(number) > 2 and number.rstrip("0") != "1"):
            yield f"The number {number} is not in the source."


def terms(pair: _Pair) -> Iterator[str]:
    for use in pair.checker.terms.uses(pair.source.text) if pair.checker.terms else ():
        if not use.met_in(pair.target.text):
            yield f"The glossary has {' or '.join(map(repr, use.targets))} for {use.source!r}."
        if found := use.offence_in(pair.target.text):
            yield f"The glossary forbids {pair.target.text[found.start() : found.end()]!r}."


def negation(pair: _Pair) -> Iterator[str]:
    (source, target), (source_language, target_language) = pair[:2], pair.checker.languages
    # A plain "not" on one side needs at least a hint of one, such as "un-", on the other.
    if (
        is_negated(source.text, source_language)
        and is_negated(target.text, target_language, True) is False
    ):
        yield "The source is negated, and the translation does not seem to be."
    elif (
        is_negated(target.text, target_language)
        and is_negated(source.text, source_language, True) is False
    ):
        yield "The translation is negated, and the source does not seem to be."


def sensitive(pair: _Pair) -> Iterator[str]:
    for rule in pair.checker.sensitive:
        if contains(pair.source.text, rule.source):
            yield from (f"For {rule.source!r}, {fault}." for fault in rule.faults(pair.target.text))


def dropped(pair: _Pair) -> Iterator[str]:
    source, target = (_weight(s.text) for s in pair[:2])
    if target < 0.5 * source - 5 or (not pair.target.text.strip() and pair.source.text.strip()):
        yield "The translation is much shorter than the source."


def _weight(text: str) -> int:
    """A character of Chinese or Thai says about as much as three letters."""
    return len(text) + (
        2 * len(_DENSE.findall(text, concurrent=False)) if not text.isascii() else 0
    )


def repeated(pair: _Pair) -> Iterator[str]:
    if (phrase := _repeat(pair.target.text)) and not _repeat(pair.source.text):
        yield f"The translation repeats {phrase!r}."


def _repeat(text: str) -> str:
    """A phrase that comes twice running, or one word thrice."""
    tokens = [word for word in words(text) if word[0].isalpha()]
    last: dict[str, int] = {}
    if len(set(itertools.pairwise(tokens))) >= len(tokens) - 1:  # Any repeat has a pair twice.
        return ""
    for i, token in enumerate(tokens):
        start, last[token] = last.get(token, i), i
        phrase = tokens[start:i]
        needed = phrase * (2 if len(phrase) == 1 else 1)
        if phrase and tokens[i : i + len(needed)] == needed:
            return " ".join(phrase)
    return ""


def untranslated(pair: _Pair) -> Iterator[str]:
    source, target = (placeholders.without(side.text) for side in pair[:2])
    plain = (word for word in source.split() if word.islower() and word.strip(".,;:!?").isalpha())
    first = [fold(word.strip(".,;:!?")) for word in itertools.islice(plain, 2)]
    copied = len(first) == 2 and all(word in fold(target) for word in first)
    if copied and letter_words(source) == letter_words(target):
        yield "The text is not translated."


CHECKS: list[Callable[[_Pair], Iterator[str]]] = [
    *(codes, numbers, terms, negation, sensitive, dropped, repeated, untranslated)
]
