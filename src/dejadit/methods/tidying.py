"""Mending the habits of small models, where the source shows that they are habits."""

import regex

from dejadit.text.sentences import LIST_NUMBER

_LOOP = regex.compile(r"(.{1,80}?)\1{2,}.{0,80}$", regex.DOTALL)
# Models say a short label twice: "Ja, ja."
_LABEL_WORDS, _ECHO = 3, regex.compile(r"(?i)^(\p{L}[\p{L} -]*?)(?:[,.!]? \1\b)+")


def tidy(source: str, text: str) -> str:
    if source[0].isalpha():  # A dash is learnt from lists and subtitles.
        text = text.removeprefix("- ")
    if len(source.split()) <= _LABEL_WORDS and not _ECHO.search(source):
        text = _ECHO.sub(r"\1", text)
    if (label := LIST_NUMBER.match(source)) and label[1] not in text[: label.end() + 1]:
        text = label[0] + text
    first = next(iter(text.split()), "")
    if source[0].isupper() and first.islower() and first not in source:
        text = text[0].upper() + text[1:]
    return text


def without_loop(text: str) -> str:
    """An output that never ended, with its last phrase once."""
    return _LOOP.sub(r"\1", text).strip()
