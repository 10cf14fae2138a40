"""Files that are translated. One module per format; this is the list of them."""

import importlib
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Document, Request

XLIFF = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf")
FORMATS = {
    ending: module
    for module, endings in {
        "xliff": XLIFF,
        "po": (".po", ".pot"),
        "json_messages": (".json", ".arb"),
        "android": (".xml",),
        "html": (".html", ".htm", ".xhtml"),
        "markdown": (".md", ".markdown"),
        "docx": (".docx",),
        "srt": (".srt",),
        "delimited": (".csv", ".tsv"),
        "xlsx": (".xlsx",),
        "text": (".txt",),
    }.items()
    for ending in endings
}
# Read as lines of text, these would come out broken.
_NOT_TEXT = (
    ".pdf .doc .rtf .odt .pptx .xls .ods .tmx .tbx .mo .yaml .yml .properties .strings .resx .ts"
)


def format_of(path: Path) -> str:
    if path.suffix.lower() in _NOT_TEXT.split():
        raise DejaditError(f"Cannot translate {path}. The formats are {', '.join(FORMATS)}.")
    return FORMATS.get(path.suffix.lower(), "text")


def read(request: Request) -> Document:
    module = importlib.import_module(f"{__name__}.{format_of(request.path)}")
    document: Document = module.read(request)
    seen: dict[str, int] = {}
    for number, slot in enumerate(document.slots, 1):
        slot.key = slot.key or str(number)
        seen[slot.key] = seen.get(slot.key, 0) + 1
        slot.key += f"#{seen[slot.key]}" * (seen[slot.key] > 1)
    return document
