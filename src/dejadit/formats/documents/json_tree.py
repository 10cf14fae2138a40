"""JSON as a tree whose values know their place in the file."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents.source_text import SourceText, Span

MAX_DEPTH = 100
_FILLER = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass
class JsonValue:
    start: int  # Of its key, in an object.
    span: Span
    text: str | None = None
    members: dict[str, "JsonValue"] = field(default_factory=dict)


def load(path: Path) -> tuple[SourceText, JsonValue]:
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


def _parse(source: SourceText, start: int, depth: int) -> JsonValue:
    """Find where each value stands, in text that is known to be valid."""
    text = source.text
    if text[start] not in "{[":
        leaf, end = _DECODER.raw_decode(text, start)
        return JsonValue(start, Span(start, end), leaf if isinstance(leaf, str) else None)
    if depth >= MAX_DEPTH:
        raise source.error(start, f"values are nested over {MAX_DEPTH} deep.")
    members: dict[str, JsonValue] = {}
    position = _skip(text, start + 1)
    while text[position] not in "}]":
        key, end = (
            _DECODER.raw_decode(text, position)
            if text[start] == "{"
            else (str(len(members)), position)
        )
        value = members[key] = _parse(source, _skip(text, end), depth + 1)
        value.start, position = position, _skip(text, value.span.end)
    return JsonValue(start, Span(start, position + 1), None, members)
