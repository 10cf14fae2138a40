"""What an output must say and does not, or says and must not."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import regex

from dejadit.memory.unit import Match
from dejadit.text import placeholders
from dejadit.text.stand_ins import Protected
from dejadit.text.terms import Use

# A number, an identifier, an acronym, or a capitalised word inside a sentence.
_NAME = regex.compile(r"\d+|\b\p{L}\w*[\p{Lu}_]\w*|(?<=[\w,] )\p{Lu}\p{Ll}{2,}")
_DIGITS = regex.compile(r"(?<![\p{L}%\d])\d+")


class Breach(NamedTuple):
    """What must be written, for which text of the source; or where something must go; or both."""

    kind: Literal["placeholder", "stale", "term", "name"]  # "name" is a term that is kept.
    texts: Sequence[str] = ()
    source: str = ""
    offset: int | None = None  # In the output.

    @property
    def inflects(self) -> bool:
        return self.kind == "term"


def breaches(
    sentence: Protected, text: str, uses: Sequence[Use], matches: Sequence[Match]
) -> list[Breach]:
    return [
        *_placeholders(sentence, text),
        *_stale(sentence, text, matches),
        *_terms(sentence, text, uses, matches),
    ]


def _placeholders(sentence: Protected, text: str) -> Iterator[Breach]:
    names = [rf"{item.text}(?!\d)" for item in sentence.stand_ins if item.made_up]
    if not names and "%" not in sentence.text + text:
        return
    pattern = regex.compile("|".join([*names, placeholders.PRINTF.pattern]))
    missing = Counter(pattern.findall(sentence.text))
    extra = []
    for found in pattern.finditer(text):
        missing[found[0]] -= 1
        extra += [found] * (missing[found[0]] < 0)
    for item, found in itertools.zip_longest(list((+missing).elements()), extra):
        texts = [item] if item else []
        yield Breach("placeholder", texts, item or "", found.start() if found else None)


def _stale(sentence: Protected, text: str, matches: Sequence[Match]) -> Iterator[Breach]:
    """A number or name that a match copied from its source, where the input has another."""
    if not matches:
        return
    ours = _NAME.findall(sentence.text)
    theirs = {name for match in matches for name in _NAME.findall(match.source)}
    strangers = sorted(name for name in theirs.difference(ours) if name in text)
    lost = [name for name in ours if not _find(name, text)] if strangers else []
    for name in strangers:
        alike = [own for own in lost if own.isdigit() == name.isdigit()]
        if (
            alike
            and (found := _find(name, text))
            and not _find(name.lower(), sentence.text.lower())
        ):
            # A name may have a translation, so the model chooses what stands in its place.
            texts = alike[:1] if name.isdigit() else []
            yield Breach("stale", texts, name, found.start())
    yield from _swapped(sentence.text, text, matches[0])


def _find(name: str, text: str) -> "regex.Match[str] | None":
    edge = r"\d" if name.isdigit() else r"\w"
    return regex.search(rf"(?<!{edge}){regex.escape(name)}(?!{edge})", text)


def _swapped(source: str, text: str, match: Match) -> Iterator[Breach]:
    """The match's numbers in the match's order, where the input has the same ones in another."""
    ours, theirs = _DIGITS.findall(source), _DIGITS.findall(match.source)
    if ours != theirs and sorted(set(ours)) == sorted(ours) == sorted(theirs):
        counterpart, written = dict(zip(theirs, ours, strict=True)), list(_DIGITS.finditer(text))
        if [found[0] for found in written] == _DIGITS.findall(match.target):
            wrong = (found for found in written if counterpart.get(found[0], found[0]) != found[0])
            yield from (Breach("stale", [counterpart[f[0]]], f[0], f.start()) for f in wrong)
        else:  # One has been put right, and now stands twice.
            lost = [number for number in ours if not _find(number, text)]
            twice = [
                found for n, found in enumerate(written) if found[0] in (f[0] for f in written[:n])
            ]
            yield from (
                Breach("stale", [a], b[0], b.start()) for a, b in zip(lost, twice, strict=False)
            )


def _terms(
    sentence: Protected, text: str, uses: Sequence[Use], matches: Sequence[Match]
) -> Iterator[Breach]:
    for use in uses:
        if any(use.source in item.original for item in sentence.stand_ins if use.source):
            continue
        offence, met = use.offence_in(text), use.met_in(text)
        if offence or not met:
            known = [t for t in use.targets if any(t.lower() in m.target.lower() for m in matches)]
            texts = () if met else known or use.targets
            yield Breach(
                "name" if use.keep else "term",
                texts,
                use.source,
                offence.start() if offence else None,
            )
