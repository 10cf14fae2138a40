"""Finding a term in a text whatever its inflection, and inside a compound."""

import functools
import threading
import unicodedata
from typing import Any

import regex
import Stemmer

from dejadit.text.languages import base
from dejadit.text.words import WORD

_STEMMERS = {
    **{"ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek"},
    **{"en": "english", "es": "spanish", "et": "estonian", "eu": "basque", "fi": "finnish"},
    **{"fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian"},
    **{"id": "indonesian", "it": "italian", "lt": "lithuanian", "nl": "dutch", "no": "norwegian"},
    **{"pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "tr": "turkish"},
}
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "nl", "no", "sv"}
_SHORTEST_PART = 4  # A shorter stem turns up inside too many other words.
_lock = threading.Lock()  # Snowball's stemmers keep state.


@functools.cache
def _stemmer(language: str) -> Any:
    return Stemmer.Stemmer(_STEMMERS[language]) if language in _STEMMERS else None


@functools.lru_cache(maxsize=1 << 16)
def stem(word: str, language: str) -> str:
    word = word.lower()
    if stemmer := _stemmer(base(language)):
        with _lock:
            return str(stemmer.stemWord(word))
    return regex.sub(r"(?<=\w{4})[aeiouyąęаеиоуыэюяіїь]{1,2}$", "", word)


def bare(text: str) -> str:
    """Lower case without accents, letter for letter, so that offsets hold: "Hähne" has "hahn"."""
    return text.lower() if text.isascii() else "".join(map(_bare_letter, text))


@functools.lru_cache(maxsize=1 << 14)
def _bare_letter(character: str) -> str:
    return unicodedata.normalize("NFD", character.lower())[0]


def root(word: str, language: str) -> str:
    """The start of the word that its inflected forms share, as `bare` writes it."""
    ending = min(len(word) - len(stem(word, language)), 3)
    return bare(word[: max(len(word) - max(ending, 0), min(len(word), _SHORTEST_PART))])


@functools.lru_cache(maxsize=1 << 14)
def target_pattern(term: str, language: str) -> "regex.Pattern[str]":
    """For `bare` text."""
    parts = []
    for word in WORD.findall(term):
        start = regex.escape(root(word, language))
        if not word.isalnum() or len(word) == 1:
            parts.append("-?" if word == "-" else start)
        elif len(word) < _SHORTEST_PART:
            # A short noun may end a compound ("Belegart"), but not just any word ("Start").
            tail = r"|(?<=\w{4})" * (word.istitle() and base(language) in _COMPOUNDING)
            parts.append(rf"(?:(?<!\w){tail}){start}e?[sn]?(?!\w)")
        elif base(language) in _COMPOUNDING:
            parts.append(rf"{start}\w*?")
        else:
            parts.append(rf"(?<!\w){start}\w{{0,5}}(?!\w)")
    return regex.compile(r"[\s-]*".join(parts).removesuffix(r"\w*?"))


@functools.lru_cache(maxsize=256)
def common_words(language: str) -> frozenset[str]:
    import stopwordsiso  # Slow to load.

    return frozenset(stopwordsiso.stopwords(base(language)))
