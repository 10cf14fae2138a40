"""The titles and descriptions in a page's front matter, which is YAML or TOML."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from dejadit.errors import DejaditError
from dejadit.formats.documents import yaml_tree
from dejadit.formats.documents.base import Mark, Slot, SlotBlock
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import Segment

_FRONT = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_NAMES = ("title", "subtitle", "description", "summary", "sidebar_label", "linkTitle")
_TOML = re.compile(rf"""^({"|".join(_NAMES)}) *= *("(?:[^"\\\n]|\\.)+"|'[^'\n]+')""", re.MULTILINE)


def read(source: SourceText) -> tuple[list[Slot], int]:
    """Its slots, and where the page itself starts."""
    if not (front := _FRONT.match(source.text)):
        return [], 0
    inside = Span(*front.span(2))
    if front[1] == "+++":
        return list(_toml(source, inside)), front.end()
    try:
        roots = yaml_tree.parse(source, inside)
    except DejaditError:  # Some sites are lenient, or read it as a template first.
        return [], front.end()
    if roots and roots[0].text:  # It is a heading below a rule.
        return [], 0
    values = ((n, v) for root in roots for n, v in root.members.items() if n in _NAMES)
    return [
        _slot(
            source,
            name,
            value.start,
            value.span,
            value.text,
            partial(yaml_tree.written, source, value),
        )
        for name, value in values
        if value.text
    ], front.end()


def _toml(source: SourceText, inside: Span) -> Iterator[Slot]:
    for found in _TOML.finditer(source.text, *inside):
        with suppress(tomllib.TOMLDecodeError):
            text, write = tomllib.loads(found[0])[found[1]], partial(json.dumps, ensure_ascii=False)
            yield _slot(source, found[1], found.start(), Span(*found.span(2)), text, write)


def _slot(
    source: SourceText, name: str, start: int, span: Span, text: str, write: Callable[[str], str]
) -> Slot:
    def fill(target: Segment, mark: Mark) -> None:
        source.replace(span, write(target.text))

    block = SlotBlock(source, Span(start, span.end), name)
    return Slot("", Segment(text), fill, line=source.line(start), block=block)
