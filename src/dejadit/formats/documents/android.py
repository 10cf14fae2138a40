"""Android string resources."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Document, KeyChanges, Mark, ReadOptions, Slot
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.source_text import Piece, SourceText, Span
from dejadit.formats.documents.xml_tree import Node, XmlFile, escape
from dejadit.text import plurals
from dejadit.text.languages import parse_tag
from dejadit.text.segment import CodeKind, Segment, build

_KINDS = ("string", "string-array", "plurals", "item")
_SPECIAL = re.compile(r'\\u([0-9a-fA-F]{4})|\\(.)|(")|([ \t\r\n]+)', re.DOTALL)
_ESCAPES = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_FOLDER = re.compile(r"values-(?:b\+([\w+]+)|([a-z]{2,3})(?:-r([A-Z]{2}))?)(?:-.*)?")


def read(options: ReadOptions) -> Document:
    file, slots = _load(options.path), list[Slot]()
    for node in file.root.elements(*_KINDS):
        if not _is_translated(node):
            continue
        if node.name == "plurals" and options.target:
            slots += _plural_slots(file, node, options.target)
        elif node.name in ("string", "item"):
            slots += _slot(file, node, node.get("name"))
        else:
            slots += [slot for key, item in _items(node).items() for slot in _slot(file, item, key)]
    folder = _FOLDER.fullmatch(options.path.absolute().parent.name)
    language = folder and parse_tag("-".join(filter(None, folder.groups())).replace("+", "-"))

    def save() -> bytes:
        # A language's file must not hold what is not to be translated.
        for node in file.root.elements() if file.source.is_edited() else ():
            if node.get("translatable") == "false":
                file.remove(node)
        return file.save()

    return Document(slots, save, (language, None), merge=_merge)


def _is_translated(node: Node) -> bool:
    is_text = node.name != "item" or node.get("type") == "string"
    return is_text and node.get("translatable") != "false"


def _load(path: Path) -> XmlFile:
    file = XmlFile(SourceText.read(path))
    if file.root.name != "resources":
        raise DejaditError(f"{path} holds neither Android strings nor XLIFF, the XML that is read.")
    return file


def _read(file: XmlFile, node: Node) -> Inline:
    inline, quoted = Inline(file.source), False

    def special(found: re.Match[str]) -> str:
        nonlocal quoted
        quoted ^= bool(found[3])
        if found[4]:
            return found[4] if quoted else " "
        return (
            chr(int(found[1], 16))
            if found[1]
            else {"n": "\n", "t": "\t"}.get(found[2], found[2] or "")
        )

    def walk(parent: Node) -> None:
        for number, child in enumerate(parent.children):
            if isinstance(child, str):
                child = child.lstrip(" \t\r\n") if parent is node and not number else child
                child = (
                    child.rstrip(" \t\r\n")
                    if parent is node and number == len(node.children) - 1
                    else child
                )
                text = _SPECIAL.sub(special, child)
                inline.parts.append(
                    text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                )
            elif child.name == "g" or not child.children:  # <xliff:g> is not to be translated.
                inline.code(CodeKind.STANDALONE, child.name + child.get("id"), file.raw(child.span))
            else:
                inline.code(CodeKind.OPEN, child.name, file.raw(child.opening))
                walk(child)
                inline.code(CodeKind.CLOSE, child.name, file.raw(child.closing))

    walk(node)
    return inline


def _write(inline: Inline, target: Segment) -> list[Piece]:
    """Android drops a space at either end, or after another, unless it is escaped."""
    parts = [
        re.sub(r"""[\\'"\n\t]""", lambda m: _ESCAPES[m[0]], p) if isinstance(p, str) else p
        for p in target.parts()
    ]
    for end, pattern in ((0, r"^[ @?]"), (-1, r" \Z")):
        if parts and isinstance(text := parts[end], str):
            parts[end] = re.sub(pattern, lambda m: "\\u0020" if m[0] == " " else "\\" + m[0], text)
    return inline.write(build(parts), lambda text: escape(text).replace("  ", " \\u0020"))


