"""Workbooks: XLSX, XLS and ODS in, XLSX out."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

import python_calamine

from dejadit.errors import DejaditError
from dejadit.formats.documents.package import Package
from dejadit.formats.entry import FORBIDDEN_CHARACTER
from dejadit.formats.reading import reading
from dejadit.formats.registry import XLS, format_of

MAX_CELLS = 20_000_000


def read_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """By sheet, the rows that hold text, each with its number."""
    if format_of(path) is not XLS:
        _check_size(Package(path), path)
    sheets = {}
    try:
        with reading(path), path.open("rb") as file:
            workbook = python_calamine.load_workbook(file)
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                rows = (list(map(_text, cells)) for cells in sheet.to_python(skip_empty_area=False))
                sheets[name] = [row for row in enumerate(rows, 1) if any(map(str.strip, row[1]))]
    except python_calamine.CalamineError as error:
        raise DejaditError(
            f"{path} is cut off or is no workbook ({error}). Save it again."
        ) from error
    return sheets


def _check_size(package: Package, path: Path) -> None:
    """A sheet is read as a full grid, so one far cell would take all memory."""
    for name in (name for name in package.names if "worksheets/" in name and name.endswith(".xml")):
        cells = re.findall(
            rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""", package.read(name)
        )
        columns = max(
            (column_number(letters.decode()) for letters in {c for c, _ in cells}), default=0
        )
        if columns * max((int(row[:9]) for _, row in cells), default=0) > MAX_CELLS:
            raise DejaditError(f"{path} has a sheet that spans over {MAX_CELLS:,} cells. Split it.")


def column_number(letters: str) -> int:
    """A is 1."""
    return functools.reduce(lambda number, letter: 26 * number + ord(letter) - ord("@"), letters, 0)


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def write_rating_sheet(path: Path, rows: Sequence[Sequence[str]]) -> None:
    """Columns of id, source and translation, and two that take only 1 to 4."""
    import openpyxl
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    for line, cells in enumerate(rows, 1):
        for column, text in enumerate(cells, 1):
            cell = sheet.cell(line, column, FORBIDDEN_CHARACTER.sub(" ", text) or None)
            cell.alignment, cell.font = (
                Alignment(wrap_text=True, vertical="top"),
                Font(bold=line == 1),
            )
            if text:
                cell.data_type = "s"  # Never a formula.
    for letter, width in zip("ABCDE", (15, 60, 60, 22, 22), strict=True):
        sheet.column_dimensions[letter].width = width
    levels = DataValidation("whole", "1", "4", allow_blank=True, showErrorMessage=True)
    levels.add(f"D2:E{len(rows)}")
    sheet.add_data_validation(levels)
    sheet.freeze_panes = "A2"
    workbook.save(path)
