"""Files that are translated. One module for each format."""

import importlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from dejadit import paths
from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.registry import endings, format_of


def reader_name(path: Path) -> str:
    if not (name := format_of(path).document):
        advice = f"The formats are {endings('document')}. Give plain text on standard input."
        raise DejaditError(f"Cannot translate {path}. {format_of(path).advice or advice}")
    return name


def read(options: ReadOptions) -> Document:
    module = importlib.import_module(f"{__name__}.{reader_name(options.path)}")
    document: Document = module.read(options)
    seen: dict[str, int] = {}
    for number, slot in enumerate(document.slots, 1):
        slot.key = slot.key or str(number)
        seen[slot.key] = seen.get(slot.key, 0) + 1
        slot.key += f"#{seen[slot.key]}" * (seen[slot.key] > 1)
    return document


def read_content(options: ReadOptions, content: bytes) -> Document:
    """As if the file had this content."""
    with stored(options.path, content) as path:
        return read(replace(options, path=path))


@contextmanager
def stored(like: Path, content: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, like.name)
        with paths.staged(path) as scratch:
            scratch.write_bytes(content)
        yield path
