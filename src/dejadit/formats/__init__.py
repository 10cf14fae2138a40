"""File formats. One module per format; this is the list of them."""

import importlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, cast

from dejadit.errors import DejaditError
from dejadit.formats.documents import XLIFF
from dejadit.formats.entry import Entry, Languages, Skipped
from dejadit.formats.reading import extension
from dejadit.formats.table import DELIMITED, WORKBOOKS

_READERS = {".tmx": "tmx", ".po": "gettext", ".mo": "gettext"}
_READERS |= dict.fromkeys((*DELIMITED, *WORKBOOKS), "tsv")
_READERS |= dict.fromkeys(XLIFF, "bilingual")
_KEYED = (".json", ".arb", ".xml")  # One language a file, so that they come in pairs.
_READERS |= dict.fromkeys(_KEYED, "bilingual")
_WRITERS = {".tmx": "tmx", ".tsv": "tsv"}


class MemoryReader(Protocol):
    def languages(self, path: Path) -> tuple[str | None, str | None]:
        """The source and target language, as far as the file says them."""

    def read(self, path: Path, wanted: Languages) -> Iterator[Entry | Skipped]: ...


class MemoryWriter(Protocol):
    def write(self, path: Path, pair: Languages, entries: Callable[[], Iterable[Entry]]) -> None:
        """Write the entries, which a format may ask for more than once."""


def is_memory_file(path: Path) -> bool:
    return extension(path) in _READERS


def is_keyed(path: Path) -> bool:
    return extension(path) in _KEYED


def pair_up(paths: Sequence[Path]) -> list[tuple[Path, Path | None]]:
    """Each file, with its translation if it is of a format that holds one language."""
    pairs, remaining = [], iter(paths)
    for path in remaining:
        partner = next(remaining, path) if is_keyed(path) else None
        if partner and (partner == path or extension(partner) != extension(path)):
            raise DejaditError(f"{path} holds one language. Name the translated file after it.")
        pairs.append((path, partner))
    return pairs


def memory_reader(path: Path) -> MemoryReader:
    return cast(MemoryReader, _module(_READERS, path, extension(path), "import"))


def memory_writer(path: Path) -> MemoryWriter:
    return cast(MemoryWriter, _module(_WRITERS, path, path.suffix.lower(), "export"))


def _module(modules: dict[str, str], path: Path, ending: str, verb: str) -> object:
    if ending not in modules:
        raise DejaditError(f"Cannot {verb} {path}: its name must end in {', '.join(modules)}.")
    return importlib.import_module(f"{__name__}.{modules[ending]}")
