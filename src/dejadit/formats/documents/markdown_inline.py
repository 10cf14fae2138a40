"""A run of Markdown as a segment, and its translation as Markdown that reads back the same."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import regex
from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from dejadit.formats.documents.base import Unwritable
from dejadit.formats.documents.inline import Inline
from dejadit.formats.documents.markdown_blocks import JSX_TAG
from dejadit.formats.documents.source_text import SourceText
from dejadit.text.markup import CODE_ELEMENTS
from dejadit.text.segment import ANCHOR, Code, CodeKind, Segment, build

_URL = r"(?<![\w/])(?:https?://|www\.)[^\s<>\[\]()\"'`{}\\]*[\w/=#](?<![_*])"
# The parser sees a private character in the place of each of these.
_ATOMS = (
    r"(?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)|`++(*SKIP)(*FAIL)"
    r"|\$\$.+?\$\$|\$`.+?`\$|\$(?=\S)[^$\n]+(?<=[^\s\\])\$(?!\w)|\\\(.+?\\\)|\\\[[^\]]*[\\^=][^\]]*\\\]"
    r"|\\.(*SKIP)(*FAIL)|<[a-zA-Z][\w+.-]+:[^\s<>]*>|<[\w.+-]+@[\w.-]+>"
    rf"|<(?P<name>math|svg|{'|'.join(sorted(CODE_ELEMENTS))})\b[^>]*>.*?</(?P=name)>"
    r"|\{\{.*?\}\}\}?|\{%.*?%\}|\b\w+[_^]\{[^{}]*\}|\+\+\w+(?:\+\w+)*\+\+|\[\[[^\[\]]+\]\](?![(\[])"
    r"|(?<![\w:]):[a-z][\w+-]*:(?!\w)(?:\{[^{}]*\})?"
    r"|(?P<anchor>^\[[ xX]\] |\[\^[^\]\s]+\]| ?\{:? *(?:[#.][\w-]+|[\w-]+=)[^{}]*\})"
    rf"|(?P<url>{_URL})|[\ue000-\uf8ff]"
)
_HTML = r"""</?[A-Za-z][\w-]*+(?:\s(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)?/?>(*SKIP)(*FAIL)"""
_PATTERNS = {
    False: regex.compile(f"{_ATOMS}|{_HTML}", regex.DOTALL),
    True: regex.compile(f"{_ATOMS}|(?P<tag>{JSX_TAG})|(?&braces)", regex.DOTALL),
}
_FIRST, _MOST_ATOMS = 0xE000, 6400
_PRIVATE = re.compile("([\ue000-\uf8ff])")
_UNDEFINED_LINK = re.compile(r"(\[[^\[\]]+\]\[[^\[\]]*\])")
_MARKUP = r"[\\*`\[\]~${}]|(?<!\w)_|_(?!\w)|<(?=\S)|&(?=#?\w+;)|!\Z|#\Z|:(?=[a-z][\w+-]*:)|\+(?=\+)"
_BLOCK_START = re.compile(
    r"^(\d+(?=[.)](?:\s|$))|(?=[-+*:](?:\s|$)|#+(?:\s|$)|>|[-=_*]+$|:::|!!!|```|~~~))"
)
_TAG = re.compile(r"<(/?)([\w.:-]*)(?:.*?)(/?)>", re.DOTALL)
_AS_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "del"}


def remember_links(markdown: MarkdownIt) -> None:
    """The parser drops how a link's address was spelt."""

    def recording(
        rule: Callable[[StateInline, bool], bool], skip: int
    ) -> Callable[[StateInline, bool], bool]:
        def recorded(state: StateInline, silent: bool) -> bool:
            start = state.pos
            if (is_found := rule(state, silent)) and not silent:
                end = parseLinkLabel(state, start + skip, not skip)
                label, rest = state.src[start + skip + 1 : end], state.src[end : state.pos]
                state.tokens[-1].meta["end"] = f"][{label}]" if rest in ("]", "][]") else rest
                state.tokens[-1].meta["rest"] = rest
            return is_found

        return recorded

    markdown.inline.ruler.at("link", recording(rules_inline.link, 0))
    markdown.inline.ruler.at("image", recording(rules_inline.image, 1))


@dataclass(frozen=True)
class Dialect:
    markdown: MarkdownIt
    environment: dict[str, Any]  # The page's link definitions.
    is_mdx: bool
    source: SourceText


class Prose:
    """`breaks` is what stands between its lines in the file, such as "\n> "."""

    def __init__(self, dialect: Dialect, content: str, breaks: Sequence[str] = ()) -> None:
        self._dialect, self._breaks, self._inline = dialect, iter(breaks), Inline(dialect.source)
        self._atoms: list[regex.Match[str]] = []
        self._spellings: dict[str, str] = {}  # Of the characters that it has as escapes.
        self._bare: set[str] = set()
        self._short: dict[str, str] = {}  # For a link such as [Python], if its text stays.
        masked = _PATTERNS[dialect.is_mdx].sub(self._mask, content)
        self._walk(dialect.markdown.inline.parse(masked, dialect.markdown, dialect.environment, []))
        self.segment = self._inline.segment()

    def written(self, target: Segment, in_table: bool, starts_block: bool) -> str:
        """As plainly as will do: with escapes if need be, and at last with HTML for emphasis."""
        target = _without_inner_spaces(target)
        for is_escaped, as_html in ((False, False), (True, False), (True, True)):
            parts = [
                self._text(part, is_escaped) if isinstance(part, str) else self._code(part, as_html)
                for part in target.parts()
            ]
            text = "".join(parts).strip()
            for long, short in () if is_escaped else self._short.items():
                text = text.replace(long, short)
            if starts_block and not (target.codes and not target.codes[0].offset):
                text = _BLOCK_START.sub(r"\1\\", text)
            if _gist(Prose(self._dialect, re.sub(r"\n[ \t>]*", "\n", text)).segment) == _gist(
                target
            ):
                return text.replace("|", "\\|") if in_table else text
        raise Unwritable("As Markdown, it would read as something else.")

    def _text(self, text: str, is_escaped: bool) -> str:
        def spelt(found: "regex.Match[str]") -> str:
            return self._spellings.get(found[0]) or "\\" + found[0]

        own = [regex.escape(c) for c in self._spellings if c not in self._bare]
        always = own + ["[<{]"] * self._dialect.is_mdx + [_MARKUP] * is_escaped
        text = re.sub(r"[\r\n]", " ", text) if "\n" not in self._spellings else text
        return (
            regex.sub(rf"{_URL}(*SKIP)(*FAIL)|{'|'.join(always)}", spelt, text) if always else text
        )

    def _code(self, code: Code, as_html: bool) -> str:
        markup = "".join(
            map(str, self._inline.write(Segment("", (Code(0, code.kind, code.id),)), str))
        )
        name = _AS_HTML.get(markup) if as_html and code.kind is not CodeKind.STANDALONE else None
        return f"<{'/' * (code.kind is CodeKind.CLOSE)}{name}>" if name else markup

    def _mask(self, found: "regex.Match[str]") -> str:
        if len(self._atoms) == _MOST_ATOMS:
            raise self._dialect.source.error(0, f"a paragraph has over {_MOST_ATOMS:,} codes.")
        self._atoms.append(found)
        return chr(_FIRST + len(self._atoms) - 1)

    def _raw(self, masked: str) -> str:
        text = _PRIVATE.sub(lambda found: self._atoms[ord(found[0]) - _FIRST][0], masked)
        return re.sub(r"[ \t]*\n[ \t]*", lambda found: next(self._breaks, found[0]), text)

    def _walk(self, tokens: Sequence[Token]) -> None:
        opened = []
        for token in tokens:
            key = len(self._inline.parts)
            if token.type == "image":
                self._inline.code(CodeKind.OPEN, key, "![")
                self._walk(token.children or [])
                self._inline.code(CodeKind.CLOSE, key, self._link_end(token))
            elif token.nesting > 0:
                opened.append(key)
                self._inline.code(
                    CodeKind.OPEN, key, {"": "[", "autolink": "<"}.get(token.markup, token.markup)
                )
            elif token.nesting < 0:
                end = (
                    self._link_end(token)
                    if "end" in token.meta
                    else token.markup.replace("autolink", ">")
                )
                self._inline.code(CodeKind.CLOSE, opened.pop(), end)
            else:
                self._add(token)

    def _link_end(self, token: Token) -> str:
        end, rest = token.meta["end"], token.meta["rest"]
        if end == rest:
            return self._raw(end)
        end = self._raw(" ".join(end.split("\n")))
        self._short[end[1:-1] + end] = end[1:-1] + rest
        return end

    def _add(self, token: Token) -> None:
        if token.type == "text":
            self._add_text(token.content)
        elif token.type == "text_special":
            self._spellings[token.content] = token.markup
            self._inline.parts.append(token.content)
        elif token.type == "softbreak":
            next(self._breaks, "")
            self._inline.parts.append(" ")
        elif token.type == "hardbreak":
            gap = next(self._breaks, "\n")
            self._add_atom(gap if gap.startswith("  ") else "\\" + gap)
        else:
            self._add_tag(self._raw(token.markup + token.content + token.markup))

    def _add_text(self, text: str) -> None:
        for number, part in enumerate(_UNDEFINED_LINK.split(text)):
            if number % 2:  # Its definition may come from another file.
                self._add_atom(self._raw(part))
                continue
            for piece in _PRIVATE.split(part):
                atom = self._atoms[ord(piece) - _FIRST] if _PRIVATE.fullmatch(piece) else None
                if not atom or atom["url"]:
                    self._inline.parts.append(atom[0] if atom else piece)
                    self._bare.update("" if atom else piece)
                elif self._dialect.is_mdx and atom["tag"]:
                    self._add_tag(self._raw(piece))
                else:
                    self._add_atom(self._raw(piece), ANCHOR if atom["anchor"] else "")

    def _add_tag(self, raw: str) -> None:
        tag = _TAG.fullmatch(raw)
        if tag and tag[2] and not tag[3] and tag[2].lower() not in ("img", "br", "wbr", "input"):
            self._inline.code(CodeKind.CLOSE if tag[1] else CodeKind.OPEN, tag[2].lower(), raw)
        else:
            self._add_atom(raw, ANCHOR if raw.startswith("<!--") else "")

    def _add_atom(self, raw: str, kind: str = "") -> None:
        self._inline.code(CodeKind.STANDALONE, len(self._inline.parts), raw, type=kind)


def _gist(segment: Segment) -> object:
    parts = (p if isinstance(p, str) else f"\0{p.kind}\0" for p in segment.parts())
    return "".join("".join(parts).split())


def _without_inner_spaces(segment: Segment) -> Segment:
    """Emphasis may not start or end with a space."""
    parts: list[str | Code] = []
    for part in segment.parts():
        last = parts[-1] if parts else None
        if isinstance(part, str) and part[:1] == " " and _is_emphasis(last, CodeKind.OPEN):
            parts[-1:] = [" ", parts[-1], part[1:]]
        elif isinstance(last, str) and last[-1:] == " " and _is_emphasis(part, CodeKind.CLOSE):
            parts[-1:] = [last[:-1], part, " "]
        else:
            parts.append(part)
    return build(parts)


def _is_emphasis(part: str | Code | None, kind: CodeKind) -> bool:
    return isinstance(part, Code) and part.kind is kind and part.data in _AS_HTML
