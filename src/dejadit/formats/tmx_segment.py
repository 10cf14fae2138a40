"""TMX's inline markup, to and from segments."""

from collections import Counter

from lxml import etree

from dejadit.formats.xml import Element, name_of
from dejadit.text.segment import Code, CodeKind, Segment

_POSITIONS = {"begin": CodeKind.OPEN, "end": CodeKind.CLOSE}


class SegmentReader:
    """Reads the `<seg>`s of one unit, source first, giving counterpart codes the same id."""

    def __init__(self) -> None:
        self._ids: dict[tuple[object, ...], int] = {}

    def read(self, seg: Element) -> Segment:
        if not len(seg):
            return Segment(seg.text or "")
        self._text = ""
        self._codes: list[Code] = []
        self._open: dict[str, int] = {}
        self._seen: Counter[tuple[str, ...]] = Counter()
        self._walk(seg)
        return Segment(self._text, tuple(self._codes))

    def _walk(self, parent: Element) -> None:
        self._text += parent.text or ""
        for child in parent:
            if name_of(child) in ("hi", "g"):
                number = self._identify(child, "")
                self._add(CodeKind.OPEN, number, child, "")
                self._walk(child)
                self._add(CodeKind.CLOSE, number, child, "")
            elif name_of(child):
                self._read_code(child)
            else:  # An entity that was not expanded stays as it was written.
                self._text += child.text
            self._text += child.tail or ""

    def _read_code(self, element: Element) -> None:
        name, pairing, data = name_of(element), element.get("i", ""), "".join(element.itertext())
        if name == "ept" and pairing in self._open:
            self._add(CodeKind.CLOSE, self._open.pop(pairing), element, data)
            return
        number = self._identify(element, data)
        if name == "bpt":
            self._open[pairing] = number
        position = {"bpt": "begin", "ept": "end"}.get(name) or element.get("pos")
        self._add(_POSITIONS.get(position, CodeKind.STANDALONE), number, element, data)

    def _identify(self, element: Element, data: str) -> int:
        # "x" links a code to its counterpart. Without it, the nth alike code is the counterpart.
        link = element.get("x")
        key = (link,) if link else (name_of(element), data or element.get("i", ""))
        self._seen[key] += 1
        return self._ids.setdefault((*key, self._seen[key]), len(self._ids) + 1)

    def _add(self, kind: CodeKind, number: int, element: Element, data: str) -> None:
        label = element.get("type", "") if name_of(element) == "it" or kind != "close" else ""
        self._codes.append(Code(len(self._text), kind, number, label, data))


def write_segment(parent: Element, segment: Segment) -> None:
    seg = etree.SubElement(parent, "seg")
    opened = {code.id for code in segment.codes if code.kind is CodeKind.OPEN}
    paired = opened & {code.id for code in segment.codes if code.kind is CodeKind.CLOSE}
    for part in segment.parts():
        if isinstance(part, Code):
            name, attributes = _markup(part, part.id in paired)
            etree.SubElement(seg, name, attributes).text = part.data or None
        elif len(seg):
            seg[-1].tail = part
        else:
            seg.text = part


def _markup(code: Code, paired: bool) -> tuple[str, dict[str, str]]:
    attributes = {"x": str(code.id)} | ({"type": code.type} if code.type else {})
    if code.kind is CodeKind.STANDALONE:
        return "ph", attributes
    if not paired:
        return "it", {"pos": "begin" if code.kind is CodeKind.OPEN else "end"} | attributes
    if code.kind is CodeKind.OPEN:
        return "bpt", {"i": str(code.id)} | attributes
    return "ept", {"i": str(code.id)}
