"""Excel workbooks. A translation goes into its cell as a string; the rest is not touched."""

import re

from dejadit.errors import DejaditError
from dejadit.formats import headers, spreadsheet
from dejadit.formats.documents import sheet
from dejadit.formats.documents.base import Document, ReadOptions, Slot
from dejadit.formats.documents.package import Package
from dejadit.formats.documents.source_text import Span
from dejadit.formats.documents.xml_tree import Node, XmlFile, attributes, escape


def read(options: ReadOptions) -> Document:
    package = Package(options.path)
    links, listed = package.related(package.main()), package.part(package.main()).root.find("sheet")
    parts = {
        node.get("name"): links[node.get("id")][1] for node in listed if node.get("id") in links
    }
    slots: list[Slot] = []
    languages: tuple[str | None, str | None] = (None, None)
    errors = {}
    for name, rows in spreadsheet.read_sheets(options.path).items():
        try:
            slots += sheet.slots(f"{name}!", rows, options, _Cells(package.part(parts[name])).put)
        except DejaditError as error:  # Such as a sheet of notes.
            errors[name] = error
        languages = languages if any(languages) else headers.declared(rows)
    if errors and not slots:
        raise next(iter(errors.values()))
    skipped = [f"The sheet {name!r} was left out: {error}" for name, error in errors.items()]
    return Document(slots, package.save, languages, bilingual=True, skipped=skipped)


class _Cells:
    def __init__(self, file: XmlFile) -> None:
        self._file = file
        self._rows = {int(row.get("r") or n): row for n, row in enumerate(file.root.find("row"), 1)}

    def put(self, line: int, column: int, text: str) -> None:
        row, file = self._rows[line], self._file
        cells = {_column(cell, n): cell for n, cell in enumerate(row.elements("c"))}
        if column in cells and cells[column].child("f"):
            return  # A formula that shows nothing is still the user's work.
        left = max((n for n in cells if n <= column), default=None)
        name, x = f"{_letters(column)}{line}", row.prefix
        style = None if left is None else cells[left].get("s") or None
        value = f'<{x}is><{x}t xml:space="preserve">{escape(text)}</{x}t></{x}is>'
        cell = f"<{x}c{attributes(r=name, s=style, t='inlineStr')}>{value}</{x}c>"
        end = row.opening.end if left is None else cells[left].closing.end
        file.source.replace(cells[column].span if column in cells else Span(end, end), cell)
        # Readers trust these hints, which a new column would make wrong.
        file.set(row, {"spans": None})
        for dimension in file.root.elements("dimension"):
            file.source.replace(dimension.span)


def _column(cell: Node, position: int) -> int:
    number = spreadsheet.column_number(re.sub(r"\d", "", cell.get("r")))
    return number - 1 if number else position


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
