"""Cutting what a guard marked, and undoing the habits of small models."""

from collections.abc import Sequence

import regex

from dejadit.guards.base import Fault, Remedy
from dejadit.text.sentences import LIST_NUMBER

_COUNTED = regex.compile(r"%\w*[diu](?= \p{Ll})")


def repair(source: str, text: str, faults: Sequence[Fault] = ()) -> str:
    cuts = (fault.span for fault in faults if fault.remedy is Remedy.CUT and fault.span)
    for start, end in sorted(cuts, reverse=True):
        text = (text[:start] + text[end:]).strip()
    if source[0].isalpha():  # A dash is learnt from lists and subtitles.
        text = text.removeprefix("- ")
    for count in _COUNTED.findall(source):  # "%d files" is no compound, as "%d-bit" would be.
        text = regex.sub(rf"(?<={regex.escape(count)})-(?=\w++(?!-))", " ", text)
    if (label := LIST_NUMBER.match(source)) and label[1] not in text[: label.end() + 1]:
        text = label[0] + text
    if source.endswith("::"):  # It opens a block of code in reStructuredText.
        text = text.rstrip(" :.\xa0") + ("" if source[-3:-2] != " " else " ") + "::"
    first = next(iter(text.split()), "")
    if source[0].isupper() and first.islower() and first not in source:
        text = text[0].upper() + text[1:]
    return text
