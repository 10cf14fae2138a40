"""The inline elements of XLIFF 1.x and 2.x."""

from collections.abc import Hashable

from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.xml_tree import Node, XmlFile
from dejadit.text.segment import ANCHOR, CodeKind, Segment

_HALVES = dict.fromkeys(("bpt", "bx", "sc", "sm"), CodeKind.OPEN)
_HALVES |= dict.fromkeys(("ept", "ex", "ec", "em"), CodeKind.CLOSE)
_NOTES = ("x-sdl-comment", "x-sdl-added", "x-mq-tc", "seg")  # Their text is the segment's.


def read_inline(file: XmlFile, node: Node, ids: dict[Hashable, int] | None = None) -> Inline:
    inline = Inline(file.source, ids)
    _walk(inline, node)
    return inline


def read_target(file: XmlFile, node: Node, source: Inline) -> Segment:
    """From now on, the source can also write the codes that only this target has."""
    target = read_inline(file, node, source.ids)
    source.learn(target)
    return target.segment()


def _walk(inline: Inline, parent: Node) -> None:
    for node in parent.children:
        if isinstance(node, str):
            inline.parts.append(node)
            continue
        kind, label = node.get("mtype"), node.get("ctype") or node.get("type")
        key = node.get("rid") or node.get("startRef") or node.get("id") or node.get("mid")
        if kind == "x-sdl-deleted" or node.get("tctype") == "del":
            continue
        if kind in _NOTES:
            _walk(inline, node)
        elif node.name in _HALVES:
            inline.code(_HALVES[node.name], ("half", key), node.span, type=label)
        elif node.name == "it":
            half = CodeKind.OPEN if node.get("pos") == "open" else CodeKind.CLOSE
            inline.code(half, ("it", key), node.span, type=label)
        elif node.name in ("g", "pc", "mrk") and node.children and not _is_protected(node):
            inline.code(CodeKind.OPEN, (node.name, key), node.opening, type=label)
            _walk(inline, node)
            inline.code(CodeKind.CLOSE, (node.name, key), node.closing)
        else:
            empty = node.name in ("g", "pc", "mrk") and not node.children
            label = ANCHOR if empty or label == f"x-{ANCHOR}" else label
            inline.code(CodeKind.STANDALONE, (node.name, key), node.span, type=label)


def _is_protected(node: Node) -> bool:
    return node.get("translate") == "no" or node.get("mtype") == "protected"
