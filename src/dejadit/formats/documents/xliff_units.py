"""The units of an XLIFF file of any version."""

from collections.abc import Iterator

from dejadit.formats.documents.xml_tree import Node


def units(parent: Node, name: str, locked: bool) -> Iterator[tuple[Node, bool]]:
    """Each with whether it is locked: `translate` is inherited through the groups."""
    for node in parent.elements("body", "group", name):
        own = {"no": True, "yes": False}.get(node.get("translate"), locked)
        yield from [(node, own)] if node.name == name else units(node, name, own)


def limit_of(unit: Node) -> int | None:
    """XLIFF 1 means pixels by default, but tools that state no unit mean characters."""
    size = unit.get("maxwidth") if unit.get("size-unit", "char") == "char" else ""
    size = size or unit.get("sizeRestriction").rpartition(",")[2].strip()
    return int(size) if size.isdecimal() and len(size) < 9 else None
