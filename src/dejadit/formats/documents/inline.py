"""Building a segment from a file's markup, and writing a translation with that same markup."""

import re
from collections.abc import Callable, Hashable

from dejadit.formats.documents.source_text import Piece, SourceText, Span
from dejadit.text.segment import Code, CodeKind, Segment, build


class Inline:
    """Give a target the `ids` of its source, and codes with the same key get the same id."""

    def __init__(self, source: SourceText, ids: dict[Hashable, int] | None = None) -> None:
        self._text = source.text
        self.ids = {} if ids is None else ids
        self.parts: list[str | Code] = []
        self._markup: dict[tuple[int, CodeKind], list[Piece]] = {}

    def code(self, kind: CodeKind, key: Hashable, *markup: str | Span, type: str = "") -> None:
        repeats = 0
        while (self.ids.get((key, repeats)), kind) in self._markup:
            repeats += 1
        number = self.ids.setdefault((key, repeats), len(self.ids) + 1)
        self._markup[number, kind] = list(markup)
        data = "".join(
            p if isinstance(p, str) else self._text[p.start : p.end][:200] for p in markup
        )
        self.parts.append(Code(0, kind, number, type, data))

    def learn(self, other: "Inline") -> None:
        self._markup = other._markup | self._markup

    def segment(self) -> Segment:
        return build(self.parts)

    def collapsed(self) -> Segment:
        """With white space as a browser shows it."""
        parts: list[str | Code] = []
        spaced = True
        for part in self.parts:
            if isinstance(part, str):
                part = re.sub(r"[ \t\r\n\f]+", " ", part).removeprefix(" " * spaced)
                spaced = part.endswith(" ") or (spaced and not part)
            elif part.kind is CodeKind.STANDALONE:
                spaced = False
            parts.append(part)
        return build(parts)

    def write(self, target: Segment, escape: Callable[[str], str]) -> list[Piece]:
        return [
            piece
            for part in target.parts()
            for piece in (
                [escape(part)] if isinstance(part, str) else self._markup[part.id, part.kind]
            )
        ]


def trimmed(text: str, span: Span) -> Span:
    part = text[span.start : span.end]
    start = span.start + len(part) - len(part.lstrip(" \t\r\n"))
    return Span(start, start + len(part.strip(" \t\r\n")))
