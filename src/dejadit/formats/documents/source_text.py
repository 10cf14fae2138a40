"""A file's text with edits laid over it, so that all that is not edited stays byte for byte."""

import bisect
import codecs
import functools
import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dejadit.errors import DejaditError
from dejadit.formats.reading import decode, reading

MAX_BYTES = 200_000_000


class Span(NamedTuple):
    start: int
    end: int


# New text; a stretch of the original with its own edits; or pieces that are known only at the end.
Piece = str | Span | Callable[[], "Sequence[Piece]"]


def _flattened(pieces: Sequence[Piece]) -> Iterator[str | Span]:
    for piece in pieces:
        yield from _flattened(piece()) if callable(piece) else [piece]


def read_bytes(path: Path) -> bytes:
    with reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise DejaditError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Split it.")
        return path.read_bytes()


class SourceText:
    def __init__(self, name: object, content: bytes, encoding: str | None = None) -> None:
        self.name, self._content = name, content
        with reading(name):
            self.encoding = encoding or decode(io.BytesIO(content)).encoding
            self.text = content.decode(self.encoding)
        # Readers need not know the line ends of old Macs.
        self._has_bare_returns = "\r" in self.text and "\n" not in self.text
        self.text = self.text.replace("\r", "\n") if self._has_bare_returns else self.text
        self.newline = "\r\n" if "\r\n" in self.text[:10_000] else "\n"
        self._edits: dict[Span, list[Piece]] = {}

    @classmethod
    def read(cls, path: Path) -> "SourceText":
        return cls(path, read_bytes(path))

    @functools.cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\r\n?|\n", self.text))]

    def line(self, offset: int) -> int:
        return bisect.bisect_right(self.line_starts, offset)

    def error(self, offset: int, cause: str) -> DejaditError:
        return DejaditError(f"{self.name}, line {self.line(offset)}: {cause}")

    def replace(self, span: Span, *pieces: Piece) -> None:
        self._edits[span] = list(pieces)

    def insert(self, offset: int, *pieces: Piece) -> None:
        """After anything that was inserted there before."""
        self._edits.setdefault(Span(offset, offset), []).extend(pieces)

    def inserted(self, offset: int) -> list[Piece]:
        return self._edits.get(Span(offset, offset), [])

    def is_edited(self) -> bool:
        return bool(self._edits)

    def raw(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def render(self) -> str:
        return self.renderer()(Span(0, len(self.text)))

    def renderer(self) -> Callable[[Span], str]:
        """Gives any stretch with the edits so far."""
        # At one offset an insertion comes first, and then the widest replacement.
        spans = sorted(self._edits, key=lambda s: (s.start, s.start != s.end, -s.end))
        starts = [span.start for span in spans]
        return lambda part: self._render(part, spans, starts, None)

    def rewrite(self, text: str) -> None:
        """In the place of the whole, and of all edits."""
        self._edits = {Span(0, len(self.text)): [text]}

    def _render(
        self, part: Span, spans: Sequence[Span], starts: list[int], within: Span | None
    ) -> str:
        pieces, position = [], part.start
        for n in range(
            bisect.bisect_left(starts, part.start), bisect.bisect_right(starts, part.end)
        ):
            span = spans[n]
            on_edge = within and span.start == span.end and span.start in part
            if span.start < position or span.end > part.end or span == within or on_edge:
                continue
            pieces.append(self.text[position : span.start])
            for piece in _flattened(self._edits[span]):
                pieces.append(
                    piece if isinstance(piece, str) else self._render(piece, spans, starts, span)
                )
            position = span.end
        return "".join(pieces) + self.text[position : part.end]

    def save(self, errors: str = "strict") -> bytes:
        """In the file's own encoding if that can hold the text, and else in UTF-8."""
        if not self._edits:
            return self._content
        text = self.render().replace("\n", "\r" if self._has_bare_returns else "\n")
        if self._content.startswith(codecs.BOM_UTF16_BE):
            return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
        try:
            return text.encode(self.encoding, errors)
        except UnicodeEncodeError:
            return text.encode("utf-8-sig")
