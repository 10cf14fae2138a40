"""Markdown, as CommonMark reads it, with what documentation sites add."""

import html
import itertools
import re
from collections.abc import Iterator

from markdown_it.token import Token

from dejadit.formats.documents import front_matter, markdown_blocks
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot, SlotBlock
from dejadit.formats.documents.html import Page
from dejadit.formats.documents.markdown_anchors import ANCHORS, Anchors, fragments_in
from dejadit.formats.documents.markdown_inline import Dialect, Prose, remember_links
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import CodeKind, Segment

_FIRST_TAG = re.compile(r"\s*<[!/]?[^<>?][^<>]*>([ \t\r]*\n)?|\s*<!--")


def read(options: ReadOptions, is_mdx: bool = False) -> Document:
    source = SourceText.read(options.path)
    slots, start = front_matter.read(source)
    slots += _Body(source, start, is_mdx, options.linked).slots()
    return Document(slots, source.save, parts={"": source})


class _Body:
    def __init__(
        self, source: SourceText, start: int, is_mdx: bool, linked: frozenset[str]
    ) -> None:
        self._source, self._position = source, start
        self._starts = [start, *(s for s in source.line_starts if s > start), len(source.text)]
        self._dialect = Dialect(markdown_blocks.parser(is_mdx), {}, is_mdx, source)
        self._anchors = Anchors(linked | fragments_in(source.text))
        remember_links(self._dialect.markdown)

    def slots(self) -> Iterator[Slot]:
        markdown, tokens = self._dialect.markdown, list[Token]()
        text = re.sub(r"\r\n?", "\n", self._source.text[self._position :])
        markdown.block.parse(text, markdown, self._dialect.environment, tokens)
        for opening, token in zip([None, *tokens], tokens, strict=False):
            if not (token.map and token.content):
                continue
            room = Span(self._starts[token.map[0]], self._starts[token.map[1]])
            if token.type == "html_block":
                yield from self._html(room, token)
            elif token.type == "inline":
                kind = token.tag or (opening.tag if opening else "")
                if lines := self._locate(token, room, kind):
                    self._position = lines[-1].end
                    whole = self._source.raw(room).rstrip("\r\n")
                    block = SlotBlock(self._source, Span(room.start, room.start + len(whole)), kind)
                    yield self._slot(block, token.content, lines)

    def _html(self, room: Span, token: Token) -> list[Slot]:
        """The marks of the quotations and lists that it is in are read as spaces."""
        lines, own = self._source.raw(room).split("\n"), [*token.content.split("\n"), ""]
        sizes = (max(len(a.rstrip()) - len(b.strip()), 0) for a, b in zip(lines, own, strict=False))
        text = "\n".join(" " * size + line[size:] for line, size in zip(lines, sizes, strict=False))
        first = _FIRST_TAG.match(text)
        # An inline element starts a block of HTML only while its tag is alone on its line.
        return (
            Page(self._source, room, text=text, first_apart=bool(first[1])).slots if first else []
        )

    def _locate(self, token: Token, room: Span, kind: str) -> list[Span]:
        """The parser gives a block's lines but not its columns, so each line is looked for."""
        lines, position = [], max(self._position, room.start)
        for line in map(str.strip, token.content.split("\n")):
            pattern = re.escape(line).replace(r"\|", r"\\?\|")
            if "rest" in token.meta:
                pattern = f"(?={re.escape(token.meta['rest'])}[ \t\r]*$){pattern}"
            elif kind == "p":
                pattern += r"(?=[^\S\n]*$)"
            if not (
                found := re.compile(pattern, re.MULTILINE).search(
                    self._source.text, position, room.end
                )
            ):
                return []
            lines.append(Span(*found.span()))
            position = found.end()
        return lines

    def _slot(self, block: SlotBlock, content: str, lines: list[Span]) -> Slot:
        source, span, kind = self._source, Span(lines[0].start, lines[-1].end), block.kind
        line, is_heading = source.line(span.start), kind[0] == "h"
        if kind == markdown_blocks.ATTRIBUTE:

            def fill_value(target: Segment, mark: Mark) -> None:
                source.replace(span, html.escape(target.text, False).replace('"', "&quot;"))

            return Slot("", Segment(html.unescape(content)), fill_value, line=line, block=block)
        own = ANCHORS.match(content)[0] if is_heading else ""  # type: ignore[index]
        breaks = [source.text[a.end : b.start] for a, b in itertools.pairwise(lines)]
        prose = Prose(self._dialect, content[len(own) :], breaks)
        anchors = own or (self._anchors.of(content, _shown(prose.segment)) if is_heading else "")

        def fill(target: Segment, mark: Mark) -> None:
            text = prose.written(
                target, kind in ("th", "td"), kind == "p" or block.span.start == span.start
            )
            text = re.sub(r"(?<= )#+\Z", r"\\\g<0>", text) if is_heading else text
            is_same = target.text.lower() == prose.segment.text.lower() and not own
            source.replace(span, "" if is_same else anchors, text)

        return Slot("", prose.segment, fill, line=line, block=block._replace(variant=anchors))


def _shown(heading: Segment) -> str:
    """With the text of its code spans."""
    parts = heading.parts()
    return "".join(
        p if isinstance(p, str) else p.data * (p.kind is CodeKind.STANDALONE and p.data[0] == "`")
        for p in parts
    )
