"""Finding a term in a text whatever its inflection, and inside a compound."""

import functools
import threading
import unicodedata
from typing import Any

import regex
import Stemmer

from dejadit.text.languages import base
from dejadit.text.words import DENSE, END, START, UNSPACED, WORD

_STEMMERS = {
    **{"ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek"},
    **{"en": "english", "es": "spanish", "et": "estonian", "eu": "basque", "fi": "finnish"},
    **{"fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian"},
    **{"id": "indonesian", "it": "italian", "lt": "lithuanian", "nl": "dutch", "no": "norwegian"},
    **{"pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "tr": "turkish"},
}
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "nl", "no", "sv"}
# Where a stem would also join other words: "provided" is no form of "provider".
_INFLECTIONS = {"en": regex.compile(r"(?:i?e[sd]|ing|s|[ey])$")}
# A verb's first part, which may stand apart or before an infix: "legt … an", "anzulegen".
_SEPARABLE = {
    "de": (
        "ab an auf aus bei ein fest frei her hin los mit nach um vor weg weiter zu zurück",
        "ge zu",
    ),
    "nl": ("aan af bij in mee na op over terug toe uit voor weg", "ge"),
}
_SHORTEST_PART = 4  # A shorter stem turns up inside too many other words.
_SPACED_WORD = (
    rf"{START}(?:\p{{Hangul}}{{2,}}|[\p{{Arabic}}\p{{Hebrew}}&&\p{{L}}]{{3}}[\p{{L}}\p{{M}}]*"
    rf"|[\p{{L}}--{UNSPACED}][[\p{{L}}\p{{M}}]--{UNSPACED}--\p{{Hangul}}]{{3,}}){END}"
)
_CONTENT_WORD = regex.compile(rf"\p{{Han}}{{2,}}|[\p{{Katakana}}ー]{{2,}}|{_SPACED_WORD}", regex.V1)
_CHINESE_WORD = regex.compile(rf"\p{{Han}}{{2}}|{_SPACED_WORD}", regex.V1)
# Articles, conjunctions and prepositions that are written as a part of the next word.
_PREFIXES = {"ar": "[وف]?(?:[بك]?ال|لل|[بكل])?", "he": "[ובכלמשה]{0,3}"}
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


def content_words(text: str, language: str) -> list[str]:
    """In Japanese they are runs of one script. In Chinese, any two characters count."""
    pattern = _CHINESE_WORD if base(language) == "zh" else _CONTENT_WORD
    words = pattern.findall(text, concurrent=False, overlapped=pattern is _CHINESE_WORD)
    return [word for word in words if word.lower() not in common_words(language)]


def content_stems(text: str, language: str) -> list[str]:
    return [stem(word, language) for word in content_words(text, language)]


def is_inflection(first: str, second: str, language: str) -> bool:
    """Of two words that share a stem."""
    if not (ending := _INFLECTIONS.get(base(language))):
        return True
    one, other = ({word, ending.sub("", word)} for word in (first.lower(), second.lower()))
    return any(a in (b, b + b[-1:]) or b == a + a[-1:] for a in one for b in other)


def _separated(verb: str, language: str) -> tuple[str, list[str], str] | None:
    particles, infixes = map(str.split, _SEPARABLE.get(base(language), ("", "")))
    found = [p for p in particles if verb.startswith(p) and len(verb) > len(p) + _SHORTEST_PART]
    if not (found and verb.endswith("n") and verb.isalpha()):
        return None
    return found[-1], infixes, verb[len(found[-1]) :]


def other_forms(term: str, language: str) -> list[str]:
    """Those that do not start as the term does."""
    particle, infixes, rest = _separated(term, language) or ("", [], "")
    weak = [particle + infix + regex.sub("(?<![dt])e?n$|n$", "t", rest) for infix in infixes[:1]]
    return [*weak, *(particle + infix + rest for infix in infixes)]


def bare(text: str) -> str:
    """Lower case without accents, letter for letter, so that offsets hold: "Hähne" has "hahn"."""
    return text.lower() if text.isascii() else "".join(map(_bare_letter, text))


@functools.lru_cache(maxsize=1 << 14)
def _bare_letter(character: str) -> str:
    """Only alphabets have accents. A syllable of Korean or Japanese would lose half of itself."""
    return (
        character if DENSE.match(character) else unicodedata.normalize("NFD", character.lower())[0]
    )


def root(word: str, language: str) -> str:
    """The start of the word that its inflected forms share, as `bare` writes it."""
    ending = min(len(word) - len(stem(word, language)), 3)
    shortest = _SHORTEST_PART - (word >= "\u0370")  # Short words inflect too: "окно", "окна".
    if base(language) == "ar":  # Its stemmer also takes prefixes off.
        return bare(regex.sub(r"^ال(?=...)|(?<=...)(?:ة|ات)$", "", word))
    return bare(word[: max(len(word) - max(ending, 0), min(len(word), shortest))])


@functools.lru_cache(maxsize=1 << 14)
def target_pattern(term: str, language: str) -> "regex.Pattern[str]":
    """For `bare` text."""
    if separated := _separated(term, language):
        particle, rest = bare(separated[0]), bare(regex.sub("e?n$", "", separated[2]))
        joined = f"{particle}(?:{'|'.join(separated[1])})?{rest}"
        return regex.compile(rf"{joined}|(?<!\w){rest}(?=[^.!?]* {particle}(?!\w))")
    parts, prefix = [], _PREFIXES.get(base(language), "")
    for word in WORD.findall(term):
        start = prefix + regex.escape(root(word, language))
        if not word.isalnum() or len(word) == 1 or DENSE.match(word):
            parts.append("-?" if word == "-" else start)
        elif len(word) < _SHORTEST_PART and word < "\u0370":
            # A short noun may end a compound ("Belegart"), but not just any word ("Start").
            tail = r"|(?<=\w{4})" * (word.istitle() and base(language) in _COMPOUNDING)
            parts.append(rf"(?:{START}{tail}){start}e?[sn]?{END}")
        elif base(language) in _COMPOUNDING:
            parts.append(rf"{start}\w*?")
        else:
            endings = 5 if len(word) >= _SHORTEST_PART else 3
            parts.append(rf"{START}{start}\w{{0,{endings}}}?{END}")
    return regex.compile(r"[\s-]*".join(parts).removesuffix(r"\w*?"))


@functools.lru_cache(maxsize=256)
def common_words(language: str) -> frozenset[str]:
    import stopwordsiso  # Slow to load.

    return frozenset(stopwordsiso.stopwords(base(language)))
