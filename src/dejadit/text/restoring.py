"""Putting back what `stand_ins.protect` took out of a sentence."""

from typing import NamedTuple

import regex

from dejadit.text.stand_ins import Protected, StandIn


class Restored(NamedTuple):
    text: str
    misplaced: list[str]  # What the model dropped, and so had to be put in by position alone.


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def restore(sentence: Protected, output: str) -> Restored:
    if not sentence.letter:
        return Restored(output, [])
    edits: list[_Edit] = []
    misplaced = []
    for stand_in in sentence.stand_ins:
        if edit := _find(stand_in, output, edits):
            edits.append(edit)
        else:
            misplaced.append(stand_in)
    if any(stand_in.made_up for stand_in in sentence.stand_ins):
        # A name that the model repeated or invented means nothing to the reader.
        for found in regex.finditer(rf" ?{sentence.letter}\d+", output):
            if _is_free(found.end() - 1, found.end(), edits):
                edits.append(_Edit(*found.span(), ""))
    edits += [_insertion(stand_in, sentence.text, output) for stand_in in misplaced]
    text = _apply(edits, output).strip()
    for left, gap, right in sentence.gaps:
        text = _restore_gap(text, left, gap, right)
    before, after = sentence.edges
    return Restored(before + text + after, [stand_in.original for stand_in in misplaced])


def _find(stand_in: StandIn, output: str, taken: list[_Edit]) -> _Edit | None:
    if stand_in.made_up:
        before, after = (" ?" * padded for padded in stand_in.padded)
        patterns = [rf"{before}{stand_in.text}(?!\d){after}", rf"{stand_in.text}(?!\d)"]
    else:  # Look for a dash before settling for the hyphen inside a word.
        text = regex.escape(stand_in.text)
        patterns = [rf"(?i)(?<!\w){text}(?!\w)", rf"(?i){text}"]
    for pattern in patterns:
        for found in regex.finditer(pattern, output):
            if _is_free(*found.span(), taken):
                text = stand_in.original
                if not stand_in.made_up and found[0][0].isupper():
                    text = text[0].upper() + text[1:]
                return _Edit(*found.span(), text)
    return None


def _is_free(start: int, end: int, taken: list[_Edit]) -> bool:
    return all(end <= edit.start or edit.end <= start for edit in taken)


def _insertion(stand_in: StandIn, source: str, output: str) -> _Edit:
    """At the word boundary that lies as far into the output as the stand-in lay in the source."""
    share = source.find(stand_in.text) / max(len(source) - len(stand_in.text), 1)
    ends = [0, *(found.end() for found in regex.finditer(r"\S+?(?=[.,;:!?]*(?:\s|$))", output))]
    place = min(ends, key=lambda end: abs(end - share * len(output)))
    return _Edit(place, place, f" {stand_in.original}" if place else f"{stand_in.original} ")


def _apply(edits: list[_Edit], output: str) -> str:
    parts, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        parts += [output[position : edit.start], edit.text]
        position = max(position, edit.end)
    return "".join(parts) + output[position:]


def _restore_gap(text: str, left: str, gap: str, right: str) -> str:
    """A space has no translation to look for, so find it by a neighbour that was kept."""
    before, after = rf"(?<!\w){regex.escape(left)}", rf"{regex.escape(right)}(?!\w)"
    if not left[-1:].isalnum():
        before = regex.escape(left)
    for pattern in (rf"{before}\K (?={after})", rf"{before}\K (?! )", rf"(?<! ) (?={after})"):
        if found := regex.search(pattern, text):
            return text[: found.start()] + gap + text[found.end() :]
    return text
