"""Gettext catalogues, PO and MO, as memories."""

import gettext
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polib

from dejadit.errors import DejaditError
from dejadit.formats.entry import Entry, Skipped, check_region
from dejadit.formats.reading import reading
from dejadit.formats.registry import MO, format_of
from dejadit.text.languages import Languages, compatible, parse_tag
from dejadit.text.plurals import served_numbers, source_for
from dejadit.text.segment import Segment

_WHOLE_LINE = re.compile(rb'\s*(#.*|(?:msg(?:id|str)\S*\s+)?"(?:[^"\\]|\\.)*")\s*')


def languages(path: Path) -> tuple[str | None, str | None]:
    source, target = declared(load(path))
    return source or "en", target  # Gettext's message ids are English unless the header says so.


def read(path: Path, wanted: Languages) -> Iterator[Entry | Skipped]:
    catalogue = load(path)
    for stated, language in zip(declared(catalogue), wanted, strict=True):
        if stated and not compatible(stated, language):
            raise DejaditError(
                f"{path} is a catalogue for {stated}, and cannot serve {wanted}. "
                "Check --from and --to, or the file's Language header."
            )
    check_region(path, declared(catalogue)[1], wanted)
    forms = plural_forms(catalogue.metadata.get("Plural-Forms", "")) or [[1], [2, 3]]
    for message in catalogue:
        line = getattr(message, "linenum", None) or 0
        if message.obsolete:
            continue
        if "fuzzy" in getattr(message, "flags", ()):
            yield Skipped(str(path), line, "it is marked fuzzy")
            continue
        context = message.msgctxt or ""
        units = (
            [(message.msgid, message.msgstr, context)]
            if not message.msgid_plural
            else [
                (
                    form_source(message, numbers, len(forms)),
                    message.msgstr_plural.get(form, ""),
                    form_context(context, form, len(forms)),
                )
                for form, numbers in enumerate(forms)
            ]
        )
        for source, target, context in units:
            yield Entry(Segment(source), Segment(target), context, line=line)


def declared(catalogue: Any) -> tuple[str | None, str | None]:
    header = catalogue.metadata
    return parse_tag(header.get("X-Source-Language", "")), parse_tag(header.get("Language", ""))


def plural_forms(header: str) -> list[list[int]]:
    """The numbers that each form serves. Empty if there is no rule, as in a template."""
    rule = re.search(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)", header)
    try:
        served = served_numbers(gettext.c2py(rule[2] if rule else ""))
    except (ValueError, ZeroDivisionError):
        return []
    return [served.get(form, []) for form in range(int(rule[1]) if rule else 0)]


def form_source(message: Any, numbers: list[int], forms: int) -> str:
    return (
        source_for(numbers, forms, message.msgid, message.msgid_plural)
        if message.msgid_plural
        else str(message.msgid)
    )


def form_context(context: str, form: int, forms: int) -> str:
    """Where several forms translate one plural source, the context tells them apart."""
    return f"{context}[{form}]" if forms > 2 else context


def load(path: Path) -> Any:
    with reading(path):
        content = path.read_bytes()
        compiled = format_of(path) is MO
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
