"""JSON message files: every string value is a message, named by its path."""

import functools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text.languages import header_language
from dejadit.text.segment import Segment

MAX_DEPTH = 100
_FILLER = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass
class _Value:
    start: int  # Of its key, in an object.
    span: Span
    text: str | None = None
    members: dict[str, "_Value"] = field(default_factory=dict)


def read(options: ReadOptions) -> Document:
    source, root = _load(options.path)
    escaped = "\\u" in source.text and source.text.isascii()

    def fill(span: Span, target: Segment, mark: Mark) -> None:
        source.replace(span, json.dumps(target.text, ensure_ascii=escaped))

    slots = [
        Slot(
            key,
            Segment(value.text or ""),
            functools.partial(fill, value.span),
            None,
            key,
            source.line(value.start),
        )
        for key, value in _messages(root, ())
    ]
    return Document(slots, source.save, merge=_merge, named=header_language(options.path.stem))


def _load(path: Path) -> tuple[SourceText, _Value]:
    source = SourceText.read(path)
    try:
        json.loads(source.text)
    except json.JSONDecodeError as error:
        raise source.error(error.pos, f"the JSON is cut off or malformed ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise DejaditError(f"{path} is nested too deep, or holds an endless number.") from error
    return source, _parse(source, _skip(source.text, 0), 0)


def _skip(text: str, position: int) -> int:
    return _FILLER.match(text, position).end()  # type: ignore[union-attr]


def _parse(source: SourceText, start: int, depth: int) -> _Value:
    """Find where each value stands, in text that is known to be valid."""
    text = source.text
    if text[start] not in "{[":
        leaf, end = _DECODER.raw_decode(text, start)
        return _Value(start, Span(start, end), leaf if isinstance(leaf, str) else None)
    if depth >= MAX_DEPTH:
        raise source.error(start, f"values are nested over {MAX_DEPTH} deep.")
    members: dict[str, _Value] = {}
    position = _skip(text, start + 1)
    while text[position] not in "}]":
        key, end = (
            _DECODER.raw_decode(text, position)
            if text[start] == "{"
            else (str(len(members)), position)
        )
        value = members[key] = _parse(source, _skip(text, end), depth + 1)
        value.start, position = position, _skip(text, value.span.end)
    return _Value(start, Span(start, position + 1), None, members)


def _messages(value: _Value, path: tuple[str, ...]) -> Iterator[tuple[str, _Value]]:
    if value.text is not None:
        yield "/".join(part.replace("~", "~0").replace("/", "~1") for part in path), value
    # Chrome's and FormatJS's entries hold notes beside the message, and so do ARB's "@" keys.
    inner = [key for key in ("message", "defaultMessage") if key in value.members]
    noted = path and inner and set(value.members) - set(inner) <= {"description", "placeholders"}
    for key in inner if noted else value.members:
        if not key.startswith("@") and key != "$schema":
            yield from _messages(value.members[key], (*path, key))


def _merge(existing: Path, translated: Path, replace: bool) -> bytes:
    (old, old_root), (new, new_root) = _load(existing), _load(translated)

    def merge(ours: _Value, theirs: _Value) -> None:
        empty = ours.text == "" or old.text[ours.span.start : ours.span.end] == "null"
        bare = not ours.members and old.text[ours.span.start] in "{["
        if empty or bare or (replace and ours.text is not None and theirs.text is not None):
            old.replace(ours.span, new.text[theirs.span.start : theirs.span.end])
            return
        if (
            bool(ours.members) != bool(theirs.members) and new.text[theirs.span.start] not in "{["
        ) or (theirs.members and not ours.members):
            raise old.error(ours.start, "this value has another shape than the source file's.")
        first, last = (
            pick(ours.members.values(), key=lambda v: v.start, default=ours) for pick in (min, max)
        )
        for key, value in theirs.members.items():
            if key in ours.members:
                merge(ours.members[key], value)
            else:
                indent = old.text[ours.span.start + 1 : first.start]
                old.insert(last.span.end, ",", indent, new.text[value.start : value.span.end])

    merge(old_root, new_root)
    return old.save()
