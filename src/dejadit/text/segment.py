"""A segment: plain text, plus typed inline codes at offsets into it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import regex

ANCHOR = "anchor"  # The type of a standalone code that marks a place and stands for no word.
# In a script with no spaces, a zero-width one parts words, and stays.
_INVISIBLE = regex.compile(r"[\xad\u2060]+|(?<=\p{Cased})[\u200b\ufeff]+(?=\p{Cased})")


class CodeKind(StrEnum):
    OPEN = "open"
    CLOSE = "close"
    STANDALONE = "standalone"


@dataclass(frozen=True, slots=True)
class Code:
    """Markup inside a segment, in terms that every file format shares.

    An opening and a closing code with one `id` are a pair. A code in a target has the `id` of
    its counterpart in the source.
    """

    offset: int
    kind: CodeKind
    id: int
    type: str = ""  # What it does, where the file says: "bold", "link".
    data: str = ""  # The native markup, where the file holds it: "<b>".


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    codes: tuple[Code, ...] = ()

    def is_blank(self) -> bool:
        return not self.codes and not self.text.strip()

    def parts(self) -> list[str | Code]:
        """Runs of text and codes, in reading order."""
        parts: list[str | Code] = []
        position = 0
        for code in self.codes:
            parts += [self.text[position : code.offset], code]
            position = code.offset
        return [part for part in (*parts, self.text[position:]) if part != ""]

    def is_nested(self) -> bool:
        opened = []
        for code in self.codes:
            if code.kind is CodeKind.OPEN:
                opened.append(code.id)
            elif code.kind is CodeKind.CLOSE and (not opened or opened.pop() != code.id):
                return False
        return True

    def shape(self) -> tuple[tuple[int, CodeKind, int], ...]:
        """The codes without their format: equal where two files mark up a text in the same way."""
        margin = len(self.text) - len(self.text.lstrip())
        numbers: dict[int, int] = {}
        return tuple(
            (max(code.offset - margin, 0), code.kind, numbers.setdefault(code.id, len(numbers)))
            for code in self.codes
        )

    def marked(self) -> str:
        """For people to read: each code as its own markup, or as <1>…</1> and <2/>."""
        forms = {CodeKind.OPEN: "<{}>", CodeKind.CLOSE: "</{}>", CodeKind.STANDALONE: "<{}/>"}
        return "".join(
            part if isinstance(part, str) else part.data or forms[part.kind].format(part.id)
            for part in self.parts()
        )


def build(parts: Iterable[str | Code]) -> Segment:
    """The segment of these runs of text and codes. The codes' own offsets are ignored."""
    texts, codes, length = [], [], 0
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
            length += len(part)
        else:
            codes.append(Code(length, part.kind, part.id, part.type, part.data))
    return Segment("".join(texts), tuple(codes))


def tag_fault(source: Segment, target: Segment) -> str | None:
    """What keeps a target's codes from standing for its source's."""
    if sorted((c.id, c.kind) for c in source.codes) != sorted((c.id, c.kind) for c in target.codes):
        return "needs each of the source's tags once"
    if source.is_nested() and not target.is_nested():
        return "has its tags in an order that does not nest"
    return None


def without_invisibles(segment: Segment) -> Segment:
    """Soft hyphens and the like, inside words. They only say where a line may break."""
    if segment.text.isascii() or not _INVISIBLE.search(segment.text):
        return segment
    return build(_INVISIBLE.sub("", p) if isinstance(p, str) else p for p in segment.parts())


def with_codes_of(own: Segment, source: Segment, target: Segment) -> Segment:
    """Another file's `target`, with the codes that `own` has where its `source` has that file's."""
    codes = {(a.id, a.kind): b for a, b in zip(source.codes, own.codes, strict=True)}
    return build(codes[p.id, p.kind] if isinstance(p, Code) else p for p in target.parts())


def as_segment(text: str | Segment) -> Segment:
    return Segment(text) if isinstance(text, str) else text
