"""XLIFF 2.0 to 2.2."""

import functools
from collections.abc import Iterator

from dejadit.formats.documents.base import Mark, Slot, SlotBlock
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.source_text import Span
from dejadit.formats.documents.xliff_inline import read_inline, read_target
from dejadit.formats.documents.xliff_units import limit_of, units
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
    notes, limit = (
        _Notes(file, unit),
        limit_of(unit) if len(unit.elements("segment")) == 1 else None,
    )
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
        target = read_target(file, existing, inline) if existing else None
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
            block=SlotBlock(file.source, unit.span),
            note=notes.others,
            limit=limit,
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
        self._file, self._prefix, self._new = file, unit.prefix, dict[str, str]()
        self._names = {node: f"dejadit:{n}" for n, node in enumerate(unit.elements("segment"), 1)}
        self._listed = unit.child("notes")
        self._earlier = (
            {n.get("category"): n for n in self._listed.elements()} if self._listed else {}
        )
        given = self._listed.elements() if self._listed else []
        self.others = " ".join(
            n.text() for n in given if not n.get("category").startswith("dejadit:")
        )
        self._texts = unit.elements("originalData", "segment", "ignorable")

    def set(self, segment: Node, mark: Mark) -> None:
        name, prefix, listed = self._names[segment], self._prefix, self._listed
        note = f'<{prefix}note category="{name}">{mark.describe()}</{prefix}note>'
        if name in self._earlier:
            self._file.source.replace(self._earlier[name].span, note)
        elif mark.confidence is not None:
            self._new[name] = note
            at = listed.closing.start if listed else self._texts[0].opening.start
            opening, closing = ("", "") if listed else (f"<{prefix}notes>", f"</{prefix}notes>")
            self._file.source.replace(Span(at, at), opening, lambda: [*self._new.values()], closing)
