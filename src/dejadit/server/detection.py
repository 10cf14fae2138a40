"""Telling which of a few languages a text is in, by its commonest words."""

from collections.abc import Iterable

from dejadit.text.languages import base
from dejadit.text.stems import common_words
from dejadit.text.words import letter_words


def shares(text: str, languages: Iterable[str]) -> dict[str, float]:
    words = letter_words(text[:5000])
    lists = {language: common_words(language) for language in languages}
    return {
        tag: sum(w in known for w in words) / max(len(words), 1) for tag, known in lists.items()
    }


def likeliest(text: str, languages: Iterable[str]) -> str | None:
    """The only one, or the one that clearly leads."""
    candidates = list({base(language): language for language in languages}.values())
    if len(candidates) < 2:
        return next(iter(candidates), None)
    first, second = sorted(shares(text, candidates).items(), key=lambda item: -item[1])[:2]
    return first[0] if first[1] > 1.2 * second[1] else None
