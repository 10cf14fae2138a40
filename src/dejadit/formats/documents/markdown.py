"""Markdown, as CommonMark reads it, with tables. Code and front matter stay as they are."""

import itertools
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dejadit.formats.documents.base import Block, Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.html import Page
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import ANCHOR, CodeKind, Segment

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n.*?\n(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL
)
_MARKUP = re.compile(r"[\\*`\[\]|]|(?<!\w)_|_(?!\w)|<(?=[A-Za-z/])|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(\d+(?=[.)]\s)|(?=[-+]\s|[#>]))")
# Tasks, notes, ids.
_KEPT = re.compile(r"(^\[[ xX]\] |\[\^[^\]\s]+\]:?|^\[![A-Z]+\]| ?\{#[\w-]+\}$)")
_TAG = re.compile(r"<(/?)(\w+)[^>]*?(/?)>")


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)
    front = _FRONT_MATTER.match(source.text)
    position = front.end() if front else 0
    later = (start for start in source.line_starts if start > position)
    starts = [position, *later, len(source.text)]
    parser = MarkdownIt("commonmark", {"store_labels": True}).enable(["table", "strikethrough"])
    parser.normalizeLink = parser.normalizeLinkText = str  # type: ignore[assignment,method-assign]
    slots: list[Slot] = []
    tokens = parser.parse(source.text[position:])
    for opening, token in zip([None, *tokens], tokens, strict=False):
        if token.map and token.type == "html_block":
            slots += Page(source, Span(starts[token.map[0]], starts[token.map[1]])).slots
        elif token.map and token.type == "inline" and token.content:
            room = Span(max(position, starts[token.map[0]]), starts[token.map[1]])
            if lines := _locate(source.text, token.content, room):
                whole = source.text[starts[token.map[0]] : room.end].rstrip("\r\n")
                span = Span(starts[token.map[0]], starts[token.map[0]] + len(whole))
                block = Block(source, span, opening.tag if opening else "")
                slots += _slots(block, token, lines)
                position = lines[-1].end
    return Document(slots, source.save, parts={"": source})


def _locate(text: str, content: str, room: Span) -> list[Span]:
    """The parser gives a block's lines but not its columns, so each line is looked for."""
    lines, position = [], room.start
    for line in content.split("\n"):
        pattern = re.escape(line.strip()).replace(r"\|", r"\\?\|")
        if not (found := re.compile(pattern).search(text, position, room.end)):
            return []
        lines.append(Span(*found.span()))
        position = found.end()
    return lines


def _slots(block: Block, token: Token, lines: list[Span]) -> Iterator[Slot]:
    source, inline = block.text, Inline(block.text)
    breaks = (source.text[a.end : b.start] for a, b in itertools.pairwise(lines))
    _walk(inline, token.children or [], breaks, [])

    def fill(target: Segment, mark: Mark) -> None:
        pieces = inline.write(target, lambda text: _MARKUP.sub(r"\\\g<0>", text))
        if isinstance(target.parts()[0], str):  # It must not turn into a list or a heading.
            pieces[0] = _BLOCK_START.sub(r"\1\\", str(pieces[0]))
        source.replace(Span(lines[0].start, lines[-1].end), *pieces)

    yield Slot("", inline.segment(), fill, line=source.line(lines[0].start), block=block)


def _walk(
    inline: Inline, tokens: list[Token], breaks: Iterator[str], opened: list[tuple[Token, int]]
) -> None:
    for token in tokens:
        key = len(inline.parts)
        if token.type in ("text", "text_special"):
            for number, part in enumerate(_KEPT.split(token.content)):
                if number % 2:
                    inline.code(CodeKind.STANDALONE, (key, number), part, type=ANCHOR)
                else:
                    inline.parts.append(part)
        elif token.type == "softbreak":
            next(breaks, "")
            inline.parts.append(" ")
        elif token.type == "image":
            inline.code(CodeKind.OPEN, key, "![")
            _walk(inline, token.children or [], breaks, [])
            inline.code(CodeKind.CLOSE, key, _link_end(token, "src"))
        elif token.nesting > 0:
            opened.append((token, key))
            inline.code(
                CodeKind.OPEN, key, {"": "[", "autolink": "<"}.get(token.markup, token.markup)
            )
        elif token.nesting < 0:
            first, key = opened.pop()
            closing = {"": _link_end(first, "href"), "autolink": ">"}.get(
                token.markup, token.markup
            )
            inline.code(CodeKind.CLOSE, key, closing)
        else:
            _add_atom(inline, token, breaks)


def _add_atom(inline: Inline, token: Token, breaks: Iterator[str]) -> None:
    key, content = len(inline.parts), token.content
    if token.type == "hardbreak":
        gap = next(breaks, "\n")
        inline.code(CodeKind.STANDALONE, key, gap if gap.startswith(" ") else "\\" + gap)
    elif token.type == "code_inline":
        pad = " " * ("`" in content[:1] + content[-1:])
        inline.code(CodeKind.STANDALONE, key, token.markup + pad + content + pad + token.markup)
    elif (tag := _TAG.fullmatch(content)) and not tag[3] and tag[2].lower() not in ("img", "br"):
        inline.code(CodeKind.CLOSE if tag[1] else CodeKind.OPEN, tag[2].lower(), content)
    else:
        inline.code(CodeKind.STANDALONE, key, content)


def _link_end(token: Token, address: str) -> str:
    if label := token.meta.get("label"):
        return f"][{label.lower()}]"
    target, title = str(token.attrs.get(address, "")), str(token.attrs.get("title", ""))
    target = f"<{target}>" if " " in target or target.count("(") != target.count(")") else target
    return f"]({target}" + (' "{}"'.format(title.replace('"', '\\"')) if title else "") + ")"
