"""SubRip subtitles. Numbers and times stay."""

import operator
import re

from dejadit.errors import DejaditError
from dejadit.formats.documents import cues
from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import Segment

_CUE = re.compile(r"^[\d:,. ]+-->.*\n((?:(?!\d+\s*\n[\d:,. ]+-->)[ \t]*\S.*\n?)*)", re.MULTILINE)


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)
    spans = [Span(*found.span(1)) for found in _CUE.finditer(source.text)]
    if source.text.strip() and not spans:
        raise DejaditError(f"{options.path} has no line of times, so it holds no SubRip subtitles.")
    slots = cues.slots(source, spans, lambda text: (Segment(text), operator.attrgetter("text")))
    return Document(slots, source.save, parts={"": source})
