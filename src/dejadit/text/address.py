"""Forms of address. A language takes part once it has a row in the table."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import regex

from dejadit.text.languages import Languages, base

Form = Literal["formal", "informal"]
FORMS: tuple[Form, Form] = ("formal", "informal")
_CLEAR = 0.8  # The share of the texts that address someone.


class _Way(NamedTuple):
    words: str  # A pattern.
    example: str  # The same sentence in every language.
    unless_third_person: str = "(*FAIL)"  # Words that count only if the source addresses someone.


_YOU = _Way("(?i:you|yours?|yourself|yourselves)", "You know that you can do it.")
_SIE = "Sie|Ihnen|Ihr(?:e[mnrs]?)?"
_LANGUAGES = {
    "en": (_YOU, _YOU),
    "de": (
        _Way(
            rf"(?<=[\w,] )(?:{_SIE})",
            "Sie wissen, dass Sie es können.",
            _SIE,
        ),
        _Way(
            "[Dd](?:u|ich|ein(?:e[mnrs]?|s)?)|dir|[Ee](?:uch|uer|ure[mnrs]?)",
            "Du weißt, dass du es kannst.",
            "Dir",
        ),
    ),
    "fr": (
        _Way(
            r"(?i:(?<!rendez-)vous|votre|vos|vôtres?|(?!(?:chez|assez|nez|rez|rendez-vous)\b)\p{L}+ez)",
            "Vous savez que vous pouvez le faire.",
        ),
        _Way(
            r"(?i:tu|te|toi|ta|tes|t(?<!-t)['’]\p{L}+|(?<!\b(?:le|un|du|ce|au) )ton)",
            "Tu sais que tu peux le faire.",
        ),
    ),
}
_PATTERNS = {
    (language, form): [
        regex.compile(rf"(?<![\w/])(?:{p})(?![\w/])") for p in (way.words, way.unless_third_person)
    ]
    for language, ways in _LANGUAGES.items()
    for form, way in zip(FORMS, ways, strict=True)
}


def has_forms(language: str) -> bool:
    return len(set(_LANGUAGES.get(base(language), ()))) > 1


def addresses(text: str, language: str) -> bool:
    known = base(language) in _LANGUAGES
    return known and any(_PATTERNS[base(language), form][0].search(text) for form in FORMS)


def marks(source: str, target: str, languages: Languages) -> dict[Form, list[str]]:
    """The target's words that show each form, for the forms that it has."""
    own, other = map(base, languages)
    found = {}
    for form in FORMS if has_forms(other) else ():
        sure, doubtful = _PATTERNS[other, form]
        words = doubtful.findall(target, concurrent=False)
        words = sure.findall(target, concurrent=False) + (
            words if words and addresses(source, own) else []
        )
        if words := [word for word in words if word not in source.split()]:
            found[form] = words
    return found


def usual_form(
    pairs: Iterable[tuple[str, str]], languages: Languages, share: float = _CLEAR
) -> Form | None:
    """The form that at least this share of the translations have, of those that have any."""
    found = [form for pair in pairs for form in marks(*pair, languages)]
    return next((f for f in dict.fromkeys(found) if found.count(f) >= share * len(found)), None)


def example(form: Form, languages: Languages) -> tuple[str, str]:
    """A sentence and its translation. A model that has read them goes on in the same form."""
    target = _LANGUAGES[base(languages.target)]
    source = _LANGUAGES.get(base(languages.source), target)
    return source[FORMS.index(form)].example, target[FORMS.index(form)].example
