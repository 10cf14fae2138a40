"""A segment: plain text, plus typed inline codes at offsets into it."""

from dataclasses import dataclass
from enum import StrEnum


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
