"""Putting back what `stand_ins.protect` took out of a sentence."""

from typing import NamedTuple

import regex

from dejadit.text import placeholders
from dejadit.text.stand_ins import Protected, StandIn


class Restored(NamedTuple):
    text: str
    repairs: list[str]  # What had to be mended by position alone.


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def restore(sentence: Protected, output: str) -> Restored:
    """Whatever the model wrote, the text has each stand-in's original and each placeholder once."""
    output = placeholders.upper(output) if sentence.shouted else output
    if not sentence.letter and "%" not in output:
        return Restored(output, [])
    shown = [
        StandIn(item, item, made_up=True) for item in placeholders.PRINTF.findall(sentence.text)
    ]
    edits: list[_Edit] = []
    misplaced = []
    for stand_in in sorted(
        (*sentence.stand_ins, *shown), key=lambda item: item.text.startswith("%") * -len(item.text)
    ):
        if edit := _find(stand_in, output, edits):
            edits.append(edit)
        else:
            misplaced.append(stand_in)
    repairs = [
        f"the model dropped {_label(item)}; check where it was put back." for item in misplaced
    ]
    # A name or placeholder that the model repeated or invented means nothing to the reader.
    names = rf"{sentence.letter}\d+|" if any(item.made_up for item in sentence.stand_ins) else ""
    for found in regex.finditer(rf" ?(?:{names}{placeholders.PRINTF.pattern})", output):
        if _is_free(found.end() - 1, found.end(), edits):
            edits.append(_Edit(*found.span(), ""))
            repairs += ["a placeholder that the model added was taken out."] * ("%" in found[0])
    edits += [_insertion(stand_in, sentence.text, output) for stand_in in misplaced]
    text = _apply(edits, output).strip()
    for left, gap, right in sentence.gaps:
        text = _restore_gap(text, left, gap, right)
    text = sentence.edges[0] + text + sentence.edges[1]
    wanted, given = (placeholders.PRINTF.findall(side) for side in (sentence.original, text))
    arguments = placeholders.in_argument_order
    if sorted(wanted) == sorted(given) and arguments(text) != arguments(sentence.original):
        text = placeholders.number_arguments(sentence.original, text)
        repairs.append("the placeholders changed places, and were given numbers.")
    return Restored(text, repairs)


def _label(stand_in: StandIn) -> str:
    return (
        "an inline code"
        if placeholders.MARKER.search(stand_in.original)
        else repr(stand_in.original)
    )


def _find(stand_in: StandIn, output: str, taken: list[_Edit]) -> _Edit | None:
    if stand_in.made_up:
        before, after = (" ?" * padded for padded in stand_in.padded)
        name = (
            rf"(?<![\d%]){stand_in.text}"
            if stand_in.text.isdigit()
            else regex.escape(stand_in.text)
        )
        name += r"(?!\d)" * stand_in.text[-1].isdigit()
        patterns = [before + name + after, name]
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
