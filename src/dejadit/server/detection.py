"""Telling which of a few languages a text is in."""

import functools
from collections.abc import Iterable

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from dejadit.text.languages import base

_SAMPLE, _SURE = 5000, 0.7


@functools.cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def ranked(text: str, languages: Iterable[str]) -> list[tuple[str, float]]:
    """The languages by their chances, which sum to one unless it knows none of them."""
    chances = dict(_identifier().rank(text[:_SAMPLE]))
    found = {tag: float(chances.get(base(tag), 0)) for tag in languages}
    total = sum(found.values()) or 1
    return sorted(((tag, chance / total) for tag, chance in found.items()), key=lambda p: -p[1])


def likeliest(text: str, languages: Iterable[str]) -> str | None:
    """The only one, or the one that clearly leads."""
    candidates = list({base(language): language for language in languages}.values())
    if len(candidates) < 2:
        return next(iter(candidates), None)
    language, chance = ranked(text, candidates)[0]
    return language if chance >= _SURE else None
