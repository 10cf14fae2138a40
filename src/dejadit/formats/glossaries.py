"""Glossaries in TBX and in tables."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats import table, tsv
from dejadit.formats.documents.source_text import SourceText
from dejadit.formats.documents.xml_tree import Node, XmlFile
from dejadit.formats.entry import FORBIDDEN_CHARACTER, Skipped
from dejadit.formats.headers import Header, named_columns
from dejadit.formats.registry import CSV, TBX, TSV, format_of
from dejadit.text.languages import Languages, acceptable_tags, parse_tag
from dejadit.text.terms import Term, TermKind

_HEADINGS = {
    "status": re.compile("kind|(term |usage )?status|usage"),
    "type": re.compile("type"),
    "forbidden": re.compile("forbidden|blacklist(ed)?"),
    "keep": re.compile("keep|dnt|do[ -]not[ -]translate"),
}
_FORBIDDEN = re.compile(
    "forbid|deprecat|supersed|not ?(recommended|allowed|approved|preferred)|obsolete|prohibit"
    "|banned|reject|(do ?not|don['’]?t|never)[ _-]?use|avoid|blacklist|verboten|abgelehnt|veraltet"
    "|nicht verwenden|interdit|rejeté|à éviter|prohibido|vietato"
)
_ALLOWED = re.compile(
    "|(required|approved|preferred|admitted|allowed|accepted|recommended|standardi[sz]ed|final"
    "|finalized|validated|active|use|ok|yes|bevorzugt|erlaubt|freigegeben|zugelassen|approuvé)"
    "( ?term.*)?"
)
_log = logging.getLogger(__name__)
_YES = ("x", "1", "true", "yes", "y", "ja", "wahr")
_MAX_TERM = 500


def is_glossary_file(path: Path) -> bool:
    return format_of(path) is TBX or table.is_table(path)


def languages(path: Path) -> tuple[str | None, str | None]:
    if table.is_table(path):
        return tsv.languages(path)
    tags = list({tag: None for entry in _entries(path) for tag in entry})
    return (tags[0], tags[1]) if len(tags) == 2 else (None, None)


def read(path: Path, wanted: Languages) -> list[Term]:
    if not is_glossary_file(path):
        raise DejaditError(f"Cannot read {path} as a glossary: it must be TBX, CSV, TSV or XLSX.")
    terms = list(dict.fromkeys((_read_table if table.is_table(path) else _read_tbx)(path, wanted)))
    if not terms:
        raise DejaditError(
            f"{path} holds no terms from {wanted}. Check the file and the languages."
        )
    return terms


def checked_term(source: str, target: str, kind: TermKind) -> Term:
    source, target = " ".join(source.split()), " ".join(target.split())
    if not {"required": source and target, "forbidden": target, "keep": source}[kind]:
        raise DejaditError("A term needs a source and a target, unless it is kept or forbidden.")
    if max(len(source), len(target)) > _MAX_TERM or FORBIDDEN_CHARACTER.search(source + target):
        raise DejaditError(f"A term has at most {_MAX_TERM} characters, and no control character.")
    if kind == "keep" or (kind == "required" and source == target and not source.islower()):
        return Term(source, "", "keep")
    return Term(source, target, kind)


def write(path: Path, pair: Languages, terms: Iterable[Term]) -> None:
    rows = [[*pair, "kind"], *([term.source, term.target, term.kind] for term in terms)]
    if format_of(path) is CSV:
        table.write_csv(path, rows)
    elif format_of(path) is TSV:
        table.write_rows(path, lambda: rows)
    else:
        raise DejaditError(f"Cannot export {path.name}: its name must end in .csv or .tsv.")


def _read_table(path: Path, wanted: Languages) -> Iterator[Term]:
    for sheet in tsv.sheets(path, wanted):
        if isinstance(sheet, Skipped):
            _log.warning("%s: %s, so it was left out.", path, sheet.reason)
        else:
            yield from _read_sheet(path, sheet.header, [*sheet.first, *sheet.rest], wanted)


def _kind(status: str) -> TermKind | None:
    """None for a status that is not known, which is never taken to mean "required"."""
    label = " ".join(status.casefold().split())
    if _FORBIDDEN.search(label):
        return "forbidden"
    if _HEADINGS["keep"].fullmatch(label):
        return "keep"
    return "required" if _ALLOWED.fullmatch(label) else None


def _read_sheet(
    path: Path, header: Header | None, rows: Sequence[table.Row], wanted: Languages
) -> Iterator[Term]:
    source, target = named_columns(header, wanted, path)[:2] if header else (0, 1)
    heading = next((cells for line, cells in rows if header and line == header.line), [])
    flags = table.find_columns(heading, _HEADINGS)
    # A column with no heading, or with one such as "type", may also hold notes.
    is_status = "status" in flags
    unheaded = max((n + 1 for n, name in enumerate(heading) if name.strip()), default=2)
    flags.setdefault("status", flags.get("type", unheaded))
    for line, cells in rows:
        if header and line <= header.line:
            continue
        columns = (flags.get(name, -1) for name in ("status", "forbidden", "keep"))
        texts = table.pick(cells, (source, target, *columns))
        first, second, label, forbidden, keep = (text.strip() for text in texts)
        kind = _kind(label) if is_status or len(label.split()) < 4 else None
        if forbidden.lower() in _YES or keep.lower() in _YES:
            kind = "forbidden" if forbidden.lower() in _YES else "keep"
        if not kind and is_status:
            raise DejaditError(
                f"{path}, line {line}: the status {label!r} is not known. "
                "Use required, forbidden or keep, or leave it empty."
            )
        kind = kind or "required"
        whole = {"required": first and second, "forbidden": second, "keep": first}[kind]
        if whole:
            try:
                yield checked_term(first, second, kind)
            except DejaditError as error:
                raise DejaditError(f"{path}, line {line}: {error}") from error


def _entries(path: Path) -> Iterator[dict[str, list[Node]]]:
    """For each concept, by language, the elements that each hold a term and its notes."""
    for entry in XmlFile(SourceText.read(path)).root.find("termEntry", "conceptEntry"):
        groups: dict[str, list[Node]] = {}
        for section in entry.find("langSet", "langSec"):
            if tag := parse_tag(section.get("lang")):
                groups.setdefault(tag, []).extend(section.find("tig", "ntig", "termSec"))
        yield groups


def _read_tbx(path: Path, wanted: Languages) -> Iterator[Term]:
    found: dict[str, None] = {}
    for entry in _entries(path):
        found |= dict.fromkeys(entry)
        tags = [acceptable_tags(language, entry)[:1] for language in wanted]
        sources, targets = ([_term(group) for tag in side for group in entry[tag]] for side in tags)
        preferred = any("preferred" in status for _, status in targets)
        for source, _ in sources:
            for target, status in targets:
                if source and target and _FORBIDDEN.search(status):
                    yield checked_term(source, target, "forbidden")
                elif (
                    source
                    and target
                    and (not preferred or "preferred" in status or "admitted" in status)
                ):
                    yield checked_term(source, target, "required")
    if found and not all(acceptable_tags(language, found) for language in wanted):
        raise DejaditError(
            f"{path} has no terms from {wanted}. Its languages are {', '.join(found)}."
        )


def _term(group: Node) -> tuple[str, str]:
    notes = (n for n in group.find("termNote", "admin", "usageStatus", "administrativeStatus"))
    status = " ".join(
        note.text()
        for note in notes
        if re.search("status|authoriz", note.name + note.get("type"), re.I)
    )
    return next((term.text().strip() for term in group.find("term")), ""), status.lower()
