"""Cutting text into pieces that a model can translate. Joined, the pieces are the text again."""

import re
from collections.abc import Callable, Sequence

import regex
import sentencex

from dejadit.text import icu, markup
from dejadit.text.languages import base
from dejadit.text.segment import Code, CodeKind, Segment, build

_LAYOUT = regex.compile(r"((?<!\s)\s*?[\t\n\r\v\f\x85\u2028\u2029]\s*)")
_BREAKS = [regex.compile(mark) for mark in (r"[;:.!?]\s+|[；：]", r",\s+|[，、]", r"\s+", r"\X")]
_CLOSES = regex.compile(r"[^<>{}]{0,200}[>}]")
# sentencex also cuts at "?" and "!" inside an address, a command or an operator such as "!=".
_OPEN_END = regex.compile(r"[!-~]$")
_GLUED_START = regex.compile(
    r"[\x21-\x40\x5b-\x7e]|\p{Lu}(?!\p{Ll})|\p{Ll}|\p{Lu}\p{Ll}*[^\s\p{Ll}]"
)
_ENDED = regex.compile(r"[\p{Sentence_Terminal}…][^\w\s]*\s*\Z")
# A quick way to rule out most texts.
may_have_sentences = re.compile(r"[.!?…؟।]\S{0,12}\s+\S|[。！？].").search
LIST_NUMBER = regex.compile(r"(\d{1,3}(?:\.\d{1,3})*)\. +")


def split_sentences(text: str, language: str) -> list[str]:
    """Sentences, with tabs and line breaks as pieces of their own, since models drop those."""
    pieces: list[str] = []
    for run in filter(None, _LAYOUT.split(text)):
        first = len(pieces)
        for sentence in sentencex.segment(language, run) if run.strip() else [run]:
            if len(pieces) > first and _cuts_a_word(pieces[-1], sentence):
                pieces[-1] += sentence
            else:
                pieces.append(sentence)
    return pieces


def sentences_of(segment: Segment, language: str) -> list[Segment]:
    """It is never cut inside a pair of tags or an ICU message, nor after a list number."""
    if not may_have_sentences(segment.text) or icu.choices(segment.text):
        return [segment]
    lifted = markup.lift_tags(segment)
    codes, end, depth = list(reversed(lifted.codes)), 0, 0
    found: list[list[str | Code]] = [[]]
    for text in split_sentences(lifted.text, base(language)):
        start, end = end, end + len(text)
        last = "".join(part for part in found[-1] if isinstance(part, str))
        if text.strip() and not depth and _is_whole(last):
            found.append([])
        while codes and codes[-1].offset < end + (codes[-1].kind is CodeKind.CLOSE):
            code = codes.pop()
            found[-1] += [lifted.text[start : code.offset], code]
            start = code.offset
            depth += (code.kind is CodeKind.OPEN) - (code.kind is CodeKind.CLOSE)
        found[-1].append(lifted.text[start:end])
    found[-1] += reversed(codes)
    return [markup.lower_tags(build(parts)) for parts in found]


def _is_whole(text: str) -> bool:
    return bool(_ENDED.search(text[-20:])) and not LIST_NUMBER.fullmatch(text)


def _cuts_a_word(before: str, after: str) -> bool:
    return bool(_OPEN_END.match(before[-1:]) and _GLUED_START.match(after))


def split_to_fit(sentence: str, fits: Callable[[str], bool]) -> list[str]:
    if len(sentence) < 2 or fits(sentence):
        return [sentence]
    return [part for half in halve(sentence) for part in split_to_fit(half, fits)]


def halve(sentence: str) -> tuple[str, str]:
    """Cut at the strongest break near the middle, but not inside a tag or a variable."""
    middle = len(sentence) // 2
    for pattern in _BREAKS:
        found = pattern.finditer(sentence, middle // 2, middle + middle // 2)
        ends = [match.end() for match in found if not _CLOSES.match(sentence, match.end())]
        if ends:
            middle = min(ends, key=lambda end: abs(end - len(sentence) // 2))
            break
    return sentence[:middle], sentence[middle:]


def spread(text: str, sizes: Sequence[int]) -> list[str]:
    """In parts of about these proportions, cut between words, and after a comma if one is near."""
    pattern = r"\S+\s*" if len(text.split()) >= len(sizes) else r"\X\s*"
    ends, parts, start = [found.end() for found in regex.finditer(pattern, text)][:-1], [], 0
    for number in range(1, len(sizes)):
        ideal = len(text) * sum(sizes[:number]) / sum(sizes)
        free = [end for end in ends[: len(ends) - len(sizes) + number + 1] if end > start]
        cut = min(
            free, key=lambda end: abs(end - ideal) - 8 * (text[end - 2] in ",;:"), default=start
        )
        parts.append(text[start:cut].strip() or "…")
        start = cut
    return [*parts, text[start:].strip()]
