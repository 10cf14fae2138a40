"""Apple's .stringsdict files: property lists of plural forms and other variants."""

import functools
from collections.abc import Iterator
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents import outline
from dejadit.formats.documents.apple_strings import language_of
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.messages import key_of
from dejadit.formats.documents.outline import Member
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.formats.documents.xml_tree import Node, XmlFile, escape
from dejadit.text import plurals
from dejadit.text.segment import Segment

_SETTINGS = ("NSStringFormatSpecTypeKey", "NSStringFormatValueTypeKey")
_Path = tuple[str, ...]


def read(options: ReadOptions) -> Document:
    file, root = _load(options.path)
    slots, merge = (
        list(_slots(file, root, (), options.target)),
        functools.partial(outline.merge, _outline),
    )
    return Document(slots, file.save, merge=merge, named=language_of(options.path))


def _load(path: Path) -> tuple[XmlFile, Node]:
    file = XmlFile(SourceText.read(path))
    if file.root.name != "plist" or not (root := file.root.child("dict")):
        raise DejaditError(f"{path} is not a property list that holds a dictionary.")
    return file, root


def _members(node: Node) -> dict[str, tuple[Node, Node]]:
    children = node.elements() if node.name == "dict" else []
    return {
        key.text(): (key, value) for key, value in zip(children[::2], children[1::2], strict=False)
    }


def _slots(file: XmlFile, node: Node, path: _Path, language: str | None) -> Iterator[Slot]:
    members = {name: each for name, each in _members(node).items() if name not in _SETTINGS}
    texts = {name: value.text() for name, (_, value) in members.items() if value.name == "string"}
    forms = [plurals.Form(name, text, None) for name, text in texts.items()]
    if language and "other" in texts and set(texts) <= set(plurals.NAMES):
        forms = plurals.forms_for(texts, language)
    for form in forms:
        key, value = members.get(form.name) or members["other"]
        fill = functools.partial(_fill, file, key, value, form.name)
        name, line = key_of((*path, form.name)), file.source.line(key.opening.start)
        yield Slot(name, Segment(form.source), fill, None, name, line, number=form.number)
    for name, (_, value) in members.items():
        if value.name == "dict":
            yield from _slots(file, value, (*path, name), language)


def _fill(file: XmlFile, key: Node, value: Node, name: str, target: Segment, mark: Mark) -> None:
    if name == key.text():
        file.set_content(value, [escape(target.text)])
        return
    gap = file.raw(Span(key.closing.end, value.opening.start))
    added = f"<key>{name}</key>{gap}<string>{escape(target.text)}</string>{gap}"
    file.source.insert(key.opening.start, added)


def _outline(path: Path) -> tuple[SourceText, Member]:
    file, root = _load(path)

    def member(key: Node, value: Node, path: _Path) -> Member:
        members = {name: member(*each, (*path, name)) for name, each in _members(value).items()}
        is_message = value.name == "string" and path[-1] not in _SETTINGS
        return Member(
            key_of(path),
            Span(key.opening.start, value.closing.end),
            value.span,
            members,
            is_message,
        )

    return file.source, member(root, root, ())
