"""Rows of cells from delimited text, as scripts write it and as spreadsheets save it."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.reading import open_text
from dejadit.formats.registry import CSV, TABLES, WORKBOOKS, format_of

Row = tuple[int, list[str]]  # The line on which it starts, and its cells.

_SEPARATORS = "\t;,|"
_SAMPLE_LINES = 200
_MAX_LINE = 1_000_000
_HINT = re.compile("sep=.")  # Excel's first line.
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
# What a spreadsheet would run. A leading apostrophe keeps it text, and reading takes that off.
_FORMULA = r"'*\s*(?:=|[-+@].*(?:\w\(|\|.*!))"
_NEEDS_GUARD = re.compile(_FORMULA, re.DOTALL)
_GUARDED = re.compile("'" + _FORMULA, re.DOTALL)


def is_table(path: Path) -> bool:
    return format_of(path, unzipped=True) in TABLES


def find_columns(cells: Sequence[str], headings: Mapping[str, re.Pattern[str]]) -> dict[str, int]:
    """The column of each role whose heading, in any case, is in this row."""
    return {
        role: column
        for column, cell in reversed(list(enumerate(cells)))
        for role, pattern in headings.items()
        if pattern.fullmatch(" ".join(cell.casefold().split()))
    }


def pick(cells: Sequence[str], columns: Sequence[int]) -> list[str]:
    return [cells[column] if 0 <= column < len(cells) else "" for column in columns]


def read_sheets(path: Path) -> list[Iterator[Row]]:
    """For each sheet that holds text, the rows that do."""
    if format_of(path, unzipped=True) not in WORKBOOKS:
        return [_delimited_rows(path)]
    from dejadit.formats import spreadsheet

    return [iter(rows) for rows in spreadsheet.read_sheets(path).values() if rows]


def read_rows(path: Path) -> Iterator[Row]:
    """Those of the first sheet."""
    return next(iter(read_sheets(path)), iter(()))


def _delimited_rows(path: Path) -> Iterator[Row]:
    separator, quoted = dialect(path)
    rows = _split(_lines(path, "Importing"), separator, quoted, path)
    for line, cells in rows:
        if any(map(str.strip, cells)) and not (
            line == 1 and _HINT.fullmatch(separator.join(cells))
        ):
            yield line, [c[1:] if c[:1] == "'" and _GUARDED.match(c) else c for c in cells]


def has_columns(path: Path) -> bool:
    """Whether a text file is a table. Prose has commas too, but a space after each."""
    lines = [
        line for line in itertools.islice(_lines(path, "Checking"), _SAMPLE_LINES) if line.strip()
    ]
    parted = [line for line in lines if re.search(r"\S\t|[;|]|,(?![\s\d])", line)]
    return 2 * len(parted) > len(lines) or not lines


def dialect(path: Path) -> tuple[str, bool]:
    """The separator, and whether quotation marks wrap cells."""
    separator = _separator(path)
    return separator, separator != "\t" or _is_quoted(_lines(path, "Checking"))


def _lines(path: Path, label: str) -> Iterator[str]:
    with open_text(path, label) as text:
        for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
            if len(line) == _MAX_LINE:
                raise DejaditError(f"{path}, line {number}: longer than {_MAX_LINE:,} characters.")
            yield line


def _split(lines: Iterable[str], separator: str, quoted: bool, path: Path) -> Iterator[Row]:
    if not quoted:
        yield from enumerate((line.rstrip("\r\n").split(separator) for line in lines), 1)
        return
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DejaditError(
            f"{path}, line {line}: a quoted cell is cut off or malformed ({error}). "
            "Save the file again from a spreadsheet."
        ) from error


def _separator(path: Path) -> str:
    """The separator that gives the most rows of one width. Prose holds commas, but never tabs."""
    text = "".join(itertools.islice(_lines(path, "Checking"), _SAMPLE_LINES))
    sample = [line for line in re.split("[\r\n]", _QUOTED_CELL.sub("x", text)) if line.strip()]

    def agreement(separator: str) -> int:
        widths = [line.count(separator) for line in sample]
        return max((widths.count(width) for width in set(widths) - {0}), default=0)

    if format_of(path, unzipped=True) is not CSV and (
        agreement("\t") or not sample or text.count("\t") > 1
    ):
        return "\t"
    return max(_SEPARATORS, key=agreement)


def _is_quoted(lines: Iterable[str]) -> bool:
    """Whether tab-separated text was saved by a spreadsheet.

    Plain TSV has no quoting, and its quotation marks are text. A spreadsheet wraps every cell that
    holds one, so a single mark anywhere else settles it.
    """
    pending = ""
    for line in lines:
        if not pending and '"' not in line:
            continue
        pending += line
        if pending.count('"') % 2 == 0:
            cells = _QUOTED_CELL.sub("\0", pending).rstrip("\r\n").split("\t")
            if any("\0" in cell and cell != "\0" for cell in cells):
                return False
            pending = ""
        elif len(pending) > csv.field_size_limit():
            return False
    return not pending


def write_rows(path: Path, rows: Callable[[], Iterable[list[str]]]) -> None:
    """Write plain TSV if that reads back the same, and otherwise quote as spreadsheets do."""

    def guarded() -> Iterator[list[str]]:
        return map(guard, rows())

    def plain() -> Iterator[str]:
        return ("\t".join(cells) + "\n" for cells in guarded())

    multiline = any(re.search("[\t\r\n]", cell) for cells in rows() for cell in cells)
    with path.open("w", encoding="utf-8", newline="") as file:
        if multiline or _is_quoted(plain()):
            for cells in guarded():
                file.write("\t".join(map(quote, cells)) + "\n")
        else:
            file.writelines(plain())


def write_csv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark.
        csv.writer(file).writerows(map(guard, rows))


def guard(cells: Sequence[str]) -> list[str]:
    return ["'" + cell if _NEEDS_GUARD.match(cell) else cell for cell in cells]


def quote(cell: str, separator: str = "\t") -> str:
    needed = re.search(f'["\r\n{re.escape(separator)}]', cell)
    return '"' + cell.replace('"', '""') + '"' if needed else cell
