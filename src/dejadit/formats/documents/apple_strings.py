"""Apple's .strings files."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from dejadit.formats.documents import outline
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.outline import Member
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.languages import parse_tag
from dejadit.text.segment import Segment

_COMMENT, _STRING = r"/\*.*?\*/|//[^\n]*", r'"(?:[^"\\]|\\.)*+"|[\w$:./-]++'
_GAP = rf"(?>\s+|{_COMMENT})*+"
_ENTRY = re.compile(
    rf"(?>\s+|(?P<comment>{_COMMENT}))*+"
    rf"(?:(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;)?",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:[Uu]([0-9a-fA-F]{4})|([0-7]{3})|(.))", re.DOTALL)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_NO_COMMENT = "No comment provided by engineer."


def read(options: ReadOptions) -> Document:
    source = SourceText.read(options.path)

    def slot(key: str, found: re.Match[str]) -> Slot:
        def fill(target: Segment, mark: Mark) -> None:
            source.replace(Span(*found.span("value")), _quoted(target.text))

        note = (found["comment"] or "").strip("/* \t\r\n").replace(_NO_COMMENT, "")
        line = source.line(found.start("key"))
        return Slot(key, Segment(_unquoted(found["value"])), fill, None, key, line, note=note)

    slots, merge = (
        [slot(*entry) for entry in _entries(source)],
        functools.partial(outline.merge, _outline),
    )
    return Document(slots, source.save, merge=merge, named=language_of(options.path))


def language_of(path: Path) -> str | None:
    folder = path.absolute().parent
    return parse_tag(folder.stem) if folder.suffix == ".lproj" and folder.stem != "Base" else None


def _entries(source: SourceText) -> Iterator[tuple[str, re.Match[str]]]:
    """Of two with one key, the later counts."""
    entries, position = {}, 0
    while (found := _ENTRY.match(source.text, position)) and found["key"]:
        position = found.end()
        if found["value"]:
            entries[_unquoted(found["key"])] = found
    if found and found.end() < len(source.text):
        raise source.error(found.end(), 'this is cut off, or is not like "key" = "text";')
    return iter(entries.items())


def _unquoted(raw: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = int(found[1], 16) if found[1] else int(found[2], 8) if found[2] else None
        return _CONTROLS.get(found[3], found[3]) if code is None else chr(code)

    text = _ESCAPE.sub(character, raw.replace("\r\n", "\n")[1:-1]) if raw[0] == '"' else raw
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _quoted(text: str) -> str:
    names = {character: name for name, character in _CONTROLS.items()}
    return '"' + re.sub(r'[\\"\n\r\t]', lambda m: "\\" + names.get(m[0], m[0]), text) + '"'


def _outline(path: Path) -> tuple[SourceText, Member]:
    source, members = SourceText.read(path), {}
    for key, found in _entries(source):
        is_near = (
            found["comment"]
            and source.text.count("\n", found.end("comment"), found.start("key")) == 1
        )
        is_own = is_near and (
            not found.start() or "\n" in source.text[found.start() : found.start("comment")]
        )
        span = Span(found.start("comment" if is_own else "key"), found.end())
        members[key] = Member(key, span, Span(*found.span("value")), is_message=True)
    return source, Member("", Span(0, 0), Span(0, 0), members)
