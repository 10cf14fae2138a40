"""Writing systems: which letters a language uses, and its own marks and spacing."""

import functools
from collections.abc import Sequence

import regex

from dejadit.text.languages import base, identity
from dejadit.text.words import LETTER

_MIXED = {
    "Hans": ["Han"],
    "Hant": ["Han"],
    "Jpan": ["Han", "Hira", "Kana"],
    "Kore": ["Hang", "Han"],
}
_WIDE = r"[\p{Han}\p{Hiragana}\p{Katakana}ー」』）]"
_WIDE_END = regex.compile(r"[。！？][」』）”]*\Z")
# Models are trained with these in ASCII, or cannot tell the two apart.
_OWN_MARKS = {
    "zh": dict(zip(",?!:;.", "，？！：；。", strict=True)),
    "ja": dict(zip(",?!:.", "、？！：。", strict=True)),
}
_ASCII_MARK = regex.compile(
    rf"(?<={_WIDE})([,?!:;]|\.(?=\s|\Z))(?![:.]) ?|(?<=[!-~])([,?!])(?= ?{_WIDE}) ?"
)


@functools.cache
def _own_letter(language: str) -> "regex.Pattern[str]":
    script = identity(language)[1]
    classes = "".join(rf"\p{{scx={name}}}" for name in _MIXED.get(script, [script]))
    try:
        return regex.compile(rf"[[{classes}]&&\p{{L}}]", regex.V1)
    except regex.error:  # A script that Unicode lacks.
        return LETTER


def script_share(text: str, language: str) -> float:
    """Of its letters, those in the language's script; 1 if it has none."""
    letters = len(LETTER.findall(text))
    return len(_own_letter(language).findall(text)) / letters if letters else 1


def with_own_marks(text: str, language: str, examples: Sequence[str] = ()) -> str:
    """A mark stays in ASCII where the examples, which are the memory's, have only that."""
    if not (marks := _OWN_MARKS.get(base(language))):
        return text
    shown = "\n".join(examples)
    kept = {found[1] or found[2] for found in _ASCII_MARK.finditer(shown)}

    def own(found: "regex.Match[str]") -> str:
        mark = found[1] or found[2]
        is_kept = mark not in marks or (mark in kept and marks[mark] not in shown)
        return found[0] if is_kept else marks[mark]

    return _ASCII_MARK.sub(own, text)


def gap_between(source: str, target: str, gap: str) -> str:
    """What follows a sentence's translation, where `gap` stood before the next sentence."""
    if _WIDE_END.search(target[-4:]):
        return ""
    return gap or " " * bool(_WIDE_END.search(source[-4:]) or source.endswith((*"，、；：",)))
