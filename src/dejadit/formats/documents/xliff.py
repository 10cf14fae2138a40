"""XLIFF of any version, SDLXLIFF and MQXLIFF."""

import re

from dejadit.errors import DejaditError
from dejadit.formats.documents import xliff1, xliff2
from dejadit.formats.documents.base import Document, ReadOptions, SlotBlock
from dejadit.formats.documents.source_text import SourceText
from dejadit.formats.documents.xml_tree import XmlFile

_ID = re.compile(r"""\sid\s*=\s*(?:"[^"]*"|'[^']*')""")


def read(options: ReadOptions) -> Document:
    file = XmlFile(SourceText.read(options.path))
    if file.root.name != "xliff":
        raise DejaditError(f"{options.path} is not XLIFF: it starts with <{file.root.tag}>.")
    version = xliff2 if file.root.get("version").startswith("2") else xliff1
    slots, languages = version.read(file, options.target)

    def adopt(_: Document, theirs: SlotBlock, ours: SlotBlock) -> str | None:
        """With its notes and states, under the id that it has here."""
        own, markup = _ID.search(file.raw(ours.span)), theirs.text.raw(theirs.span)
        return file.adopted(_ID.sub(lambda _: own[0], markup, count=1) if own else markup)

    return Document(slots, file.save, languages, bilingual=True, has_marks=True, adopt=adopt)
