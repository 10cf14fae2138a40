"""Text files: each line is a segment."""

import re
from functools import partial

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot, SlotBlock
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.formats.plain_text import on_one_line
from dejadit.text.segment import Segment


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)
    if "\0" in source.text:
        raise DejaditError(f"{options.path} is not a text file, nor of a format that is read.")
    source.encoding = "utf-8"

    def fill(span: Span, target: Segment, mark: Mark) -> None:
        source.replace(span, on_one_line(target.text))

    lines = re.finditer(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n)?", source.text)
    spans = (Span(*line.span(1)) for line in lines)
    slots = [
        Slot(
            "",
            Segment(source.raw(span)),
            partial(fill, span),
            line=n,
            block=SlotBlock(source, span),
        )
        for n, span in enumerate(spans, 1)
    ]
    return Document(slots, source.save, parts={"": source})
