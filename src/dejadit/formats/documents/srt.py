"""SubRip subtitles. Numbers and times stay; a sentence that wraps is translated whole."""

import functools
import re

import regex

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Block, Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import Segment
from dejadit.text.sentences import halve

_CUE = re.compile(r"^[\d:,. ]+-->.*\n((?:(?!\d+\s*\n[\d:,. ]+-->)[ \t]*\S.*\n?)*)", re.MULTILINE)
# A line goes on into the next unless it ends a sentence or that starts another speaker or style.
_PASSAGE = regex.compile(
    r"(?:-[ \t]*)?(\S(?:[^\r\n]|(?<![.!?>♪][ \t]*\r?)\r?\n(?![-<{\r\n]|\Z))*(?<=\S))"
)
_LONGEST_LINE = 42


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)
    cues = list(_CUE.finditer(source.text))
    if source.text.strip() and not cues:
        raise DejaditError(f"{options.path} has no line of times, so it holds no SubRip subtitles.")

    def fill(span: Span, wrapped: bool, target: Segment, mark: Mark) -> None:
        text = " ".join(target.text.splitlines())
        lines = halve(text) if wrapped and len(text) > _LONGEST_LINE else [text]
        source.replace(span, source.newline.join(map(str.strip, lines)))

    slots = [
        Slot(
            "",
            Segment(re.sub(r"\s*\n\s*", " ", found[1])),
            functools.partial(fill, Span(*found.span(1)), "\n" in found[1]),
            line=source.line(found.start()),
            block=Block(source, Span(*found.span(1))),
        )
        for cue in cues
        for found in _PASSAGE.finditer(source.text, *cue.span(1))
    ]
    return Document(slots, source.save, parts={"": source})
