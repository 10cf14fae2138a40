""".NET's .resx and .resw files."""

import functools
import re
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents import outline
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.outline import Member
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.formats.documents.xml_tree import Node, XmlFile, escape
from dejadit.text.segment import Segment

# A form's file also has the designer's settings as strings. People read only these properties.
_SHOWN = re.compile(
    r"\w*(?:Text|Title|Caption|Description|ToolTip|HelpString|AccessibleName)|Items\d*"
)


def read(options: ReadOptions) -> Document:
    file, texts = _load(options.path)

    def slot(node: Node, value: Node) -> Slot:
        def fill(target: Segment, mark: Mark) -> None:
            file.set_content(value, [escape(target.text).replace("\n", file.source.newline)])

        name, line = node.get("name"), file.source.line(node.opening.start)
        note = "".join(comment.text() for comment in node.elements("comment"))
        return Slot(
            name, Segment(value.text()), fill, None, name, line, "{Locked}" in note, note=note
        )

    merge = functools.partial(outline.merge, _outline, errors="xmlcharrefreplace")
    return Document([slot(*each) for each in texts.items()], file.save, merge=merge)


def _load(path: Path) -> tuple[XmlFile, dict[Node, Node]]:
    """With each entry that is text, and its value."""
    file = XmlFile(SourceText.read(path))
    if file.root.name != "root":
        raise DejaditError(f"{path} holds no .NET resources: it starts with <{file.root.tag}>.")
    entries = file.root.elements("data")
    is_form = any(node.get("name").startswith(">>") for node in entries)

    def is_text(node: Node) -> bool:
        name, kind = node.get("name"), node.get("type").partition(",")[0]
        is_shown = not is_form or "." not in name or _SHOWN.fullmatch(name.rpartition(".")[2])
        return bool(
            is_shown
            and name[:2] != ">>"
            and kind in ("", "System.String")
            and not node.get("mimetype")
        )

    return file, {
        node: value for node in entries if is_text(node) and (value := node.child("value"))
    }


def _outline(path: Path) -> tuple[SourceText, Member]:
    """Only text is merged. For the rest, a language's file falls back on the source's."""
    file, texts = _load(path)
    members = {
        node.get("name"): Member(
            node.get("name"), node.span, texts.get(node, node).span, is_message=node in texts
        )
        for node in file.root.elements("resheader", "data")
        if node in texts or node.name == "resheader"
    }
    return file.source, Member("", Span(0, 0), Span(0, 0), members)
