"""Memories as tables: source, target and an optional context, with or without a header."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from dejadit.errors import DejaditError
from dejadit.formats import table
from dejadit.formats.entry import Entry, Skipped, check_region
from dejadit.formats.headers import (
    HEADER_WITHIN,
    ROLES,
    Header,
    declared,
    find_header,
    named_columns,
)
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment

HAS_DATES = False


def languages(path: Path) -> tuple[str | None, str | None]:
    found = (declared(list(itertools.islice(s, HEADER_WITHIN))) for s in table.read_sheets(path))
    return next(filter(any, found), (None, None))


def read(path: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    for sheet in sheets(path, wanted):
        if isinstance(sheet, Skipped):
            yield sheet
            continue
        header, first, rest = sheet
        columns = named_columns(header, wanted, path) if header else _leading_columns(first, path)
        check_region(path, header.tag_of(columns[1]) if header else None, wanted)
        for line, cells in itertools.chain(first, rest):
            if header and line <= header.line:
                continue
            if not header and any(cells[columns[2] + 1 :]):
                yield Skipped(str(path), line, "it has more than three cells")
                continue
            source, target, context = table.pick(cells, columns)
            yield Entry(Segment(source), Segment(target), context, line=line)


class Sheet(NamedTuple):
    header: Header | None
    first: list[table.Row]
    rest: Iterator[table.Row]


def sheets(path: Path, wanted: Languages) -> Iterator[Sheet | Skipped]:
    """Where some sheets' headers name the languages, the others are notes or other languages."""
    found = []
    for rows in table.read_sheets(path):
        first = list(itertools.islice(rows, HEADER_WITHIN))
        found.append(Sheet(find_header(first), first, rows))
    fitting = [sheet for sheet in found if sheet.header and sheet.header.serves(wanted)]
    for number, sheet in enumerate(found, 1):
        if any(sheet is each for each in fitting or found[:1]):
            yield sheet
        else:
            yield Skipped(str(path), 1, f"sheet {number} has no header that names {wanted}")


def _leading_columns(rows: list[table.Row], path: Path) -> list[int]:
    """With no header: the first three columns that are in use."""
    margin = min(
        (next(i for i, c in enumerate(cells) if c.strip()) for _, cells in rows), default=0
    )
    if len(rows) > 1 and all(cells[margin].isdigit() and len(cells) > 2 for _, cells in rows):
        raise DejaditError(
            f"{path}, line {rows[0][0]}: the first column holds numbers. Add a header row that "
            "names the 'source' and 'target' columns."
        )
    return [margin, margin + 1, margin + 2]


def write(path: Path, pair: Languages, entries: Callable[[], Iterable[Entry]]) -> None:
    def rows() -> Iterator[list[str]]:
        for entry in entries():
            cells = [entry.source.text, entry.target.text]
            yield [*cells, entry.context] if entry.context else cells

    # A first unit that looks like a header needs a real one above it.
    first = list(enumerate(itertools.islice(rows(), HEADER_WITHIN)))
    header = [list(ROLES)] if find_header(first) else []
    table.write_rows(path, lambda: itertools.chain(header, rows()))
