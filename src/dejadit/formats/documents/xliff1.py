"""XLIFF 1.0 to 1.2, with the statuses that Trados and memoQ keep in their own attributes."""

import functools
from collections.abc import Iterator

from dejadit.formats.documents.base import Mark, Slot, SlotBlock
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.source_text import Piece, Span
from dejadit.formats.documents.xliff_inline import read_inline, read_target
from dejadit.formats.documents.xliff_units import limit_of, units
from dejadit.formats.documents.xml_tree import Node, XmlFile, attributes, escape
from dejadit.text.languages import parse_tag
from dejadit.text.segment import Segment

_UNSTARTED = ("new", "needs-translation", "NotStarted", "Unspecified")
_REVIEWED = (
    *("", "translated", "signed-off", "final"),
    *("Translated", "ApprovedTranslation", "ApprovedSignOff"),
    *("ManuallyConfirmed", "Reviewer1Confirmed", "Proofread", "Reviewed"),
)
_QUALIFIERS = {"exact": "exact-match", "adapted": "mt-suggestion", "plain": "mt-suggestion"}


def read(file: XmlFile, language: str | None) -> tuple[list[Slot], tuple[str | None, str | None]]:
    slots, parts = list[Slot](), file.root.elements("file")
    for part in parts:
        for node, locked in units(part, "trans-unit", False):
            slots += _Unit(file, part, node, language).slots(locked)
    first = parts[0] if parts else file.root
    return slots, (parse_tag(first.get("source-language")), parse_tag(first.get("target-language")))


def _segments(node: Node | None) -> dict[str, Node]:
    return {m.get("mid"): m for m in node.find("mrk") if m.get("mtype") == "seg"} if node else {}


class _Unit:
    def __init__(self, file: XmlFile, part: Node, node: Node, language: str | None) -> None:
        self._file, self._part, self._node, self._language = file, part, node, language
        self._source, self._target = node.child("source"), node.child("target")
        self._segmented = node.child("seg-source")
        self._targets = _segments(self._target)
        self._sources = _segments(self._segmented)
        if self._target and self._target.text().strip() and not self._targets:
            self._sources = {}  # It was translated as a whole.
        self._trados = {
            s.get("id"): s for defs in node.elements("seg-defs") for s in defs.elements()
        }
        self._written: dict[str, list[Piece]] = {}
        self._review = False
        self._note = " ".join(n.text() for n in node.elements("note") if n.get("from") != "dejadit")

    def slots(self, locked: bool) -> Iterator[Slot]:
        node = self._node
        whole = {"": self._source} if self._source else {}
        for mid, original in (self._sources or whole).items():
            inline = read_inline(self._file, original)
            existing = self._targets.get(mid) if self._sources else self._target
            source = inline.segment()
            target = read_target(self._file, existing, inline) if existing else None
            trados = self._trados.get(mid.replace("_x0020_", " "))
            state = self._target.get("state") if self._target else ""
            status = trados.get("conf", "Unspecified") if trados else node.get("status") or state
            approved = node.get("approved") == "yes"
            if target and (
                target.is_blank()
                or (target.text == source.text and status in _UNSTARTED and not approved)
            ):
                target = None
            held = (
                state in ("final", "signed-off")
                or approved
                or node.get("locked") in ("locked", "true")
            )
            yield Slot(
                f"{self._part.get('original')}/{node.get('id')}/{mid}",
                source,
                functools.partial(self._fill, mid, inline, trados),
                target,
                node.get("resname"),
                self._file.source.line(original.opening.start),
                locked or held or bool(trados and trados.get("locked") == "true"),
                approved or (status in _REVIEWED and node.get("approved") != "no"),
                block=SlotBlock(self._file.source, node.span),
                note=self._note,
                limit=limit_of(node) if len(self._sources) < 2 else None,
            )

    def _fill(
        self, mid: str, inline: Inline, trados: Node | None, target: Segment, mark: Mark
    ) -> None:
        file, node = self._file, self._node
        first = not self._written
        self._written[mid], self._review = inline.write(target, escape), self._review or mark.review
        state: dict[str, object] = {
            "state": "needs-review-translation" if self._review else "translated",
            "state-qualifier": _QUALIFIERS.get(mark.origin),
        }
        if trados:
            origin = {
                "origin": "tm" if mark.origin == "exact" else "mt",
                "origin-system": "dejadit",
            }
            status = {"conf": "Draft" if mark.review else "Translated", "text-match": None}
            file.set(trados, origin | status | {"percent": mark.percent or None})
            state = {}
        elif status_name := next((key for key in node.attributes if key.endswith(":status")), None):
            status_value = "PreTranslated" if mark.origin == "exact" else "MachineTranslated"
            file.set(node, {status_name: status_value, status_name[:-6] + "percent": mark.percent})
            state = {}
        self._write_target(mid, state)
        if self._language and not self._part.get("target-language"):
            file.set(self._part, {"target-language": self._language})
        if first and mark.match and state and not self._sources:
            self._add_match(mark)
        if first and len(self._sources) < 2:
            self._add_note(mark)

    def _write_target(self, mid: str, state: dict[str, object]) -> None:
        file, target = self._file, self._target
        if target:
            file.set(target, state)
            if mid in self._targets and self._sources:
                file.set_content(self._targets[mid], self._written[mid])
            else:
                file.set_content(target, [self._content])
            return
        before = self._segmented or self._source
        assert before
        tag, space = f"{self._node.prefix}target", before.attributes.get("xml:space")
        file.source.replace(Span(before.closing.end, before.closing.end))  # An earlier segment's.
        opening = f"<{tag}{attributes(**{'xml:space': space}, **state)}>"
        file.add_after(before, opening, self._content, f"</{tag}>")

    def _content(self) -> list[Piece]:
        """For a segmented unit, the source's frame around the segments' translations."""
        if not (self._sources and self._segmented):
            return self._written[""]
        pieces: list[Piece] = []
        position = self._segmented.opening.end
        for mid, mrk in self._sources.items():
            pieces.append(Span(position, mrk.opening.start))
            kept = self._targets.get(mid)
            opening = self._file.raw(mrk.opening).removesuffix("/>").removesuffix(">") + ">"
            fresh = [opening, *self._written.get(mid, ()), f"</{mrk.tag}>"]
            pieces += [self._file.raw(kept.span)] if kept and mid not in self._written else fresh
            position = mrk.closing.end
        return [*pieces, Span(position, self._segmented.closing.start)]

    def _add_match(self, mark: Mark) -> None:
        ours = [a for a in self._node.elements("alt-trans") if a.get("origin") == "dejadit"]
        prefix, (source, target) = self._node.prefix, map(escape, mark.match or ())
        text = (
            f"<{prefix}alt-trans{attributes(match_quality=mark.percent, origin='dejadit')}>"
            f"<{prefix}source>{source}</{prefix}source><{prefix}target>{target}</{prefix}target>"
            f"</{prefix}alt-trans>"
        )
        self._put(ours, text)

    def _add_note(self, mark: Mark) -> None:
        ours = [note for note in self._node.elements("note") if note.get("from") == "dejadit"]
        tag = f"{self._node.prefix}note"
        text = f'<{tag} from="dejadit">{mark.describe()}</{tag}>' * (mark.confidence is not None)
        self._put(ours, text)

    def _put(self, earlier: list[Node], text: str) -> None:
        """In the place of an earlier run's element, or else after the target."""
        if earlier:
            self._file.source.replace(earlier[0].span, text)
        elif text and (before := self._target or self._segmented or self._source):
            self._file.add_after(before, text)
