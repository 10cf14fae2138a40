"""WebVTT subtitles. Times, settings, styles, notes and speakers' names stay."""

import functools
import html
import re

from dejadit.errors import DejaditError
from dejadit.formats.documents import cues
from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import ANCHOR, CodeKind, Segment

_CUE = re.compile(r"^[\d:.,\t ]+-->.*\n((?:(?!.*-->)[^\r\n]+(?:\r?\n|\Z))*)", re.MULTILINE)
_TAG = re.compile(r"(<[^<>]*>)")
_NAME = re.compile(r"<(/?)([a-z]+)")


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)
    if not source.text.startswith("WEBVTT"):
        raise DejaditError(f"{options.path} does not start with WEBVTT, so it is no WebVTT file.")
    spans = (Span(*found.span(1)) for found in _CUE.finditer(source.text))
    slots = cues.slots(source, spans, functools.partial(_passage, source))
    return Document(slots, source.save, parts={"": source})


def _passage(source: SourceText, text: str) -> tuple[Segment, cues.Writer]:
    inline, opened = Inline(source), dict[str, list[int]]()
    for number, part in enumerate(_TAG.split(text)):
        tag = _NAME.match(part) if number % 2 else None
        if not number % 2:
            inline.parts.append(html.unescape(part))
        elif not tag:  # A time at which the next word is shown.
            inline.code(CodeKind.STANDALONE, number, part, type=ANCHOR)
        elif tag[1]:
            inline.code(CodeKind.CLOSE, (opened.get(tag[2]) or [number]).pop(), part)
        else:
            opened.setdefault(tag[2], []).append(number)
            inline.code(CodeKind.OPEN, number, part, type=tag[2])

    def write(target: Segment) -> str:
        return "".join(map(str, inline.write(target, functools.partial(html.escape, quote=False))))

    return inline.segment(), write
