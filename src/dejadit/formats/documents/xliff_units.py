"""The units of an XLIFF file of any version."""

from collections.abc import Iterator

from dejadit.formats.documents.xml_tree import Node


def units(parent: Node, name: str, locked: bool) -> Iterator[tuple[Node, bool]]:
    """Each with whether it is locked: `translate` is inherited through the groups."""
    for node in parent.elements("body", "group", name):
        own = {"no": True, "yes": False}.get(node.get("translate"), locked)
        yield from [(node, own)] if node.name == name else units(node, name, own)
