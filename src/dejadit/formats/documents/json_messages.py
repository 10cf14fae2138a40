"""JSON message files: every string value is a message, named by its path."""

import functools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Changes, Document, Mark, ReadOptions, Slot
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

    def save() -> bytes:
        if (locale := root.members.get("@@locale")) and options.target and source.is_edited():
            source.replace(locale.span, json.dumps(options.target.replace("-", "_")))
        return source.save()

    return Document(slots, save, merge=_merge, named=header_language(options.path.stem))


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


def _key(path: tuple[str, ...]) -> str:
    return "/".join(part.replace("~", "~0").replace("/", "~1") for part in path)


def _messages(value: _Value, path: tuple[str, ...]) -> Iterator[tuple[str, _Value]]:
    if value.text is not None:
        yield _key(path), value
    # Chrome's and FormatJS's entries hold notes beside the message, and so do ARB's "@" keys.
    inner = [key for key in ("message", "defaultMessage") if key in value.members]
    noted = path and inner and set(value.members) - set(inner) <= {"description", "placeholders"}
    for key in inner if noted else value.members:
        if not key.startswith("@") and key != "$schema":
            yield from _messages(value.members[key], (*path, key))


def _merge(existing: Path, translated: Path, changes: Changes) -> bytes:
    (old, old_root), (new, new_root) = _load(existing), _load(translated)
    text = _Merge(old, new, changes).value(old_root, new_root, (), in_array=False)
    if text != old.raw(old_root.span):
        old.replace(old_root.span, text)
    return old.save()


class _Merge(NamedTuple):
    """The target language's file keeps its own order and layout."""

    old: SourceText
    new: SourceText
    changes: Changes

    def value(self, ours: _Value, theirs: _Value, path: tuple[str, ...], in_array: bool) -> str:
        own, fresh = self.old.raw(ours.span), self.new.raw(theirs.span)
        shapes = {text[0] if text[0] in "{[" else "" for text in (own, fresh)}
        if own in ('""', "null") or (own[0] in "{[" and not ours.members):
            return fresh
        if len(shapes) > 1:
            if self._is_dropped(ours, path):
                return fresh
            raise self.old.error(ours.start, "this value has another shape than the source file's.")
        if shapes != {""}:
            return self._container(ours, theirs, path, in_array or own[0] == "[")
        # What stands beside an array's messages must move with them.
        return (
            fresh
            if _key(path) in self.changes.written or (in_array and theirs.text is None)
            else own
        )

    def _container(
        self, ours: _Value, theirs: _Value, path: tuple[str, ...], in_array: bool
    ) -> str:
        members = sorted(ours.members.items(), key=lambda member: member[1].start)
        ends = [ours.span.start + 1, *(value.span.end for _, value in members)]
        gaps = [self.old.text[end : v.start] for end, (_, v) in zip(ends, members, strict=False)]
        gone = {
            k for k, v in members if k not in theirs.members and self._is_dropped(v, (*path, k))
        }
        kept = []
        for (key, value), gap in zip(members, gaps, strict=True):
            text = self.old.raw(value.span)
            if key in theirs.members:
                text = self.value(value, theirs.members[key], (*path, key), in_array)
            if key not in gone and key.removeprefix("@") not in gone:
                kept.append((gap, self.old.text[value.start : value.span.start] + text))
        between = gaps[-1] if len(gaps) > 1 else "," + gaps[0]
        kept += [
            ("", self.new.text[value.start : value.span.end])
            for key, value in theirs.members.items()
            if key not in ours.members
        ]
        inner = "".join(
            (gaps[0] if not n else gap if "," in gap else between) + text
            for n, (gap, text) in enumerate(kept)
        )
        return self.old.text[ours.span.start] + inner + self.old.text[ends[-1] : ours.span.end]

    def _is_dropped(self, value: _Value, path: tuple[str, ...]) -> bool:
        keys = [key for key, _ in _messages(value, path)]
        return bool(keys) and all(key in self.changes.dropped for key in keys)
