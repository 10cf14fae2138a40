"""A paragraph of an Office file as a segment. A run that differs from its paragraph is a pair."""

import itertools
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dejadit.formats.documents.base import Mark, Slot, SlotBlock
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.source_text import Piece, Span
from dejadit.formats.documents.xml_tree import Node, XmlFile
from dejadit.text.segment import Code, CodeKind, Segment

_STYLE, _BREAKS = "style", "\t\n"


class TextRun(NamedTuple):
    text: str
    style: str


class Markup(NamedTuple):
    kind: CodeKind
    node: Node
    type: str
    pieces: list[str | Span]


class Paragraph(ABC):
    def __init__(self, file: XmlFile, node: Node) -> None:
        self.file, self.prefix, self._block = file, node.prefix, SlotBlock(file.source, node.span)
        self._children = [child for child in node.elements() if not child.name.endswith("Pr")]
        self._items = list(self.walk(self._children))
        self._styles: dict[int, str] = {}
        self._inline = Inline(file.source)

    @abstractmethod
    def walk(self, nodes: list[Node]) -> Iterable[TextRun | Markup]: ...

    @abstractmethod
    def look(self, style: str) -> str:
        """Without the differences that do not show."""

    @abstractmethod
    def write(self, run: TextRun) -> str:
        """A tab or a line break comes as a run of its own."""

    def slots(self) -> Iterator[Slot]:
        runs = [
            item for item in self._items if isinstance(item, TextRun) and item.text not in _BREAKS
        ]
        if not any(run.text.strip() for run in runs):
            return
        weights: Counter[str] = Counter()
        for text, style in runs:
            weights[self.look(style)] += len(text)
        # Unformatted text is the ground even where there is little of it.
        common = "" if weights[""] else weights.most_common(1)[0][0]
        self._base = next(style for _, style in runs if self.look(style) == common)
        for look, group in itertools.groupby(self._items, self._look_of):
            self._add(list(group), look is not None and look != common)
        yield Slot("", self._inline.segment(), self._fill, block=self._block)

    def _look_of(self, item: TextRun | Markup) -> str | None:
        return (
            self.look(item.style)
            if isinstance(item, TextRun) and item.text not in _BREAKS
            else None
        )

    def _add(self, items: list[TextRun | Markup], styled: bool) -> None:
        key = len(self._inline.parts)
        if styled and isinstance(items[0], TextRun):
            self._inline.code(CodeKind.OPEN, key, type=_STYLE)
            self._styles[len(self._inline.ids)] = items[0].style
        for item in items:
            if isinstance(item, TextRun):
                self._inline.parts.append(item.text)
            else:
                self._inline.code(item.kind, item.node, *item.pieces, type=item.type)
        if styled:
            self._inline.code(CodeKind.CLOSE, key)

    def _fill(self, target: Segment, mark: Mark) -> None:
        """Each tab and line break keeps its own style."""
        breaks = (i.style for i in self._items if isinstance(i, TextRun) and i.text in _BREAKS)
        pieces: list[Piece] = []
        style = self._base
        for part in target.parts():
            if isinstance(part, Code):
                if part.id in self._styles:
                    style = self._styles[part.id] if part.kind is CodeKind.OPEN else self._base
                pieces += self._inline.write(Segment("", (Code(0, part.kind, part.id),)), str)
                continue
            for text in filter(None, re.split(f"([{_BREAKS}])", part)):
                pieces.append(
                    self.write(TextRun(text, next(breaks, style) if text in _BREAKS else style))
                )
        whole = Span(self._children[0].opening.start, self._children[-1].closing.end)
        self.file.source.replace(whole, *pieces)
