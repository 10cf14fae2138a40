"""The text of subtitles. A sentence that wraps, or goes on in the next cue, is translated whole."""

import re
from collections.abc import Callable, Iterable

import regex

from dejadit.formats.documents.base import Mark, Slot, SlotBlock
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import Segment
from dejadit.text.sentences import halve

# A line goes on into the next unless it ends a sentence or that starts another speaker or style.
_PASSAGE = regex.compile(
    r"(?:-[ \t]*|<v[ .][^>]*>[ \t]*)?"
    r"(\S(?:(?!</v>)[^\r\n]|(?<![.!?>♪][ \t]*\r?)\r?\n(?![-<{\r\n]|\Z))*(?<=\S))(?:</v>)?"
)
_GOES_ON, _CONTINUES = regex.compile(r"[^<{\[♪]*[\w,]"), regex.compile(r"(?:\p{Ll}|I\b)[^<{]*")
_LONGEST_LINE, _MOST_CUES = 42, 4

Writer = Callable[[Segment], str]
Reader = Callable[[str], tuple[Segment, Writer]]  # A passage, and how its translation is written.


def slots(source: SourceText, cues: Iterable[Span], read: Reader) -> list[Slot]:
    found: list[Slot] = []
    length, is_open = 0, False
    for cue in cues:
        for number, passage in enumerate(_PASSAGE.finditer(source.text, *cue)):
            slot = _slot(source, Span(*passage.span(1)), read)
            is_plain = not slot.source.codes and passage.start() == passage.start(1)
            if (
                is_open
                and is_plain
                and not number
                and length < _MOST_CUES
                and _CONTINUES.fullmatch(slot.source.text)
            ):
                slot.continues = found[-1]
            length = length + 1 if slot.continues else 1
            is_open = not slot.source.codes and bool(_GOES_ON.fullmatch(slot.source.text))
            found.append(slot)
    return found


def _slot(source: SourceText, span: Span, read: Reader) -> Slot:
    raw = source.raw(span)
    segment, write = read(re.sub(r"\s*\n\s*", " ", raw))

    def fill(target: Segment, mark: Mark) -> None:
        text = " ".join(write(target).splitlines()).replace("-->", "–>")
        lines = halve(text) if "\n" in raw and len(target.text) > _LONGEST_LINE else [text]
        source.replace(span, source.newline.join(map(str.strip, lines)))

    return Slot("", segment, fill, line=source.line(span.start), block=SlotBlock(source, span))
