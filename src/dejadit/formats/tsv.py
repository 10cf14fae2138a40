"""Memories as tables: source, target and an optional context, with or without a header."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats import table
from dejadit.formats.entry import Entry, Skipped
from dejadit.text.languages import Languages, acceptable_tags, header_language
from dejadit.text.segment import Segment

HEADER_WITHIN = 5
_ROLES = {
    "source": re.compile(r"(source|src|original)([ _-]?(text|segment|string|term))?|msgid|term"),
    "target": re.compile(
        r"(target|tgt|trg|translation|reference)([ _-]?(text|segment|string|term))?|msgstr"
    ),
    "context": re.compile(r"context|msgctxt"),
}


@dataclass(frozen=True)
class Header:
    line: int
    roles: dict[str, int]
    languages: dict[str, int]


def languages(path: Path) -> tuple[str | None, str | None]:
    return declared(find_header(list(itertools.islice(table.read_rows(path), HEADER_WITHIN))))


def declared(header: Header | None) -> tuple[str | None, str | None]:
    tags = list(header.languages) if header else []
    return tags[0] if len(tags) > 1 else None, tags[1] if len(tags) == 2 else None


def read(path: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    rows = table.read_rows(path)
    first = list(itertools.islice(rows, HEADER_WITHIN))
    header = find_header(first)
    columns = named_columns(header, wanted, path) if header else _leading_columns(first, path)
    for line, cells in itertools.chain(first, rows):
        if header and line <= header.line:
            continue
        if not header and any(cells[columns[2] + 1 :]):
            yield Skipped(str(path), line, "it has more than three cells")
            continue
        source, target, context = table.pick(cells, columns)
        yield Entry(Segment(source), Segment(target), context, line=line)


def find_header(rows: Sequence[table.Row], fewest: int = 2) -> Header | None:
    """The header, which may stand below a title: it names so many roles or languages."""
    for line, cells in rows[:HEADER_WITHIN]:
        names = [cell.strip().casefold() for cell in cells]
        roles = table.find_columns(cells, _ROLES)
        tags = {tag: column for column, name in enumerate(names) if (tag := header_language(name))}
        if "source" in roles and ("target" in roles or fewest == 1):
            return Header(line, roles, {})
        if len(tags) > 2 or "en" in tags or "key" in names:
            # A first column called "id" holds keys, and not Indonesian.
            tags = {tag: n for tag, n in tags.items() if (tag, n) != ("id", 0)}
        # One language alone must be English or be spelt out: "No" and "It" are words, too.
        if len(tags) >= 2 or (
            fewest == 1 and any(t == "en" or len(names[n]) > 2 for t, n in tags.items())
        ):
            return Header(line, roles, tags)
        if sum(map(bool, names)) > 1:
            break  # Data has begun: a later "English<TAB>German" is a unit.
    return None


def named_columns(header: Header, wanted: Languages, path: Path) -> list[int]:
    context = header.roles.get("context", -1)
    if not header.languages:
        return [header.roles["source"], header.roles["target"], context]
    source, target = (acceptable_tags(language, header.languages) for language in wanted)
    if not source or not target or source[0] == target[0]:
        raise DejaditError(
            f"{path}, line {header.line}: the columns are {', '.join(header.languages)}, not "
            f"{wanted}. Choose two of them, or put a row 'source<TAB>target' at the top."
        )
    return [header.languages[source[0]], header.languages[target[0]], context]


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
    header = [list(_ROLES)] if find_header(first) else []
    table.write_rows(path, lambda: itertools.chain(header, rows()))
