"""Java's .properties files."""

import codecs
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dejadit.formats.documents import outline
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.outline import Member
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.segment import Segment

_LINE = re.compile(
    r"^[ \t\f]*+(?:[#!](?P<comment>[^\r\n]*)|(?=\S)(?P<key>(?:\\\r?\n[ \t]*|\\.|[^\s=:\\])*+)"
    r"[ \t\f]*+[=:]?(?:[ \t\f]|\\\r?\n)*+(?P<value>(?:\\\r?\n|\\.|[^\r\n\\])*+))",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\(?:\r?\n[ \t\f]*|u([0-9a-fA-F]{4})|(.))")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}
_ARGUMENT = re.compile(r"\{\d+[,}]")
_ERRORS = "dejadit.java"


def _as_escapes(text: str) -> str:
    units = text.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)


def _escape_error(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return _as_escapes(error.object[error.start : error.end]), error.end


codecs.register_error(_ERRORS, _escape_error)


class _Entry(NamedTuple):
    key: str
    text: str
    found: re.Match[str]
    comments: list[re.Match[str]]


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)
    # Every Java reads escapes. Only a file that already has raw UTF-8 is known to be read as that.
    is_raw = source.encoding.lower().startswith("utf") and not source.text.isascii()

    def slot(entry: _Entry) -> Slot:
        # MessageFormat takes a lone apostrophe for a quotation, in a message that has arguments.
        doubles = _ARGUMENT.search(entry.text) and "'" not in entry.text.replace("''", "")

        def fill(target: Segment, mark: Mark) -> None:
            text = _escaped(target.text.replace("'", "''") if doubles else target.text)
            text = text if is_raw else re.sub(r"[^\0-\x7f]+", lambda m: _as_escapes(m[0]), text)
            source.replace(Span(*entry.found.span("value")), text)

        text = entry.text.replace("''", "'") if doubles else entry.text
        note = " ".join(each["comment"].strip() for each in entry.comments)
        line = source.line(entry.found.start())
        return Slot(entry.key, Segment(text), fill, None, entry.key, line, note=note)

    merge = functools.partial(outline.merge, _outline, errors=_ERRORS)
    return Document(list(map(slot, _entries(source))), source.save, merge=merge)


def _entries(source: SourceText) -> Iterator[_Entry]:
    """Of two with one key, the later counts."""
    entries, comments, end = dict[str, _Entry](), list[re.Match[str]](), 0
    for found in _LINE.finditer(source.text):
        if source.text.count("\n", end, found.start()) > 1:
            comments = []
        end = found.end()
        if found["comment"] is not None:
            comments.append(found)
            continue
        key = _unescaped(found["key"])
        entries[key], comments = _Entry(key, _unescaped(found["value"]), found, comments), []
    return iter(entries.values())


def _unescaped(raw: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[1], 16)) if found[1] else _CONTROLS.get(found[2], found[2] or "")

    return _ESCAPE.sub(character, raw).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _escaped(text: str) -> str:
    names = {character: name for name, character in _CONTROLS.items()}
    return re.sub(r"[\\\n\r\t\f]|\A[ =:]", lambda m: "\\" + names.get(m[0], m[0]), text)


def _outline(path: Path) -> tuple[SourceText, Member]:
    source, members = SourceText.read(path), {}
    if source.text.isascii():
        source.encoding = "ascii"
    for key, _, found, comments in _entries(source):
        # A comment at the very top is about the file.
        start = comments[0].start() if comments and comments[0].start() else found.start("key")
        members[key] = Member(
            key, Span(start, found.end()), Span(*found.span("value")), is_message=True
        )
    return source, Member("", Span(0, 0), Span(0, 0), members)
