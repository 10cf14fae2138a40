"""Which cells of a sheet are translated, and into which."""

import re
from collections.abc import Callable, Iterator, Sequence

from dejadit.errors import DejaditError
from dejadit.formats import headers, table
from dejadit.formats.documents.base import Mark, ReadOptions, Slot
from dejadit.text.languages import acceptable_tags, is_other_region
from dejadit.text.segment import Segment

_KEY = re.compile(r"\d+|\w+(?:[._]\w+)+")
Put = Callable[[int, int, str], None]  # Line, column, text.


def slots(name: str, rows: Sequence[table.Row], options: ReadOptions, put: Put) -> Iterator[Slot]:
    if not rows:
        return
    top, source, target, context = _columns(rows, options)
    heading = next((cells for line, cells in rows if line == top), None)
    for line, cells in rows:
        text, existing, hint = table.pick(cells, (source, target, context))
        if line <= top or not text.strip():
            continue

        def fill(translation: Segment, mark: Mark, line: int = line) -> None:
            put(line, target, translation.text)
            if heading and not table.pick(heading, [target])[0].strip():
                put(top, target, options.columns[1] or options.target or "target")

        known = Segment(existing) if existing.strip() else None
        yield Slot(f"{name}{line}", Segment(text), fill, known, hint, line, reviewed=True)


def _columns(rows: Sequence[table.Row], options: ReadOptions) -> tuple[int, int, int, int]:
    """The header's line (or 0), and the columns of source, target and context."""
    header = headers.find_header(rows, fewest=1)
    top, roles = (header.line, dict(header.roles)) if header else (0, {})
    tags = header.languages if header else {}
    for role, language in (("source", options.source), ("target", options.target)):
        found = acceptable_tags(language, tags) if language else []
        if role == "target" and language:  # Another region's column is never written to.
            found = [tag for tag in found if not is_other_region(tag, language)]
        if found:
            roles[role] = tags[found[0]]
        elif language and roles.get(role) in tags.values():
            del roles[role]
    if not options.source and tags:
        roles.setdefault("source", next(iter(tags.values())))
    for role, name in zip(("source", "target"), options.columns, strict=True):
        if name:
            line, roles[role] = _named(rows, name, options, new=role == "target")
            top = max(top, line)
    width = max(
        len(cells) - next(i for i, c in enumerate(reversed(cells)) if c.strip())
        for _, cells in rows
    )
    if "source" not in roles and (top or width > 2 or _has_keys(rows)):
        cause = "does not say which column holds the source. Name it with --source-column"
        raise DejaditError(f"{options.path} {cause}.")
    source = roles.get("source", 0)
    target = roles.get("target", -1 if top or source else 1)
    if target == source:
        raise DejaditError(f"{options.path}: source and target are the same column. Name another.")
    return top, source, width if target < 0 else target, roles.get("context", -1)


def _has_keys(rows: Sequence[table.Row]) -> bool:
    """Whether the first column holds names such as "menu.save", or numbers, and no text."""
    below = [cells for _, cells in rows[1:]]
    return bool(below) and all(_KEY.fullmatch(cells[0]) and any(cells[1:]) for cells in below)


def _named(
    rows: Sequence[table.Row], name: str, options: ReadOptions, new: bool
) -> tuple[int, int]:
    """By heading, by letter or by number. A target heading that is not there is a new column."""
    for line, cells in rows[: headers.HEADER_WITHIN]:
        if (
            not name.isdigit()
            and len(name) > 1
            and (
                found := table.find_columns(
                    cells, {"": re.compile(re.escape(name.strip().casefold()))}
                )
            )
        ):
            return line, found[""]
    if re.fullmatch(r"[1-9]\d{0,2}|[A-Z]", name):
        return 0, int(name) - 1 if name.isdigit() else ord(name) - ord("A")
    if new:
        return 0, -1
    raise DejaditError(f"{options.path} has no column {name!r}. Its first row is {rows[0][1]}.")
