"""XML as a tree whose nodes know their place in the file, so that it can be edited there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape as escape_markup

from dejadit.errors import DejaditError
from dejadit.formats.documents.source_text import Piece, SourceText, Span
from dejadit.formats.entry import FORBIDDEN_CHARACTER

MAX_DEPTH = 200
_PREFIXED = re.compile(r"""\s([\w.-]+):[\w.-]+\s*=\s*(?:"[^"]*"|'[^']*')""")
_START_TAG = re.compile(r"""<(?:"[^"]*"|'[^']*'|[^>"'])*+>""")


@dataclass(slots=True, eq=False)
class Node:
    tag: str  # With its prefix.
    name: str
    attributes: dict[str, str]
    opening: Span
    closing: Span  # Empty, for an element written <like-this/>.
    children: list["Node | str"] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return Span(self.opening.start, self.closing.end)

    @property
    def prefix(self) -> str:
        return self.tag.removesuffix(self.name)

    def get(self, name: str, default: str = "") -> str:
        """An attribute, whatever its prefix."""
        if name in self.attributes:
            return self.attributes[name]
        return next((v for key, v in self.attributes.items() if key.endswith(f":{name}")), default)

    def elements(self, *names: str) -> list["Node"]:
        return [c for c in self.children if isinstance(c, Node) and (not names or c.name in names)]

    def child(self, name: str) -> "Node | None":
        return next(iter(self.elements(name)), None)

    def find(self, *names: str) -> Iterator["Node"]:
        """Descendants, in the order of the file."""
        stack = self.elements()[::-1]
        while stack:
            node = stack.pop()
            if node.name in names:
                yield node
            stack += node.elements()[::-1]

    def text(self) -> str:
        return "".join(c if isinstance(c, str) else c.text() for c in self.children)


def escape(text: str, entities: dict[str, str] | None = None) -> str:
    return escape_markup(FORBIDDEN_CHARACTER.sub("", text), {"\r": "&#13;"} | (entities or {}))


def attributes(**values: object) -> str:
    entities = {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
    texts = {name: str(value) for name, value in values.items() if value is not None}
    return "".join(f' {n.replace("_", "-")}="{escape(t, entities)}"' for n, t in texts.items())


class XmlFile:
    def __init__(self, source: SourceText) -> None:
        self.source = source
        self.root = _Parser(source).parse()
        self._tags: dict[Node, str] = {}

    def raw(self, span: Span) -> str:
        return self.source.text[span.start : span.end]

    def set(self, node: Node, values: dict[str, object]) -> None:
        """Change attributes where they stand, add the new ones, and drop those that are None."""
        tag = self._tags.get(node) or self.raw(node.opening)
        for name, value in values.items():
            new = attributes(**{name: value})
            old = re.search(rf"""\s+{re.escape(name)}\s*=\s*(?:"[^"]*"|'[^']*')""", tag)
            start, end = old.span() if old else (len(tag.rstrip("/> \t\r\n")),) * 2
            tag = tag[:start] + new + tag[end:]
        self._tags[node] = tag
        self.source.replace(node.opening, tag)

    def set_content(self, node: Node, pieces: list[Piece]) -> None:
        if node.closing.start < node.closing.end:
            self.source.replace(Span(node.opening.end, node.closing.start), *pieces)
        else:
            tag = self._tags.get(node) or self.raw(node.opening)
            self.source.replace(node.opening, tag[:-2].rstrip() + ">", *pieces, f"</{node.tag}>")

    def add_after(self, node: Node, *pieces: Piece) -> None:
        """A new sibling, on a line of its own if `node` is on one."""
        before = self.source.text[max(node.opening.start - 200, 0) : node.opening.start]
        indent = re.search(r"\r?\n[ \t]*\Z", before)
        self.source.insert(node.closing.end, indent[0] if indent else "", *pieces)

    def comment_before(self, node: Node) -> str:
        before = self.source.text[max(node.opening.start - 1000, 0) : node.opening.start].rstrip()
        return (
            before.rpartition("<!--")[2][:-3].strip()
            if before.endswith("-->") and "<!--" in before
            else ""
        )

    def remove(self, node: Node) -> None:
        """With the white space before it."""
        before = self.source.text[max(node.opening.start - 200, 0) : node.opening.start]
        start = node.opening.start - (len(before) - len(before.rstrip()))
        self.source.replace(Span(start, node.closing.end))

    def adopted(self, markup: str) -> str | None:
        """Another file's element, less the attributes whose namespaces this file lacks."""
        declared = self.raw(self.root.opening) + markup

        def is_unknown(prefix: str) -> bool:
            return prefix not in ("xml", "xmlns") and f"xmlns:{prefix}=" not in declared

        if any(map(is_unknown, set(re.findall(r"<([\w.-]+):", markup)))):
            return None
        return _START_TAG.sub(
            lambda tag: _PREFIXED.sub(lambda m: "" if is_unknown(m[1]) else m[0], tag[0]), markup
        )

    def save(self) -> bytes:
        return self.source.save("xmlcharrefreplace")


class _Parser:
    def __init__(self, source: SourceText) -> None:
        self._source = source
        self._skipped = len(source.text) - len(source.text.lstrip())
        self._bytes = source.text.lstrip().encode(errors="replace")
        self._seen = (0, self._skipped)  # A byte offset, and the character offset that it is.
        self._stack = [Node("", "", {}, Span(0, 0), Span(0, 0))]
        self._expat = expat.ParserCreate("utf-8")

    def parse(self) -> Node:
        parser = self._expat
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda text: self._stack[-1].children.append(text)
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        try:
            parser.Parse(self._bytes, True)
        except expat.ExpatError as error:
            raise DejaditError(
                f"{self._source.name}, line {error.lineno}: the XML is cut off or malformed "
                f"({expat.ErrorString(error.code)}). Export the file again."
            ) from error
        return self._stack[0].elements()[0]

    def _offset(self) -> int:
        index, (seen, characters) = self._expat.CurrentByteIndex, self._seen
        self._seen = (index, characters + len(self._bytes[seen:index].decode()))
        return self._seen[1]

    def _start(self, tag: str, values: dict[str, str]) -> None:
        start = self._offset()
        if len(self._stack) > MAX_DEPTH:
            raise self._source.error(start, f"elements are nested over {MAX_DEPTH} deep.")
        end = _START_TAG.match(self._source.text, start).end()  # type: ignore[union-attr]
        node = Node(tag, tag.rpartition(":")[2], values, Span(start, end), Span(end, end))
        self._stack[-1].children.append(node)
        self._stack.append(node)

    def _end(self, tag: str) -> None:
        node, text = self._stack.pop(), self._source.text
        if text[node.opening.end - 2] != "/":
            start = self._offset()
            node.closing = Span(start, text.index(">", start) + 1)

    def _refuse_entity(self, name: str, *_: object) -> None:
        cause = (
            f"it has an entity of its own, {name!r}, and those are not read. Write the text out."
        )
        raise self._source.error(self._offset(), cause)
