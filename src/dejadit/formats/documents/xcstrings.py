"""Xcode's string catalogues, which hold every language in one file."""

import copy
import json
from collections.abc import Iterator
from typing import Any

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.json_tree import JsonValue, load
from dejadit.formats.documents.messages import key_of
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.text import plurals
from dejadit.text.languages import acceptable_tags, parse_tag, remoteness
from dejadit.text.segment import Segment

_Json = dict[str, Any]
_Path = tuple[str, ...]
_UNIT = "stringUnit"


def read(options: ReadOptions) -> Document:
    source, root = load(options.path)
    try:
        data = json.loads(source.text)
        own, strings = data["sourceLanguage"], root.members["strings"].members
        present = {
            tag for each in data["strings"].values() for tag in each.get("localizations", ())
        }
        language = _language(options.target, present - {own})
        slots = [
            slot
            for name, value in strings.items()
            for slot in _String(source, name, value, data["strings"][name], language).slots(own)
        ]
    except (AttributeError, KeyError, TypeError) as error:
        raise DejaditError(
            f"{options.path} is not a string catalogue as Xcode writes it."
        ) from error
    target = parse_tag(language) if language in present else None
    return Document(slots, source.save, (parse_tag(own), target), bilingual=True, has_marks=True)


def _language(wanted: str | None, present: set[str]) -> str:
    """As the file spells it."""
    if not wanted:
        return min(present) if len(present) == 1 else ""
    # "zh" is "zh-Hans", but "de-CH" is not "de".
    same = (tag for tag in acceptable_tags(wanted, present) if not remoteness(wanted, tag))
    return next(same, wanted)


def _units(node: _Json, path: _Path = ()) -> Iterator[tuple[_Path, _Json]]:
    for name, child in node.items():
        if name == _UNIT:
            yield path, child
        elif isinstance(child, dict):
            yield from _units(child, (*path, name))


class _String:
    def __init__(
        self, source: SourceText, name: str, value: JsonValue, data: _Json, language: str
    ) -> None:
        self._source, self._name, self._value, self._data = source, name, value, data
        self._language = language
        self._target: _Json = copy.deepcopy(data.get("localizations", {}).get(language, {}))
        self._original: _Json = {}
        self._is_placed = False

    def slots(self, language: str) -> Iterator[Slot]:
        self._original = self._data.get("localizations", {}).get(language, {})
        texts = {path: str(unit["value"]) for path, unit in _units(self._original)} or {
            (): self._name
        }
        existing = dict(_units(self._target))
        wanted = self._wanted(texts)
        if existing.keys() and not existing.keys() & wanted.keys():  # It varies in its own way.
            wanted = {path: plurals.Form("", [*texts.values()][-1], None) for path in existing}
        is_unused = self._data.get("extractionState") == "stale" and not existing
        for path, form in wanted.items():
            unit, key = existing.get(path, {}), key_of((self._name, *path))
            text = str(unit.get("value", "")) if unit.get("state") != "new" else ""
            yield Slot(
                key,
                Segment(form.source),
                lambda target, mark, path=path: self._fill(path, target, mark),  # type: ignore[misc]
                Segment(text) if text else None,
                key if path or form.source != self._name else "",
                self._source.line(self._value.start),
                self._data.get("shouldTranslate") is False or is_unused or not self._name,
                unit.get("state") == "translated",
                form.number,
                note=str(self._data.get("comment", "")),
            )

    def _wanted(self, texts: dict[_Path, str]) -> dict[_Path, plurals.Form]:
        wanted: dict[_Path, plurals.Form] = {}
        for path, text in texts.items():
            given = (
                {p[-1]: t for p, t in texts.items() if p[:-1] == path[:-1]}
                if path[-2:-1] == ("plural",)
                else {}
            )
            if "other" in given and self._language:
                wanted |= {
                    (*path[:-1], f.name): f for f in plurals.forms_for(given, self._language)
                }
            else:
                wanted[path] = plurals.Form("", text, None)
        return wanted

    def _fill(self, path: _Path, target: Segment, mark: Mark) -> None:
        node, original = self._target, self._original
        for name in path:  # A substitution brings its argument's number and type along.
            original = original.get(name, {})
            node = node.setdefault(
                name, {k: v for k, v in original.items() if not isinstance(v, dict)}
            )
        node[_UNIT] = {
            "state": "needs_review" if mark.review else "translated",
            "value": target.text,
        }
        if not self._is_placed:
            self._is_placed = True
            self._place()

    def _place(self) -> None:
        """In the order of Xcode's sorted keys, and with nothing else written again."""
        held = self._value.members.get("localizations")
        parent, name = (held, self._language) if held else (self._value, "localizations")
        line = self._source.text[
            self._source.line_starts[self._source.line(parent.start) - 1] : parent.start
        ]
        outer = self._source.newline + " " * min(len(line), 20)
        inner = outer + "  "

        def member() -> list[str]:
            value = self._target if held else {self._language: self._target}
            text = json.dumps(
                value, ensure_ascii=False, indent=2, separators=(",", " : "), sort_keys=True
            )
            return [f'"{name}" : ', text.replace("\n", inner)]

        later = [value for key, value in parent.members.items() if key > name]
        if own := parent.members.get(name):
            self._source.replace(Span(own.start, own.span.end), member)
        elif later:
            self._source.insert(later[0].start, member, ",", inner)
        elif parent.members:
            self._source.insert([*parent.members.values()][-1].span.end, ",", inner, member)
        else:
            self._source.replace(parent.span, "{", inner, member, outer, "}")
