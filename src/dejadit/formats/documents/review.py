"""Any document's slots as XLIFF 1.2, for review in a translation tool."""

from collections.abc import Sequence

from dejadit.formats.documents.base import Slot
from dejadit.formats.documents.xml_tree import attributes, escape
from dejadit.text.segment import ANCHOR, CodeKind, Segment

_ELEMENTS = {CodeKind.OPEN: "bx", CodeKind.CLOSE: "ex", CodeKind.STANDALONE: "x"}


def as_xliff(name: str, slots: Sequence[Slot], source: str, target: str) -> bytes:
    about = attributes(original=name, source_language=source, target_language=target)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">',
        f'<file{about} datatype="plaintext"><body>',
    ]
    for slot in slots:
        names = attributes(
            id=slot.key,
            resname=slot.context or None,
            maxwidth=slot.limit,
            size_unit=slot.limit and "char",
        )
        lines.append(f'<trans-unit{names} xml:space="preserve">')
        lines.append(f"  <source>{_content(slot.source)}</source>")
        if slot.target:
            state = "translated" if slot.reviewed else "needs-review-translation"
            lines.append(f'  <target state="{state}">{_content(slot.target)}</target>')
        lines += [f"  <note>{escape(slot.note)}</note>"] * bool(slot.note)
        lines.append("</trans-unit>")
    return "\n".join([*lines, "</body></file>", "</xliff>", ""]).encode()


def _content(segment: Segment) -> str:
    return "".join(
        escape(part)
        if isinstance(part, str)
        else f'<{_ELEMENTS[part.kind]} id="{part.id}{part.kind[0]}"'
        + attributes(
            rid=None if part.kind is CodeKind.STANDALONE else part.id,
            ctype=f"x-{ANCHOR}" if part.type == ANCHOR else None,
        )
        + "/>"
        for part in segment.parts()
    )
