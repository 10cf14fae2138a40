"""JSON message files: every string value is a message, named by its path."""

import functools
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from dejadit.formats.documents.base import Document, KeyChanges, Mark, ReadOptions, Slot
from dejadit.formats.documents.json_tree import JsonValue, load
from dejadit.formats.documents.messages import is_identifier, key_of
from dejadit.formats.documents.source_text import SourceText
from dejadit.text import plurals
from dejadit.text.languages import header_language
from dejadit.text.segment import Segment

_FORM = re.compile(rf"(.*(?<!_ordinal)_)({'|'.join(plurals.NAMES)})")


class _Message(NamedTuple):
    path: tuple[str, ...]
    value: JsonValue
    parent: JsonValue
    note: str


def read(options: ReadOptions) -> Document:
    source, root = load(options.path)
    escaped = "\\u" in source.text and source.text.isascii()

    def slot(message: _Message, text: str, pieces: Callable[[str], None]) -> Slot:
        def fill(target: Segment, mark: Mark) -> None:
            pieces(json.dumps(target.text, ensure_ascii=escaped))

        key, line = key_of(message.path), source.line(message.value.start)
        locked = is_identifier(message.path, text)
        return Slot(key, Segment(text), fill, None, key, line, locked, note=message.note)

    slots: list[Slot] = []
    for message in _messages(root, (), root, ""):
        forms = _forms(message, options.target) if options.target else {}
        name = message.path[-1] if message.path else ""
        for added in (
            n for n in forms if n not in message.parent.members and name.endswith("_other")
        ):
            add = functools.partial(_add, source, message, added)
            slots.append(
                slot(message._replace(path=(*message.path[:-1], added)), forms[added].source, add)
            )
            slots[-1].number = forms[added].number
        text = forms[name].source if name in forms else message.value.text or ""
        slots.append(slot(message, text, functools.partial(source.replace, message.value.span)))
        slots[-1].number = forms[name].number if name in forms else None

    def save() -> bytes:
        if (locale := root.members.get("@@locale")) and options.target and source.is_edited():
            source.replace(locale.span, json.dumps(options.target.replace("-", "_")))
        return source.save()

    return Document(slots, save, merge=_merge, named=header_language(options.path.stem))


def _forms(message: _Message, language: str) -> dict[str, plurals.Form]:
    """By key, the target language's forms of the i18next plural that it belongs to."""
    found = _FORM.fullmatch(message.path[-1]) if message.path else None
    siblings = {n: message.parent.members.get(found[1] + n) for n in plurals.NAMES} if found else {}
    given = {name: each.text for name, each in siblings.items() if each and each.text is not None}
    if not (found and plurals.is_group(given)):
        return {}
    return {found[1] + form.name: form for form in plurals.forms_for(given, language)}


def _add(source: SourceText, before: _Message, name: str, value: str) -> None:
    start = before.value.start
    lead = source.text[max(start - 200, 0) : start]
    colon = source.text[start : before.value.span.start].rpartition('"')[2]
    member = json.dumps(name, ensure_ascii=False) + colon + value
    source.insert(start, member, ",", lead[len(lead.rstrip()) :] or " ")


def _messages(
    value: JsonValue, path: tuple[str, ...], parent: JsonValue, note: str
) -> Iterator[_Message]:
    if value.text is not None:
        yield _Message(path, value, parent, note)
    # Chrome's and FormatJS's entries hold notes beside the message, and so do ARB's "@" keys.
    inner = [key for key in ("message", "defaultMessage") if key in value.members]
    noted = path and inner and set(value.members) - set(inner) <= {"description", "placeholders"}
    for key in inner if noted else value.members:
        if not key.startswith("@") and key != "$schema":
            about = value if noted else value.members.get(f"@{key}")
            described = about.members.get("description") if about else None
            yield from _messages(
                value.members[key], (*path, key), value, (described and described.text) or ""
            )


def _merge(existing: Path, translated: Path, changes: KeyChanges) -> bytes:
    (old, old_root), (new, new_root) = load(existing), load(translated)
    text = _Merge(old, new, changes).value(old_root, new_root, (), in_array=False)
    if text != old.raw(old_root.span):
        old.replace(old_root.span, text)
    return old.save()


class _Merge(NamedTuple):
    """The target language's file keeps its own order and layout."""

    old: SourceText
    new: SourceText
    changes: KeyChanges

    def value(
        self, ours: JsonValue, theirs: JsonValue, path: tuple[str, ...], in_array: bool
    ) -> str:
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
            if key_of(path) in self.changes.written or (in_array and theirs.text is None)
            else own
        )

    def _container(
        self, ours: JsonValue, theirs: JsonValue, path: tuple[str, ...], in_array: bool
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

    def _is_dropped(self, value: JsonValue, path: tuple[str, ...]) -> bool:
        keys = [key_of(each.path) for each in _messages(value, path, value, "")]
        return bool(keys) and all(key in self.changes.dropped for key in keys)
