"""PowerPoint presentations: slides, tables, notes, diagrams and the titles of charts."""

import functools
import re
from collections.abc import Iterator

from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.documents.office import OfficeDocument, proofing_tag
from dejadit.formats.documents.package import Package
from dejadit.formats.documents.runs import Markup, Paragraph, TextRun
from dejadit.formats.documents.xml_tree import Node, escape
from dejadit.text.segment import CodeKind

_WITH_TEXT = ("notesSlide", "diagramData", "diagramDrawing", "chart")
_UNSEEN = re.compile(r'\s(?:lang|altLang|dirty|err|noProof|smtClean)="[^"]*"')
_LANGUAGE = re.compile(r'(<\w+:(?:rPr|endParaRPr)\b[^>]*?\slang=")[^"]*')


def read(options: ReadOptions) -> Document:
    package = Package(options.path)
    links, listed = package.related(package.main()), package.part(package.main()).root.find("sldId")
    ids = (
        value for node in listed for name, value in node.attributes.items() if name.endswith(":id")
    )
    names = []
    for slide in (links[each][1] for each in ids if each in links):
        names += [
            slide,
            *(name for kind, name in package.related(slide).values() if kind in _WITH_TEXT),
        ]
    files = {name: package.part(name) for name in names}
    slots = [
        s
        for file in files.values()
        for p in file.root.find("p")
        for s in _Paragraph(file, p).slots()
    ]
    document = OfficeDocument.of(package, files, slots)
    if options.target:
        finish = functools.partial(_LANGUAGE.sub, rf"\g<1>{proofing_tag(options.target)}")
        document.save = functools.partial(package.save, finish, files)
    return document


class _Paragraph(Paragraph):
    def look(self, style: str) -> str:
        return re.sub(r"<\w+:rPr\s*/>", "", _UNSEEN.sub("", style))

    def write(self, run: TextRun) -> str:
        a, style = self.prefix, re.sub(r'\serr="1"', "", run.style)
        if run.text == "\n":
            return f"<{a}br>{style}</{a}br>"
        return f"<{a}r>{style}<{a}t>{escape(run.text)}</{a}t></{a}r>"

    def walk(self, nodes: list[Node]) -> Iterator[TextRun | Markup]:
        for node in nodes:
            style = "".join(self.file.raw(each.span) for each in node.elements("rPr"))
            if node.name not in ("r", "br"):  # A field, or a formula.
                yield Markup(CodeKind.STANDALONE, node, node.name, [node.span])
            elif (
                text := "\n" if node.name == "br" else "".join(t.text() for t in node.elements("t"))
            ):
                yield TextRun(text, style)
