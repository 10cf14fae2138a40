"""A negation on one side only."""

import functools
from collections.abc import Iterator

import regex

from dejadit.guards.base import Fault, Pair
from dejadit.text.languages import base

# Words that negate outright; then words that may carry a negation that another language spells out.
_WORDS = {
    "en": (
        r"not|never|cannot|\w+n['’]t",
        r"no|none|no\w+|n?either|un\w+|i[nmlr]\w{4,}|dis\w+|mis\w+|\w+less|without|only|fail\w*|lack\w*"
        r"|except\w*|exclu\w+|prohibit\w*|absen\w+|free|out|too|avoid\w*|other\w*|off|sorry|\w+nt",
    ),
    "de": (
        r"nicht|nie|niemals",
        r"kein\w*|nein|nicht\w+|nie\w+|weder|ohne|un\w+|\w+los\w*|fehl\w+|nur|erst|höchstens|außer\w*"
        r"|verbot\w*|ausge\w+|mindestens|spätestens|\w+frei\w*|falsch\w*|kaum",
    ),
    "fr": (
        r"pas|jamais",
        r"ne|n['’]\w+|non|ni|nul\w*|aucun\w*|sans|rien|i[nmlr]\w{4,}|sauf|plus|moins|défaut|exclu\w*",
    ),
    "es": (r"no|nunca|jamás", r"ni|sin|nada|nadie|ning\w+|tampoco|i[nmlr]\w{4,}|des\w+|salvo"),
    "it": (r"non", r"no|mai|né|senza|nessun\w*|niente|nulla|i[nmlr]\w{4,}|vietat\w+"),
    "pt": (r"não|nunca", r"nem|sem|nada|ninguém|nenhum\w*|jamais|i[nmlr]\w{4,}|des\w+"),
    "nl": (r"niet|nooit", r"geen|nee|niets|niemand|zonder|noch|on\w+|\w+loos"),
    "sv": (r"inte|aldrig", r"ej|nej|ing[ae]\w*|utan|varken|o\w{4,}"),
    "da": (r"ikke|aldrig", r"nej|ingen\w*|intet|uden|hverken|u\w{4,}"),
    "no": (r"ikke|aldri", r"nei|ingen\w*|intet|uten|verken|u\w{4,}"),
    "pl": (r"nie|nigdy", r"nie\w+|bez\w*|brak\w*|żad\w+|ani|nic|nikt"),
    "ro": (r"nu|niciodată", r"n-\w+|nici\w*|fără|ne\w+|nim\w+|i[nm]\w{4,}"),
    "ru": (r"не|никогда", r"не\w+|ни\w*|без\w*|бес\w+|отсутств\w+|запрещ\w+"),
    "uk": (r"не|ніколи", r"не\w+|ні\w*|без\w*|відсутн\w+|заборон\w+"),
}


@functools.cache
def _patterns(language: str) -> "tuple[regex.Pattern[str], ...]":
    outright, hints = _WORDS[language]
    return tuple(regex.compile(rf"\b(?:{w})\b") for w in (outright, f"{outright}|{hints}"))


def find(pair: Pair) -> Iterator[Fault]:
    """A plain "not" on one side needs at least a hint of one, such as "un-", on the other."""
    languages = list(map(base, pair.languages))
    if not all(language in _WORDS for language in languages):
        return
    sides = list(zip(("source", "translation"), (pair.source, pair.target), languages, strict=True))
    for (name, side, language), (other_name, other, other_language) in (sides, sides[::-1]):
        negated = _patterns(language)[0].search(side.text.lower(), concurrent=False)
        if negated and not _patterns(other_language)[1].search(other.text.lower()):
            yield Fault(
                "negation", f"The {name} is negated, and the {other_name} does not seem to be."
            )
