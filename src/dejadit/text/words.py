"""What counts as a word when texts are compared."""

import unicodedata
from typing import Literal

import regex
from rapidfuzz.distance import LCSseq, Levenshtein

# These scripts put no space between words, so each character, with its marks, stands for one.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
DENSE = regex.compile(rf"{UNSPACED}|\p{{Hangul}}")  # A character is a syllable, or more.
# Where a word starts or ends. It may touch a script that has no spaces: "をPDFに".
START, END = rf"(?<!(?!{UNSPACED})\w)", rf"(?!(?!{UNSPACED}|\p{{Hangul}})\w)"
WORD = regex.compile(rf"[\w--{UNSPACED}]+|\S\p{{M}}*", regex.V1)
_SPACED_WORD = regex.compile(rf"\s*(?:{WORD.pattern})", regex.V1)
_BILLABLE = regex.compile(rf"{UNSPACED}\p{{M}}*|[\p{{L}}\d][\S--{UNSPACED}]*", regex.V1)
LETTER = regex.compile(r"\p{L}")


def fold(text: str) -> str:
    """The text without differences of case or Unicode composition."""
    return unicodedata.normalize("NFC", text).casefold()


def words(text: str) -> list[str]:
    """Case-folded words, numbers and punctuation marks: the tokens of the fuzzy score."""
    return WORD.findall(fold(text), concurrent=False)


def letter_words(text: str) -> list[str]:
    """The words, without numbers and punctuation."""
    return [word for word in words(text) if LETTER.search(word)]


def fuzzy_score(first: str, second: str) -> float:
    """1 − word edit distance / longer length."""
    one, other = words(first), words(second)
    longer = max(len(one), len(other), 1)
    return (longer - Levenshtein.distance(one, other)) / longer


def differences(text: str, other: str) -> list[tuple[str, bool]]:
    """The text in runs, each with whether the other text lacks it."""
    found = list(WORD.finditer(text))
    runs, position = [], 0
    for step in LCSseq.opcodes([word[0] for word in found], WORD.findall(other)):
        if step.tag == "delete":
            start, end = found[step.src_start].start(), found[step.src_end - 1].end()
            runs += [(text[position:start], False), (text[start:end], True)]
            position = end
    return [run for run in (*runs, (text[position:], False)) if run[0]]


def word_diff(match: str, text: str) -> list[tuple[Literal["same", "match", "input"], str]]:
    """Both texts as one, in runs that they share or that only one of them has."""
    old, new = (_SPACED_WORD.findall(side) for side in (match, text))
    runs: list[tuple[Literal["same", "match", "input"], str]] = []
    for step in Levenshtein.opcodes(*([word.strip() for word in side] for side in (old, new))):
        theirs, ours = (
            "".join(old[step.src_start : step.src_end]),
            "".join(new[step.dest_start : step.dest_end]),
        )
        runs += [("same", ours)] if step.tag == "equal" else [("match", theirs), ("input", ours)]
    return [run for run in runs if run[1]]


def count_words(text: str) -> int:
    """As a quote counts: runs with a letter or digit, and characters of unspaced scripts."""
    return len(_BILLABLE.findall(text))


def has_letters(text: str) -> bool:
    return LETTER.search(text) is not None


def split_margins(text: str) -> tuple[str, str, str]:
    """Leading white space, the text between, and trailing white space."""
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def whole_word(word: str) -> str:
    """A pattern for it."""
    return regex.escape(word) if DENSE.match(word) else START + regex.escape(word) + END


def weight(text: str) -> int:
    """Its length, where a character of Chinese or Thai says about as much as three letters."""
    return len(text) + (0 if text.isascii() else 2 * len(DENSE.findall(text, concurrent=False)))
