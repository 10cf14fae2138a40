"""ICU messages: plural and select arguments, whose branches are texts of their own."""

from dataclasses import dataclass

import regex

from dejadit.errors import DejaditError

MAX_NESTING = 20
_HEAD = regex.compile(r"\{\s*[\w.]+\s*,\s*(plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?")
_SELECTOR = regex.compile(r"\s*(=?[\w.-]+)\s*\{")
_END = regex.compile(r"\s*\}")
_BRACES = regex.compile(r"''|'[{}][^']*'|[{}]")  # An apostrophe before a brace quotes it.


@dataclass(frozen=True)
class Branch:
    selector: str
    opening: str  # All from the previous branch's end to this one's text.
    text: str


@dataclass(frozen=True)
class Choice:
    start: int
    end: int
    kind: str
    head: str
    branches: tuple[Branch, ...]
    tail: str

    def write(self, branches: list[Branch]) -> str:
        return self.head + "".join(f"{b.opening}{b.text}}}" for b in branches) + self.tail


def choices(text: str) -> list[Choice]:
    """The outermost ones. What is not well-formed is left as text."""
    found: list[Choice] = []
    position = 0
    while head := _HEAD.search(text, position):
        choice, position = _read(text, head)
        found += [choice] if choice else []
    return found


def _read(text: str, head: "regex.Match[str]") -> tuple[Choice | None, int]:
    branches, position = [], head.end()
    while selector := _SELECTOR.match(text, position):
        end = _closing_brace(text, selector.end())
        branches.append(Branch(selector[1], selector[0], text[selector.end() : end]))
        position = min(end + 1, len(text))
    if not branches or not (tail := _END.match(text, position)):
        return None, position
    return Choice(head.start(), tail.end(), head[1], head[0], tuple(branches), tail[0]), tail.end()


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACES.finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.start()
        if depth > MAX_NESTING:
            raise DejaditError(f"The message {text[:30]!r}… nests over {MAX_NESTING} braces deep.")
    return len(text)
