"""File formats. One module for each, and one row in `registry.py`."""

import importlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Protocol, cast

from dejadit.errors import DejaditError
from dejadit.formats.entry import Entry, Skipped
from dejadit.formats.registry import endings, format_of
from dejadit.text.languages import Languages


class MemoryReader(Protocol):
    def languages(self, path: Path) -> tuple[str | None, str | None]:
        """The source and target language, as far as the file says them."""

    def read(self, path: Path, wanted: Languages) -> Iterator[Entry | Skipped]: ...


class MemoryWriter(Protocol):
    HAS_DATES: bool

    def write(self, path: Path, pair: Languages, entries: Callable[[], Iterable[Entry]]) -> None:
        """Write the entries, which a format may ask for more than once."""


def is_memory_file(path: Path) -> bool:
    return bool(format_of(path, unzipped=True).memory)


def memory_reader(path: Path) -> MemoryReader:
    if not (module := format_of(path, unzipped=True).memory):
        raise DejaditError(f"Cannot import {path}: its name must end in {endings('memory')}.")
    return cast(MemoryReader, importlib.import_module(f"{__name__}.{module}"))


def memory_writer(path: Path) -> MemoryWriter:
    if not format_of(path).exports:
        raise DejaditError(f"Cannot export {path}: its name must end in {endings('exports')}.")
    return cast(MemoryWriter, memory_reader(path))
