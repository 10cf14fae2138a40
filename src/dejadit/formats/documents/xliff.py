"""XLIFF of any version, SDLXLIFF and MQXLIFF."""

from dejadit.errors import DejaditError
from dejadit.formats.documents import xliff1, xliff2
from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.documents.source_text import SourceText
from dejadit.formats.documents.xml_tree import XmlFile


def read(options: ReadOptions) -> Document:
    file = XmlFile(SourceText.read(options.path))
    if file.root.name != "xliff":
        raise DejaditError(f"{options.path} is not XLIFF: it starts with <{file.root.tag}>.")
    version = xliff2 if file.root.get("version").startswith("2") else xliff1
    slots, languages = version.read(file, options.target)
    return Document(slots, file.save, languages, bilingual=True)
