"""A table's header: the row that names its columns, by role or by language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats import table
from dejadit.text.languages import Languages, acceptable_tags, header_language

HEADER_WITHIN, _LONGEST = 5, 60
_KIND = r"(?:[ _-]?(?:text|segment|string|term|language))?"
ROLES = {
    "source": re.compile(
        rf"(?:source|src|original){_KIND}|msgid|term|quelle|quelltext|ausgangstext"
    ),
    "target": re.compile(
        rf"(?:target|tgt|trg|translation|translated|reference){_KIND}|msgstr|ziel|zieltext"
        "|übersetzung|traduction|cible"
    ),
    "context": re.compile(r"context|msgctxt|kontext"),
}
# These have their role only where no other column has.
_SECOND_BEST = {
    "context": re.compile(
        r"(?:string|message|resource)?[ _-]?(?:key|id|identifier)|name|schlüssel"
    ),
    "source": re.compile(r"text|value|string|message"),
}
_NOTES = re.compile(r"(?:comment|note|description|status|kind|type)s?")
_ROLE_AND_LANGUAGE = re.compile(r"(.+?) ?[(\[] ?(.+?) ?[)\]]|(\w+?)[ _:-]+(.+)")


@dataclass(frozen=True)
class Header:
    line: int
    roles: dict[str, int]
    languages: dict[str, int]

    @property
    def declared(self) -> tuple[str | None, str | None]:
        tags = sorted(self.languages, key=lambda t: self.languages[t] != self.roles.get("source"))
        return tags[0] if len(tags) > 1 else None, tags[1] if len(tags) == 2 else None

    def columns(self, wanted: Languages) -> list[int]:
        """By language; else by role, if that column names no other language; else -1."""
        found: list[int] = []
        for role, language in zip(("source", "target"), wanted, strict=True):
            free = [tag for tag, column in self.languages.items() if column not in found]
            by_role = self.roles.get(role, -1)
            tags = acceptable_tags(language, free)
            found.append(
                self.languages[tags[0]] if tags else -1 if self.tag_of(by_role) else by_role
            )
        return found

    def serves(self, wanted: Languages) -> bool:
        return -1 not in self.columns(wanted)

    def tag_of(self, column: int) -> str | None:
        return next((tag for tag, own in self.languages.items() if own == column), None)


def declared(rows: Sequence[table.Row]) -> tuple[str | None, str | None]:
    header = find_header(rows)
    return header.declared if header else (None, None)


def find_header(rows: Sequence[table.Row], fewest: int = 2) -> Header | None:
    """It may stand below a title. It names so many sides, or holds only headings."""
    above = 0  # Rows of several cells. A title may have two, but more than one such row is data.
    for line, cells in rows[:HEADER_WITHIN]:
        names = [" ".join(cell.casefold().split()) for cell in cells]
        if _is_header(header := _read(line, names), names, 2 if above else fewest):
            return header
        if (above := above + (sum(map(bool, names)) > 1)) > 1:
            break
    return None


def _heading(name: str) -> tuple[str | None, str | None]:
    """Its role and its language."""
    if role := _role(name):
        return role, None
    if len(name) > _LONGEST:
        return None, None
    if tag := header_language(name):
        return None, tag
    parts = [part for part in _groups(name) if part]
    for label, language in (parts, parts[::-1]) if parts else ():
        is_label = _role(label) or _SECOND_BEST["source"].fullmatch(label)
        if is_label and (tag := header_language(language)):
            return _role(label), tag
    return None, None


def _groups(name: str) -> Sequence[str]:
    found = _ROLE_AND_LANGUAGE.fullmatch(name)
    return found.groups() if found else ()


def _role(name: str) -> str | None:
    return next((role for role, pattern in ROLES.items() if pattern.fullmatch(name)), None)


def _read(line: int, names: Sequence[str]) -> Header:
    headings = list(enumerate(map(_heading, names)))
    roles = {role: column for column, (role, _) in reversed(headings) if role}
    tags = {tag: column for column, (_, tag) in headings if tag}
    if len(tags) > 2 or any(tag[:2] == "en" for tag in tags) or "source" in roles or "key" in names:
        # A first column called "id" holds keys, and not Indonesian.
        tags = {tag: n for tag, n in tags.items() if (names[n], n) != ("id", 0)}
    others = table.find_columns(names, _SECOND_BEST)
    if "context" in others and "source" in others and names[0] == "id":
        tags.pop("id", None)
    if len(tags) > 1:
        others.pop("source", None)
    if "source" in roles and "target" in roles and roles["source"] not in tags.values():
        tags = {}
    return Header(line, {r: n for r, n in others.items() if n not in tags.values()} | roles, tags)


def _is_header(header: Header, names: Sequence[str], fewest: int) -> bool:
    headings = [_heading(name) for name in names if name]
    if len(headings) > 1 and len(set(headings)) == 1 and any(headings[0]):
        return False  # "Source<TAB>Quelle" and "English<TAB>Englisch" are units.
    sides = {header.roles.get("source"), header.roles.get("target"), *header.languages.values()}
    if len(sides - {None}) > 1:
        return True
    # One language alone must be English or be spelt out: "No" and "It" are words, too.
    is_sure = any(tag == "en" or len(names[n]) > 2 for tag, n in header.languages.items())
    has_company = "context" in header.roles or any(map(_NOTES.fullmatch, names))
    if has_company:
        return is_sure or "source" in header.roles
    return fewest == 1 and (is_sure or "source" in map(_role, names))


def named_columns(header: Header, wanted: Languages, path: Path) -> list[int]:
    """Those of the source, the target and the context."""
    if not header.serves(wanted):
        cause = (
            f"the columns are {', '.join(header.languages)}, not {wanted}. Choose two of them, or"
            if len(header.languages) > 1
            else f"the header does not say which columns hold {wanted}. To say it,"
        )
        raise DejaditError(f"{path}, line {header.line}: {cause} head them 'source' and 'target'.")
    return [*header.columns(wanted), header.roles.get("context", -1)]
