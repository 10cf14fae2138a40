"""YAML as a tree whose values know their place in the file. Aliases are never followed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, cast

import yaml

from dejadit.formats.documents.source_text import SourceText, Span

MAX_DEPTH = 100
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")
_RESOLVER: Any = yaml.resolver.Resolver()


@dataclass
class YamlValue:
    start: int  # Of its key, in a mapping.
    span: Span
    text: str | None = None  # Only for a string.
    style: str = ""  # A scalar's quotation mark or block sign; else "map", "list" or "flow".
    members: dict[str, "YamlValue"] = field(default_factory=dict)
    in_flow: bool = False


def parse(source: SourceText, part: Span) -> list[YamlValue]:
    """Its documents."""
    events = yaml.parse(source.raw(part), _LOADER)
    try:
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        return [_Reader(source, part.start, events).value(next(events), 0, False) for _ in starts]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it holds a control character"
        raise source.error(
            part.start + (mark.index if mark else 0), f"the YAML is malformed ({cause})."
        ) from error


@dataclass(frozen=True)
class _Reader:
    source: SourceText
    offset: int
    events: Iterator[Any]

    def value(self, event: Any, depth: int, in_flow: bool) -> YamlValue:
        start, end = self.offset + event.start_mark.index, self.offset + event.end_mark.index
        if depth > MAX_DEPTH:
            raise self.source.error(start, f"values are nested over {MAX_DEPTH} deep.")
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, Span(start, end), in_flow)
        if isinstance(event, yaml.AliasEvent):
            return YamlValue(start, Span(start, end))
        is_map, members, in_flow = (
            isinstance(event, yaml.MappingStartEvent),
            dict[str, YamlValue](),
            in_flow or event.flow_style,
        )
        while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
            member, name = self.value(inner, depth + 1, in_flow), str(len(members))
            if is_map:
                key, member = member, self.value(next(self.events), depth + 1, in_flow)
                name, member.start = getattr(inner, "value", name), key.start
            members[name], end = member, member.span.end
        end = self.offset + cast(Any, inner).end_mark.index if event.flow_style else end
        style = "flow" if in_flow else "map" if is_map else "list"
        return YamlValue(start, Span(start, end), None, style, members)

    def _scalar(self, event: Any, span: Span, in_flow: bool) -> YamlValue:
        raw = self.source.raw(span)
        skipped = _PROPERTIES.match(raw).end()  # type: ignore[union-attr]
        is_string = event.style or _is_string(event.value)
        text = (
            event.value if is_string and event.tag in (None, "!", "tag:yaml.org,2002:str") else None
        )
        inner = Span(
            span.start + skipped, max(span.start + len(raw.rstrip()), span.start + skipped)
        )
        return YamlValue(span.start, inner, text, event.style or "", in_flow=in_flow)


def _is_string(plain: str) -> bool:
    """Not a number, a truth value, a date, or a symbol of Ruby's."""
    return (
        _RESOLVER.resolve(yaml.ScalarNode, plain, (True, False)).endswith(":str")
        and plain[0] != ":"
    )


def written(source: SourceText, value: YamlValue, text: str) -> str:
    """In the value's own style if that reads back the same, and else in double quotation marks."""
    quoted = re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff]",
        lambda m: f"\\u{ord(m[0]):04x}",
        json.dumps(text, ensure_ascii=False),
    )
    if value.style in ("|", ">"):
        head, *rest = re.split(r"\r?\n", source.raw(value.span))
        indent = next((line[: -len(line.lstrip())] for line in rest if line.strip()), "")
        lines = text.rstrip("\n")
        lines = re.sub(r"\n+", lambda m: m[0] + "\n", lines) if value.style == ">" else lines
        own = source.newline.join([head, *(line and indent + line for line in lines.split("\n"))])
        return own if str(_read_back(f"k: {own}\n")).rstrip("\n") == text.rstrip("\n") else quoted
    own = {"": text, "'": "'" + text.replace("'", "''") + "'"}.get(value.style, quoted)
    is_same = (
        own.isprintable() and _read_back(f"{{k: {own}}}" if value.in_flow else f"k: {own}") == text
    )
    return own if is_same and (value.style or _is_string(own or ":")) else quoted


def _read_back(text: str) -> object:
    try:
        found = yaml.load(text, _LOADER)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return found.get("k") if isinstance(found, dict) and len(found) == 1 else None
