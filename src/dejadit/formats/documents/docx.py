"""Word documents."""

import functools
import re
from collections.abc import Iterator

from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.documents.office import OfficeDocument, proofing_tag
from dejadit.formats.documents.package import Package
from dejadit.formats.documents.runs import Markup, Paragraph, TextRun
from dejadit.formats.documents.source_text import Span
from dejadit.formats.documents.xml_tree import Node, escape
from dejadit.text.languages import identity
from dejadit.text.segment import ANCHOR, CodeKind

_PARTS = re.compile(r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml")
_STYLES = "word/styles.xml"
_WRAPPERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "sdtContent")
_UNSEEN = re.compile(r"<\w+:(?:lang|noProof)\b[^>]*/>|</?\w+:rPr\s*/?>")
_LANGUAGE = re.compile(r"<(\w+):lang\b([^>]*)/>")
_CHARACTERS = {"tab": "\t", "noBreakHyphen": "‑", "softHyphen": "", "lastRenderedPageBreak": ""}
_WORD_LIKE = ("sym", "fldSimple", "oMath", "object", "field")
# Word keeps a language for each kind of script.
_ATTRIBUTES = dict.fromkeys(("Jpan", "Kore", "Hans", "Hant"), "eastAsia")
_ATTRIBUTES |= dict.fromkeys(("Arab", "Hebr", "Thai", "Deva"), "bidi")


def read(options: ReadOptions) -> Document:
    package, slots = Package(options.path), []
    files = {n: package.part(n) for n in (package.main(), *filter(_PARTS.fullmatch, package.names))}
    for file in files.values():
        paragraphs = (node for node in file.root.find("p") if node.prefix == file.root.prefix)
        slots += [slot for node in paragraphs for slot in _Paragraph(file, node).slots()]
    document = OfficeDocument.of(package, files, slots)
    if options.target:
        finish = functools.partial(_with_language, options.target)
        document.save = functools.partial(package.save, finish, [*files, _STYLES])
    return document


def _with_language(language: str, xml: str) -> str:
    """All of its text is now in the target language, and is to be proofed as that."""
    name = _ATTRIBUTES.get(identity(language)[1], "val")

    def changed(found: re.Match[str]) -> str:
        others = re.sub(rf'\s+\w+:{name}="[^"]*"', "", found[2])
        return f'<{found[1]}:lang {found[1]}:{name}="{proofing_tag(language)}"{others}/>'

    def default(found: re.Match[str]) -> str:
        return found[0] if ":lang " in found[0] else f"{found[1]}<{found[3]}:lang/>{found[2]}"

    xml = re.sub(r"(?s)(<\w+:rPrDefault>\s*<\w+:rPr>.*?)(</(\w+):rPr>)", default, xml, count=1)
    return _LANGUAGE.sub(changed, xml)


class _Paragraph(Paragraph):
    def look(self, style: str) -> str:
        return _UNSEEN.sub("", style).strip()

    def write(self, run: TextRun) -> str:
        w, name = self.prefix, {"\t": "tab", "\n": "br"}.get(run.text)
        inner = f"<{w}{name}/>" if name else f'<{w}t xml:space="preserve">{escape(run.text)}</{w}t>'
        return f"<{w}r>{run.style}{inner}</{w}r>"

    def walk(self, nodes: list[Node]) -> Iterator[TextRun | Markup]:
        skipped = 0
        for number, node in enumerate(nodes):
            if number < skipped or node.name == "proofErr":
                continue
            inner = [c for c in node.elements() if not c.name.endswith("Pr")]
            if end := _field_end(nodes, number):
                yield from self._field(nodes[number : (skipped := end)])
            elif node.name == "r":
                yield from self._run(node)
            elif node.name in _WRAPPERS and inner:
                yield from self._around(node, node.name, node.span, inner)
            else:
                yield _atom(node, node.name, [node.span])

    def _around(
        self, node: Node, name: str, whole: Span, inner: list[Node]
    ) -> Iterator[TextRun | Markup]:
        yield Markup(CodeKind.OPEN, node, name, [Span(whole.start, inner[0].opening.start)])
        yield from self.walk(inner)
        yield Markup(CodeKind.CLOSE, node, "", [Span(inner[-1].closing.end, whole.end)])

    def _field(self, runs: list[Node]) -> Iterator[TextRun | Markup]:
        """Word works out a field's text itself, except for a link's."""
        marks = [n for n, run in enumerate(runs) if _field_mark(run) == "separate"]
        whole, inner = (
            Span(runs[0].opening.start, runs[-1].closing.end),
            runs[marks[0] + 1 : -1] if marks else [],
        )
        if inner and "HYPERLINK" in "".join(run.text() for run in runs[: marks[0]]):
            yield from self._around(runs[0], "link", whole, inner)
        else:
            yield _atom(runs[0], "field", [whole])

    def _run(self, run: Node) -> Iterator[TextRun | Markup]:
        properties = run.child("rPr")
        style = self.file.raw(properties.span) if properties else ""
        for node in run.elements():
            if node.name == "t" or node.name in _CHARACTERS:
                if text := _CHARACTERS.get(node.name, node.text()):
                    yield TextRun(text, style)
            elif node.name == "br" and not node.attributes:
                yield TextRun("\n", style)
            elif node is not properties:
                yield _atom(node, node.name, [f"<{run.tag}>{style}", node.span, f"</{run.tag}>"])


def _atom(node: Node, name: str, pieces: list[str | Span]) -> Markup:
    return Markup(CodeKind.STANDALONE, node, name if name in _WORD_LIKE else ANCHOR, pieces)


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