def _slot(file: XmlFile, node: Node, key: str) -> Iterator[Slot]:
    if not re.fullmatch(r"\s*[@?][\w:+./]+\s*", node.text()):  # A reference to another resource.
        inline = _read(file, node)

        def fill(target: Segment, mark: Mark) -> None:
            file.set_content(node, _write(inline, target))

        line, note = file.source.line(node.opening.start), file.comment_before(node)
        yield Slot(key, inline.segment(), fill, None, key, line, note=note)


def _plural_slots(file: XmlFile, node: Node, language: str) -> Iterator[Slot]:
    """One for each of the target language's forms, whatever the source's are."""
    items = {item.get("quantity"): item for item in node.elements("item")}
    if not items:
        return
    forms, written = plurals.categories(language), dict[str, list[Piece]]()
    first, last = node.elements("item")[0], node.elements("item")[-1]
    indent = file.source.text[node.opening.end : first.opening.start].rpartition(">")[2]

    def fill(name: str, inline: Inline, target: Segment, mark: Mark) -> None:
        written[name] = [indent, f'<item quantity="{name}">', *_write(inline, target), "</item>"]
        pieces = [piece for form in forms for piece in written.get(form, ())]
        file.source.replace(Span(first.opening.start, last.closing.end), *pieces[1:])

    for name, numbers in forms.items():
        other, one = items.get("other", last), items.get("one")
        inline, key = _read(file, other), f"{node.get('name')}[{name}]"
        item, source = other, inline.segment()
        if one and 1 in numbers:
            single = _read(file, one)
            text = plurals.source_for(
                numbers, len(forms), single.segment().marked(), source.marked()
            )
            if text == single.segment().marked():
                item, inline, source = one, single, single.segment()
            elif not source.codes and not single.segment().codes:
                item, source = one, Segment(text)
        line, number = (
            file.source.line(item.opening.start),
            plurals.example(numbers or forms["other"], len(forms)),
        )
        yield Slot(
            key,
            source,
            functools.partial(fill, name, inline),
            None,
            key,
            line,
            number=number,
        )


def _merge(existing: Path, translated: Path, changes: KeyChanges) -> bytes:
    old, new = _load(existing), _load(translated)
    if not (elements := old.root.elements()):
        return new.save()
    ours = {_identity(node): node for node in old.root.elements(*_KINDS)}
    for node in new.root.elements(*_KINDS):
        mine = ours.pop(_identity(node), None)
        if not _is_translated(node):
            continue
        if mine is None:
            old.add_after(elements[-1], new.raw(node.span))
        else:
            _merge_node(old, mine, new, node, changes)
    for node in ours.values():
        if all(key in changes.dropped for key in _items(node) or [node.get("name")]):
            old.remove(node)
    declarations = {key: v for key, v in new.root.attributes.items() if key.startswith("xmlns:")}
    if old.source.is_edited() and (lacking := declarations.keys() - old.root.attributes.keys()):
        old.set(old.root, {key: declarations[key] for key in lacking})
    return old.save()


def _merge_node(old: XmlFile, mine: Node, new: XmlFile, node: Node, changes: KeyChanges) -> None:
    if not mine.text().strip():
        old.source.replace(mine.span, new.raw(node.span))
    elif mine.elements("item"):
        _merge_items(old, mine, {k: new.raw(i.span) for k, i in _items(node).items()}, changes)
    elif node.get("name") in changes.written:
        old.set_content(mine, [new.raw(Span(node.opening.end, node.closing.start))])


def _merge_items(old: XmlFile, node: Node, fresh: dict[str, str], changes: KeyChanges) -> None:
    held, last = _items(node), node.elements("item")[-1]
    for key, item in held.items():
        if key in fresh and (key in changes.written or key in changes.dropped):
            old.source.replace(item.span, fresh[key])
        elif key in changes.dropped:
            old.remove(item)
    for key in (key for key in fresh if key not in held):
        old.add_after(last, fresh[key])


def _identity(node: Node) -> tuple[str, str, str]:
    return node.name, node.get("name"), node.get("product")


def _items(node: Node) -> dict[str, Node]:
    items = enumerate(node.elements("item"))
    return {f"{node.get('name')}[{item.get('quantity') or n}]": item for n, item in items}
