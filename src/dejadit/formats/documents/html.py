"""HTML: each run of text between block elements is a segment, and so are some attributes."""

import html
import re
from functools import partial
from html.parser import HTMLParser
from typing import NamedTuple

from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot, SlotBlock
from dejadit.formats.documents.inline import Inline, trimmed
from dejadit.formats.documents.source_text import Piece, SourceText, Span
from dejadit.text.languages import parse_tag
from dejadit.text.markup import CODE_ELEMENTS
from dejadit.text.segment import ANCHOR, CodeKind, Segment

_PHRASING = (
    "a abbr b bdi bdo big cite data del dfn em font i ins mark q s small span strike strong "
    "sub sup time u"
)
_INLINE = {*_PHRASING.split(), *CODE_ELEMENTS, "img", "input", "wbr", "svg", "math", "label", "!--"}
_VOID = {
    "img",
    "input",
    "wbr",
    "br",
    "hr",
    "meta",
    "link",
    "area",
    "base",
    "col",
    "source",
    "embed",
}
_KEPT = {"script", "style", "pre", "textarea", "svg", "math", *CODE_ELEMENTS}
_ATTRIBUTE = re.compile(r"""\s([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
_READ_BY_PEOPLE = {"alt", "title", "placeholder", "aria-label", "label", "summary"}


class _Token(NamedTuple):
    kind: str  # "text", "open", "close" or "atom"
    name: str
    span: Span


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)
    page = Page(source, Span(0, len(source.text)), options.target)
    declared = page.language and parse_tag(source.text[slice(*page.language)].strip("\"'"))
    return Document(
        page.slots,
        partial(source.save, "xmlcharrefreplace"),
        named=declared or None,
        parts={"": source},
    )


def _escape(text: str) -> str:
    """A template's own expressions stay as they are."""
    parts = enumerate(re.split(r"(\{\{.*?\}\}|\{%.*?%\})", text))
    return "".join(
        p if n % 2 else html.escape(p, False).replace("\xa0", "&nbsp;") for n, p in parts
    )


class Page(HTMLParser):
    """The slots of a stretch of HTML."""

    def __init__(
        self,
        source: SourceText,
        span: Span,
        target: str | None = None,
        text: str = "",
        first_apart: bool = False,
    ) -> None:
        """`text` is what to read in the span's place, and has its length.

        With `first_apart`, the first tag is no part of a segment, even if it is inline.
        """
        super().__init__()
        self._target = target
        self._source, self._text = source, text or source.raw(span)
        self._start = span.start
        self._paused: list[
            tuple[list[str], str, int]
        ] = []  # For each translate="yes" inside a "no".
        self._starts = [span.start, *(span.start + m.end() for m in re.finditer("\n", self._text))]
        self._events: list[tuple[str, str, int]] = []
        self._kept: list[str] = []  # The element being skipped, once for each level of it.
        self.slots: list[Slot] = []
        self.language: Span | None = None
        self.feed(self._text)
        self.close()
        ends = [start for *_, start in self._events[1:]] + [span.end]
        run: list[_Token] = []
        before = None
        for (kind, name, start), end in zip(self._events, ends, strict=False):
            token = _Token(kind, name, Span(start, end))
            if kind == "text" or (name in _INLINE and (before or not first_apart)):
                run.append(token)
            else:
                self._add_run(run, before, token)
                run, before = [], token
        self._add_run(run, before, None)
        self.slots.sort(key=lambda slot: slot.line)

    def _note(self, kind: str, name: str) -> int:
        line, column = self.getpos()
        start = self._starts[line - 1] + column
        if not self._kept:
            self._events.append((kind, name, start))
        return start

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values, text = dict(attrs), self.get_starttag_text() or ""
        empty = tag in _VOID or text.endswith("/>")
        shielded = values.get("translate") == "no" or "notranslate" in (values.get("class") or "")
        if (
            self._kept
            and values.get("translate") == "yes"
            and not empty
            and self._kept[0] not in _KEPT
        ):
            self._paused.append((self._kept, tag, 0))
            self._kept = []
            self._note("atom", "!")
        if self._paused and not (self._kept or empty) and tag == self._paused[-1][1]:
            self._paused[-1] = (*self._paused[-1][:2], self._paused[-1][2] + 1)
        start = self._note("atom" if empty or shielded or tag in _KEPT else "open", tag)
        if not (self._kept or shielded):
            self._add_attributes(tag, values, text, start)
        if not empty and (tag in self._kept or (not self._kept and (shielded or tag in _KEPT))):
            self._kept.append(tag)

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        start = self._note("close", tag)
        if tag in self._kept:
            self._kept.pop()
        elif self._paused and not self._kept and tag == self._paused[-1][1]:
            kept, _, depth = self._paused.pop()
            if depth > 1:
                self._paused.append((kept, tag, depth - 1))
            else:
                self._events.append(("atom", "!", self._source.text.index(">", start) + 1))
                self._kept = kept

    def handle_data(self, data: str) -> None:
        self._note("text", "")

    def handle_comment(self, data: str) -> None:
        self._note("atom", "!--")

    def handle_decl(self, decl: str) -> None:
        self._note("atom", "!")

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]

    def _add_attributes(
        self, tag: str, values: dict[str, str | None], text: str, start: int
    ) -> None:
        names = set(_READ_BY_PEOPLE)
        if tag == "input" and (values.get("type") or "").lower() in ("button", "submit", "reset"):
            names.add("value")
        if tag == "meta" and (values.get("name") or "").lower() in ("description", "keywords"):
            names.add("content")
        for found in _ATTRIBUTE.finditer(text):
            name, span = found[1].lower(), Span(start + found.start(2), start + found.end(2))
            if name in names and (value := values.get(name)):

                def fill(target: Segment, mark: Mark, span: Span = span) -> None:
                    self._write(span, '"' + _escape(target.text).replace('"', "&quot;") + '"')

                block = SlotBlock(self._source, Span(start, start + len(text)), name)
                line = self._source.line(span.start)
                self.slots.append(Slot("", Segment(value), fill, line=line, block=block))
            elif (tag, name) == ("html", "lang"):
                self.language = span

    def _read(self, start: int, end: int) -> str:
        return self._text[start - self._start : end - self._start]

    def _write(self, span: Span, *pieces: Piece) -> None:
        self._source.replace(span, *pieces)
        if self.language and self._target:
            self._source.replace(self.language, f'"{self._target}"')

    def _add_run(self, run: list[_Token], before: _Token | None, after: _Token | None) -> None:
        if not any(token.kind == "text" and self._read(*token.span).strip() for token in run):
            return
        start, text = run[0].span.start, self._read(run[0].span.start, run[-1].span.end)
        whole = Span(*(start + offset for offset in trimmed(text, Span(0, len(text)))))
        inline, opened = Inline(self._source), dict[str, list[int]]()
        for number, (kind, name, span) in enumerate(run):
            if kind == "text":
                raw = self._read(max(span.start, whole.start), min(span.end, whole.end))
                inline.parts.append(html.unescape(raw))
            elif kind == "open":
                opened.setdefault(name, []).append(number)
                inline.code(CodeKind.OPEN, number, span, type=name)
            elif kind == "close":
                inline.code(CodeKind.CLOSE, (opened.get(name) or [number]).pop(), span)
            else:
                inline.code(
                    CodeKind.STANDALONE,
                    number,
                    span,
                    type=ANCHOR if name in ("!--", "wbr") else name,
                )

        def fill(target: Segment, mark: Mark) -> None:
            self._write(whole, *inline.write(target, _escape))

        block = SlotBlock(self._source, whole)
        if before and after and (before.kind, after[:2]) == ("open", ("close", before.name)):
            block = SlotBlock(self._source, Span(before.span.start, after.span.end), before.name)
        line = self._source.line(whole.start)
        self.slots.append(Slot("", inline.collapsed(), fill, line=line, block=block))
