"""Strings of XML or HTML, which other engines' clients send in place of plain text."""

import html
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import regex

from dejadit.errors import TooLarge
from dejadit.server.caller import Caller, Resources
from dejadit.text.layout import MAX_CODE_DEPTH
from dejadit.text.markup import lift_tags
from dejadit.text.segment import Code, CodeKind, Segment, build
from dejadit.translation.reuse import Query

_NAME = regex.compile(r"</?([\w:.-]+)")
_UNSAID = regex.compile(r"(<!--.*?(?:-->|$)|<[!?][^>]*>)", regex.DOTALL)
_NO_TRANSLATION = regex.compile(r"""\btranslate=["']?no\b|\bclass=["'][^"']*\bnotranslate\b""")
_NAMES = "p div li ul ol dt dd h1 h2 h3 h4 h5 h6 table tr td th blockquote section title option"
_PROBE = ("en", "de", "test")
_BLOCKS = frozenset(_NAMES.split())


@dataclass
class _Element:
    first: Code | None = None
    last: Code | None = None
    children: list["str | Code | _Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        found = _NAME.match(self.first.data) if self.first else None
        return found[1].lower() if found else ""


def translate_texts(
    caller: Caller,
    texts: Sequence[str],
    choice: Resources,
    markup: str | None = None,
    ignored: Collection[str] = (),
) -> list[str]:
    """`markup` is "xml" or "html". Elements named in `ignored` are kept as they are."""
    # Weblate tries this before it saves its settings, and waits for no download.
    if (*choice.pair, *texts) == _PROBE and not caller.service.engines.is_ready(choice.pair):
        return list(texts)
    if not markup:
        return [r.target for r in caller.translate([Query(Segment(t)) for t in texts], choice)]
    kept = {name.lower() for name in ignored} | ({"script", "style"} if markup == "html" else set())
    pieces = [list(_pieces(_tree(text), kept)) for text in texts]
    queries = [Query(piece) for each in pieces for piece in each if isinstance(piece, Segment)]
    results = iter(caller.translate(queries, choice))
    return [
        "".join(p if isinstance(p, str) else _written(next(results).segment) for p in each)
        for each in pieces
    ]


def _tree(text: str) -> _Element:
    path = [_Element()]
    for part in lift_tags(Segment(text)).parts():
        if isinstance(part, str):
            runs = enumerate(_UNSAID.split(part))
            path[-1].children += [
                Code(0, CodeKind.STANDALONE, 0, "", run) if n % 2 else run for n, run in runs
            ]
        elif part.kind is CodeKind.OPEN:
            path[-1].children.append(element := _Element(part))
            path.append(element)
        elif part.kind is CodeKind.CLOSE:
            path.pop().last = part
        else:
            path[-1].children.append(part)
        if len(path) > MAX_CODE_DEPTH:
            raise TooLarge(f"The text nests its tags over {MAX_CODE_DEPTH} deep.")
    return path[0]


def _pieces(element: _Element, kept: Collection[str]) -> Iterator[str | Segment]:
    """Markup as it is, and segments. An element with no text of its own only holds others."""
    has_text = any(isinstance(child, str) and child.strip() for child in element.children)
    run: list[str | Code] = []
    for child in element.children:
        if isinstance(child, _Element) and _is_kept(child, kept):
            run.append(Code(0, CodeKind.STANDALONE, 0, "", _raw(child)))
        elif isinstance(child, _Element) and (child.name in _BLOCKS or not has_text):
            assert child.first and child.last
            yield from (_segment(run), child.first.data, *_pieces(child, kept), child.last.data)
            run = []
        else:
            run += _flat(child, kept)
    yield _segment(run)


def _is_kept(element: _Element, kept: Collection[str]) -> bool:
    return element.name in kept or bool(
        element.first and _NO_TRANSLATION.search(element.first.data)
    )


def _flat(node: str | Code | _Element, kept: Collection[str] | None) -> list[str | Code]:
    if not isinstance(node, _Element):
        return [node]
    assert node.first and node.last
    if kept is not None and _is_kept(node, kept):
        return [Code(0, CodeKind.STANDALONE, 0, "", _raw(node))]
    return [
        node.first,
        *(part for child in node.children for part in _flat(child, kept)),
        node.last,
    ]


def _raw(element: _Element) -> str:
    return "".join(part if isinstance(part, str) else part.data for part in _flat(element, None))


def _segment(run: Sequence[str | Code]) -> str | Segment:
    if not any(isinstance(part, str) and part.strip() for part in run):
        return "".join(part if isinstance(part, str) else part.data for part in run)
    ids: dict[int, int] = {}  # A pair shares its id; a code that was made here has none yet.
    return build(
        html.unescape(part)
        if isinstance(part, str)
        else replace(part, id=ids.setdefault(part.id or n + 1, len(ids) + 1))
        for n, part in enumerate(run)
    )


def _written(segment: Segment) -> str:
    return "".join(
        html.escape(p, quote=False) if isinstance(p, str) else p.data for p in segment.parts()
    )
