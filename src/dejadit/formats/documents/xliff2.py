"""XLIFF 2.0 to 2.2."""

import functools
from collections.abc import Iterator

from dejadit.formats.documents.base import Mark, Slot
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.source_text import Span
from dejadit.formats.documents.xliff_inline import read_inline
from dejadit.formats.documents.xliff_units import units
from dejadit.formats.documents.xml_tree import Node, XmlFile, attributes, escape
from dejadit.text.languages import parse_tag
from dejadit.text.segment import Segment


def read(file: XmlFile, language: str | None) -> tuple[list[Slot], tuple[str | None, str | None]]:
    slots = [
        slot
        for part in file.root.elements("file")
        for unit, locked in units(part, "unit", part.get("translate") == "no")
        for slot in _slots(file, f"{part.get('id')}/{unit.get('id')}", unit, locked, language)
    ]
    return slots, (parse_tag(file.root.get("srcLang")), parse_tag(file.root.get("trgLang")))


def _slots(
    file: XmlFile, key: str, unit: Node, locked: bool, language: str | None
) -> Iterator[Slot]:
    notes = _Notes(file, unit)
    spans: dict[str, bool] = {}  # Open <sm> markers that say whether to translate.
    for number, node in enumerate(unit.elements("segment", "ignorable")):
        original, existing = node.child("source"), node.child("target")
        if not original:
            continue
        held = [*spans.values(), locked][-2:][0]
        for marker in original.find("sm", "em"):
            if marker.get("translate"):
                spans[marker.get("id")] = marker.get("translate") == "no"
                held = held or spans[marker.get("id")]
            spans.pop(marker.get("startRef"), None)
        if node.name == "ignorable":
            continue
        inline = read_inline(file, original)
        source, state = inline.segment(), node.get("state")
        target = read_inline(file, existing, inline.ids).segment() if existing else None
        ours = node.get("subState").startswith("dejadit:")
        if target and (
            target.is_blank() or (target.text == source.text and state == "initial" and not ours)
        ):
            target = None
        yield Slot(
            f"{key}/{node.get('id') or number}",
            source,
            functools.partial(_fill, file, node, notes, inline, language),
            target,
            unit.get("name"),
            file.source.line(original.opening.start),
            held or state == "final",
            state in ("translated", "reviewed", "final"),
        )


def _fill(
    file: XmlFile,
    node: Node,
    notes: "_Notes",
    inline: Inline,
    language: str | None,
    target: Segment,
    mark: Mark,
) -> None:
    state = "initial" if mark.review else "translated"
    detail = f"dejadit:{mark.origin}" + (f"-{mark.percent}" if mark.percent else "")
    file.set(node, {"state": state, "subState": detail})
    notes.set(node, mark)
    pieces, original = inline.write(target, escape), node.elements("source")[0]
    if existing := node.child("target"):
        file.set_content(existing, pieces)
    else:
        space = attributes(**{"xml:space": original.attributes.get("xml:space")})
        file.add_after(
            original, f"<{node.prefix}target{space}>", *pieces, f"</{node.prefix}target>"
        )
    if language and not file.root.get("trgLang"):
        file.set(file.root, {"trgLang": language})


class _Notes:
    """Our note for each of a unit's segments. A unit has one list of notes, before its text."""

    def __init__(self, file: XmlFile, unit: Node) -> None:
        self._file, self._unit, self._new = file, unit, dict[str, str]()

    def set(self, segment: Node, mark: Mark) -> None:
        unit, prefix, listed = self._unit, self._unit.prefix, self._unit.child("notes")
        name = f"dejadit:{unit.elements('segment').index(segment) + 1}"
        note = f'<{prefix}note category="{name}">{mark.describe()}</{prefix}note>'
        earlier = (
            [each for each in listed.elements() if each.get("category") == name] if listed else []
        )
        if earlier:
            self._file.source.replace(earlier[0].span, note)
        elif mark.confidence is not None:
            self._new[name] = note
            first = unit.elements("originalData", "segment", "ignorable")[0]
            at, text = (
                listed.closing.start if listed else first.opening.start,
                "".join(self._new.values()),
            )
            self._file.source.replace(
                Span(at, at), text if listed else f"<{prefix}notes>{text}</{prefix}notes>"
            )
