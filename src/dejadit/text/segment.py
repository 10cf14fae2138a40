"""A segment: plain text, plus typed inline codes at offsets into it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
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


def linked(source: Segment, target: Segment) -> Segment:
    """Two files number their codes each on its own. This gives a target its source's numbers.

    Codes go together if their markup is the same, and else in order.
    """
    if not target.codes:
        return target
    unused, ids = _by_id(source), dict[int, int]()
    for likeness in (_markup, _kinds):
        for number, codes in _by_id(target).items():
            twins = (n for n, theirs in unused.items() if likeness(theirs) == likeness(codes))
            if number not in ids and (twin := next(twins, None)) is not None:
                ids[number] = twin
                del unused[twin]
    beyond = max((code.id for code in source.codes), default=0)
    codes = [replace(code, id=ids.get(code.id, beyond + code.id)) for code in target.codes]
    return Segment(target.text, tuple(codes))


def _by_id(segment: Segment) -> dict[int, list[Code]]:
    found: dict[int, list[Code]] = {}
    for code in segment.codes:
        found.setdefault(code.id, []).append(code)
    return found


def _markup(codes: Sequence[Code]) -> object:
    return [(code.kind, code.type, code.data) for code in codes]


def _kinds(codes: Sequence[Code]) -> object:
    return [(code.kind, code.type == ANCHOR) for code in codes]


def with_known_codes(source: Segment, target: Segment) -> Segment:
    known = {(code.id, code.kind) for code in source.codes}
    return Segment(target.text, tuple(c for c in target.codes if (c.id, c.kind) in known))


def stripped(segment: Segment) -> Segment:
    """Without the white space that is outside all its text and codes."""
    parts = segment.parts()
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if parts and isinstance(text := parts[end], str):
            parts[end] = strip(text)
    return build(parts)


def joined(segments: Sequence[Segment], renumber: bool = True) -> Segment:
    """With a space between them. Segments of different blocks may use the same ids."""
    parts: list[str | Code] = []
    ids: dict[tuple[int, int], int] = {}
    for number, segment in enumerate(segments):
        parts += [" "] * bool(number and not segments[number - 1].text[-1:].isspace())
        for part in segment.parts():
            if renumber and isinstance(part, Code):
                part = replace(part, id=ids.setdefault((number, part.id), len(ids) + 1))
            parts.append(part)
    return build(parts)


def as_segment(text: str | Segment) -> Segment:
    return Segment(text) if isinstance(text, str) else text
