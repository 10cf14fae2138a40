"""A translation that goes round in a loop, or says something twice."""

import itertools
from collections.abc import Iterator

import regex

from dejadit.guards.base import LAST_RESORT, Fault, Pair, Remedy, Severity
from dejadit.text.stems import common_words
from dejadit.text.words import UNSPACED, has_letters, words

_LOOP = regex.compile(r"(.{1,80}?)(\1{2,}.{0,80})$", regex.DOTALL)
_ECHO = regex.compile(r"(?i)^(?:- )?(\p{L}[\p{L} -]*?)((?:[,.!]? \1\b)+)")
_UNSPACED_REPEAT = regex.compile(rf"(?|({UNSPACED}{{3,20}}?)、?\1|({UNSPACED}{{1,2}})\1\1)")
_IS_UNSPACED = regex.compile(UNSPACED).match
_LABEL_WORDS = 3


def find(pair: Pair) -> Iterator[Fault]:
    source, target = pair.source.text, pair.target.text
    if pair.trace and not pair.trace.ended:
        loop = _LOOP.search(target)
        message = f"{LAST_RESORT} the model did not end the sentence, so it was cut short."
        yield Fault("repeated", message, Severity.MAJOR, Remedy.CUT, loop.span(2) if loop else None)
    elif echo := _echo(pair):
        message = f"The translation repeats {echo[1]!r}."
        yield Fault("repeated", message, remedy=Remedy.CUT, span=echo.span(2))
    elif (phrase := _repeat(target)) and not _repeat(source):
        yield Fault("repeated", f"The translation repeats {phrase!r}.", remedy=Remedy.RETRY)


def _echo(pair: Pair) -> "regex.Match[str] | None":
    """Models say a short label twice: "Ja, ja". Grammar does too: "Nous nous excusons"."""
    source, target = pair.source.text, pair.target.text
    if (
        len(source.split()) > _LABEL_WORDS
        or _ECHO.match(source)
        or not (echo := _ECHO.match(target))
    ):
        return None
    goes_on = has_letters(target[echo.end() :])
    return None if goes_on and echo[1].lower() in common_words(pair.languages.target) else echo


def _repeat(text: str) -> str:
    """A phrase that comes twice running, or one word thrice."""
    if not text.isascii() and (found := _UNSPACED_REPEAT.search(text)):
        return str(found[1])
    tokens = [word for word in words(text) if word[0].isalpha()]
    last: dict[str, int] = {}
    if len(set(itertools.pairwise(tokens))) >= len(tokens) - 1:  # Any repeat has a pair twice.
        return ""
    for i, token in enumerate(tokens):
        start, last[token] = last.get(token, i), i
        phrase = tokens[start:i]
        needed = phrase * (2 if len(phrase) == 1 else 1)
        if phrase and tokens[i : i + len(needed)] == needed and not _IS_UNSPACED(token):
            return " ".join(phrase)
    return ""
