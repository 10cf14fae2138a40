"""Gettext catalogues, PO and MO, as memories."""

import gettext
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polib

from dejadit.errors import DejaditError
from dejadit.formats.entry import Entry, Languages, Skipped
from dejadit.formats.reading import reading
from dejadit.text.languages import compatible, parse_tag
from dejadit.text.segment import Segment

_WHOLE_LINE = re.compile(rb'\s*(#.*|(?:msg(?:id|str)\S*\s+)?"(?:[^"\\]|\\.)*")\s*')


def languages(path: Path) -> tuple[str | None, str | None]:
    source, target = _declared(_load(path))
    return source or "en", target  # Gettext's message ids are English unless the header says so.


def read(path: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    catalogue = _load(path)
    for declared, language in zip(_declared(catalogue), wanted, strict=True):
        if declared and not compatible(declared, language):
            raise DejaditError(
                f"{path} is a catalogue for {declared}, and cannot serve {wanted}. "
                "Check --from and --to, or the file's Language header."
            )
    forms = _plural_forms(catalogue)
    for message in catalogue:
        line = getattr(message, "linenum", None) or 0
        if message.obsolete:
            continue
        if "fuzzy" in getattr(message, "flags", ()):
            yield Skipped(str(path), line, "it is marked fuzzy")
            continue
        pairs = [(message.msgid, message.msgstr)]
        if message.msgid_plural:
            targets = [message.msgstr_plural.get(form, "") for form in forms]
            pairs = list(zip((message.msgid, message.msgid_plural), targets, strict=True))
        for source, target in pairs:
            yield Entry(Segment(source), Segment(target), message.msgctxt or "", line=line)


def _declared(catalogue: Any) -> tuple[str | None, str | None]:
    header = catalogue.metadata
    return parse_tag(header.get("X-Source-Language", "")), parse_tag(header.get("Language", ""))


def _plural_forms(catalogue: Any) -> tuple[int, int]:
    """Which forms translate the singular and the plural. In Arabic they are not the first two."""
    rule = re.search(r"plural\s*=([^;]+)", catalogue.metadata.get("Plural-Forms", ""))
    try:
        form = gettext.c2py(rule[1] if rule else "")
        return form(1), form(5)
    except (ValueError, ZeroDivisionError):  # No rule, or the template's "EXPRESSION".
        return 0, 1


def _load(path: Path) -> Any:
    with reading(path):
        content = path.read_bytes()
        compiled = path.suffix.lower() == ".mo"
        try:
            (_check_whole_mo if compiled else _check_whole_po)(content)
            return (polib.mofile if compiled else polib.pofile)(str(path))
        except (OSError, struct.error) as error:
            raise DejaditError(
                f"{path} is cut off or is not a valid catalogue: {error}. Check it with msgfmt."
            ) from error


# polib takes a cut-off file for a whole one, and would hand over half a translation.
def _check_whole_po(content: bytes) -> None:
    lines = content.rstrip().splitlines()
    if lines and not _WHOLE_LINE.fullmatch(lines[-1]):
        raise OSError(f"line {len(lines)} ends in the middle of a message")


def _check_whole_mo(content: bytes) -> None:
    order = "<" if content[:1] == b"\xde" else ">"
    count, _, table = struct.unpack_from(order + "3I", content, 8)
    spans = struct.iter_unpack(order + "2I", content[table : table + 8 * count])
    if table + 8 * count > len(content) or max(map(sum, spans), default=0) >= len(content):
        raise OSError("its table points past its end")
