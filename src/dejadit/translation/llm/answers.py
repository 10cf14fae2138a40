"""Reading a language model's answer, and the faults that only such a model makes."""

from collections.abc import Iterator

import regex

from dejadit.formats.entry import FORBIDDEN_CHARACTER
from dejadit.guards.base import Fault, Remedy, Severity
from dejadit.text import placeholders
from dejadit.text.languages import Languages, base
from dejadit.text.scripts import script_share
from dejadit.text.stems import common_words
from dejadit.text.words import has_letters, letter_words, weight

_THOUGHTS = regex.compile(r"\A.*</think>|<think>.*\Z", regex.DOTALL)
_WRAPPED = regex.compile(
    r"(?|<(?:source|target|translation)>(.*)</\w+>|```\w*\n(.*)\n```|\*\*([^*]*)\*\*"
    r"""|["„“«]([^"„“”«»]*)["“”»])""",
    regex.DOTALL,
)
_QUESTION = regex.compile(r"[?？؟;՞]|か。?\Z")
_PREAMBLE = regex.compile(r"(?i)\A[^:]{0,60}\b(?:translat\w+|here is|here's)\b[^:]{0,40}:")


def cleaned(answer: str, source: str) -> str:
    """Without a reasoning model's thoughts, and what it was wrapped in."""
    text = _THOUGHTS.sub("", answer).strip()
    while not _WRAPPED.fullmatch(source) and (found := _WRAPPED.fullmatch(text)):
        text = found[1].strip()
    return text


def faults_of(source: str, answer: str, languages: Languages, is_cut_off: bool) -> Iterator[Fault]:
    ours, theirs = weight(source), weight(answer)
    findings = {
        "It is cut off.": is_cut_off,
        "It holds no translation.": not has_letters(placeholders.without(answer)),
        "It holds a control character.": bool(FORBIDDEN_CHARACTER.search(answer)),
        "It holds more than the translation.": len(answer.splitlines()) > 1
        or theirs > 2.2 * ours + 25
        or (":" not in source and bool(_PREAMBLE.match(answer))),
        "It answers the question.": source[-1] in "?？؟" and not _QUESTION.search(answer),
        "It is in another language.": _is_other_language(source, answer, languages),
    }
    for message in (message for message, is_found in findings.items() if is_found):
        yield Fault("answer", message, Severity.MAJOR, Remedy.RETRY)


def _is_other_language(source: str, answer: str, languages: Languages) -> bool:
    """Judged by its own words. A model that refuses or chats does so mostly in English."""
    known = set(letter_words(source))
    words = [word for word in letter_words(placeholders.without(answer)) if word not in known]
    if sum(map(len, words)) > 3 and script_share("".join(words), languages.target) < 0.5:
        return True
    if not (common := common_words(languages.target)):
        return False
    others = {"en", base(languages.source)} - {base(languages.target)}
    foreign = max(
        (sum(w in common_words(t) and w not in common for w in words) for t in others), default=0
    )
    return foreign >= 3 and foreign > 2 * sum(word in common for word in words)
