"""Word documents. A paragraph is a segment; a run that differs from its paragraph is a pair."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from dejadit.formats.documents.base import Block, Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.office import OfficeDocument
from dejadit.formats.documents.package import Package
from dejadit.formats.documents.source_text import Piece, Span
from dejadit.formats.documents.xml_tree import Node, XmlFile, escape
from dejadit.text.segment import ANCHOR, Code, CodeKind, Segment

_PARTS = re.compile(r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml")
_WRAPPERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "sdtContent")
_UNSEEN = re.compile(r"<\w+:(?:lang|noProof)\b[^>]*/>")  # Differences that do not show.
_CHARACTERS = {"tab": "\t", "noBreakHyphen": "‑", "softHyphen": "", "lastRenderedPageBreak": ""}
_WORD_LIKE = ("sym", "fldSimple", "oMath", "object", "field")
_STYLE = "style"


def read(options: ReadOptions) -> Document:
    package, slots = Package(options.path), []
    files = {n: package.part(n) for n in (package.main(), *filter(_PARTS.fullmatch, package.names))}
    for file in files.values():
        paragraphs = (node for node in file.root.find("p") if node.prefix == file.root.prefix)
        slots += [slot for node in paragraphs for slot in _Paragraph(file, node).slots()]
    return OfficeDocument.of(package, files, slots)


class _Paragraph:
    def __init__(self, file: XmlFile, node: Node) -> None:
        self._file, self._w, self._block = file, node.prefix, Block(file.source, node.span)
        self._children = [child for child in node.elements() if child.name != "pPr"]
        self._items = list(self._walk(self._children))
        self._styles: dict[int, str] = {}
        self._inline = Inline(file.source)

    def slots(self) -> Iterator[Slot]:
        texts = [(item, style) for item, style in self._items if isinstance(item, str)]
        if not any(text.strip() for text, _ in texts):
            return
        weights: Counter[str] = Counter()
        for text, style in texts:
            weights[_look(style)] += len(text)
        # Unformatted text is the ground even where there is little of it.
        common = "" if weights[""] else weights.most_common(1)[0][0]
        self._base = next(style for _, style in texts if _look(style) == common)
        for look, group in itertools.groupby(
            self._items, lambda i: _look(i[1]) if isinstance(i[0], str) else None
        ):
            self._add(list(group), look is not None and look != common)
        yield Slot("", self._inline.segment(), self._fill, block=self._block)

    def _add(self, items: list[tuple["str | _Markup", str]], styled: bool) -> None:
        key = len(self._inline.parts)
        if styled:
            self._inline.code(CodeKind.OPEN, key, type=_STYLE)
            self._styles[len(self._inline.ids)] = items[0][1]
        for item, _ in items:
            if isinstance(item, str):
                self._inline.parts.append(item)
            else:
                self._inline.code(item[0], item[1], *item[3], type=item[2])
        if styled:
            self._inline.code(CodeKind.CLOSE, key)

    def _walk(self, nodes: list[Node]) -> Iterator[tuple["str | _Markup", str]]:
        skipped = 0
        for number, node in enumerate(nodes):
            if number < skipped or node.name == "proofErr":
                continue
            if end := _field_end(nodes, number):
                yield from self._field(nodes[number : (skipped := end)])
            elif node.name == "r":
                yield from self._run(node)
            elif node.name in _WRAPPERS and (
                inner := [c for c in node.elements() if not c.name.endswith("Pr")]
            ):
                yield (
                    (
                        CodeKind.OPEN,
                        node,
                        node.name,
                        [Span(node.opening.start, inner[0].opening.start)],
                    ),
                    "",
                )
                yield from self._walk(inner)
                yield (
                    (CodeKind.CLOSE, node, "", [Span(inner[-1].closing.end, node.closing.end)]),
                    "",
                )
            else:
                yield _atom(node, node.name, [node.span]), ""

    def _field(self, runs: list[Node]) -> Iterator[tuple["str | _Markup", str]]:
        """Word works out a field's text itself, except for a link's."""
        marks = [n for n, run in enumerate(runs) if _field_mark(run) == "separate"]
        if marks and "HYPERLINK" in "".join(run.text() for run in runs[: marks[0]]):
            yield (
                (
                    CodeKind.OPEN,
                    runs[0],
                    "link",
                    [Span(runs[0].opening.start, runs[marks[0]].closing.end)],
                ),
                "",
            )
            yield from self._walk(runs[marks[0] + 1 : -1])
            yield (CodeKind.CLOSE, runs[0], "", [runs[-1].span]), ""
        else:
            yield _atom(runs[0], "field", [Span(runs[0].opening.start, runs[-1].closing.end)]), ""

    def _run(self, run: Node) -> Iterator[tuple["str | _Markup", str]]:
        properties = run.child("rPr")
        style = self._file.raw(properties.span) if properties else ""
        for node in run.elements():
            if node.name == "t" or node.name in _CHARACTERS:
                if text := _CHARACTERS.get(node.name, node.text()):
                    yield text, style
            elif node.name == "br" and not node.attributes:
                yield "\n", style
            elif node is not properties:
                yield (
                    _atom(node, node.name, [f"<{run.tag}>{style}", node.span, f"</{run.tag}>"]),
                    "",
                )

    def _fill(self, target: Segment, mark: Mark) -> None:
        pieces: list[Piece] = []
        w, style = self._w, self._base
        for part in target.parts():
            if isinstance(part, Code):
                if part.id in self._styles:
                    style = self._styles[part.id] if part.kind is CodeKind.OPEN else self._base
                pieces += self._inline.write(Segment("", (Code(0, part.kind, part.id),)), escape)
                continue
            opening, text = f'<{w}t xml:space="preserve">', escape(part)
            for character, name in (("\t", "tab"), ("\n", "br")):
                text = text.replace(character, f"</{w}t><{w}{name}/>{opening}")
            pieces.append(f"<{w}r>{style}{opening}{text}</{w}t></{w}r>")
        whole = Span(self._children[0].opening.start, self._children[-1].closing.end)
        self._file.source.replace(whole, *pieces)


_Markup = tuple[
    CodeKind, Node, str, list[str | Span]
]  # Kind, identity, type, and how it is written.


def _atom(node: Node, name: str, pieces: list[str | Span]) -> _Markup:
    return CodeKind.STANDALONE, node, name if name in _WORD_LIKE else ANCHOR, pieces


def _look(style: str) -> str:
    return re.sub(r"</?\w+:rPr\s*/?>", "", _UNSEEN.sub("", style)).strip()


def _field_mark(run: Node) -> str:
    mark = run.child("fldChar") if run.name == "r" else None
    return mark.get("fldCharType") if mark else ""


def _field_end(nodes: list[Node], start: int) -> int:
    """Just past the field that begins here, if one does and it ends among these nodes."""
    depth = 0
    for number in range(start, len(nodes)):
        depth += {"begin": 1, "end": -1}.get(_field_mark(nodes[number]), 0)
        if depth <= 0:
            return number + 1 if number > start else 0
    return 0
