"""Units as the store returns them, and as it writes them."""

import hashlib
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any

from dejadit.formats.entry import Entry
from dejadit.storage.times import to_datetime, to_microseconds
from dejadit.text.segment import Code, CodeKind, Segment
from dejadit.text.words import fold


@dataclass(frozen=True, slots=True)
class Unit:
    id: int
    source: Segment
    target: Segment
    context: str
    file: str | None  # The file that it was imported from.
    added: datetime
    changed: datetime  # The file's date for it, else when it was added or last confirmed.
    parent: int | None = None  # For a sentence that was found inside another unit.


@dataclass(frozen=True, slots=True)
class Match:
    """A unit, with the fuzzy score of its source against some text."""

    id: int
    source: str
    target: str
    score: float

    @classmethod
    def of(cls, unit: Unit, text: str, score: float) -> "Match":
        """Only the very same text scores 1: a match that differs in any way shows at most 0.99."""
        if score > 0.99 and (unit.source.codes or unit.source.text.strip() != text.strip()):
            score = 0.99
        return cls(unit.id, unit.source.text, unit.target.text, score)


def source_key(text: str) -> int:
    """Equal for sources that differ only in case and spacing."""
    folded = " ".join(fold(text).split()).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(folded, digest_size=8).digest(), signed=True)


def entry_row(entry: Entry, now: int) -> dict[str, Any]:
    codes = None
    identity = f"{entry.source.text}\0{entry.target.text}\0{entry.context}"
    if entry.source.codes or entry.target.codes:
        codes = [[astuple(code) for code in side.codes] for side in (entry.source, entry.target)]
        identity += "\0" + "\1".join("\2".join(map(str, sum(side, ()))) for side in codes)
    return {
        "source_key": source_key(entry.source.text),
        "digest": hashlib.blake2b(identity.encode(), digest_size=16).digest(),
        "source": entry.source.text,
        "target": entry.target.text,
        "context": entry.context,
        "added": now,
        "changed": to_microseconds(entry.changed) if entry.changed else now,
        "codes": codes,
        "details": entry.details or None,
    }


def row_unit(row: Any) -> Unit:
    number, source, target, codes, context, file, added, changed, parent = row[:9]
    times = to_datetime(added), to_datetime(changed)
    return Unit(number, *segments_from(source, target, codes), context, file, *times, parent)


def segments_from(source: str, target: str, codes: Any) -> tuple[Segment, Segment]:
    source_codes, target_codes = map(codes_from, codes) if codes else ((), ())
    return Segment(source, source_codes), Segment(target, target_codes)


def codes_from(rows: list[list[Any]]) -> tuple[Code, ...]:
    return tuple(Code(offset, CodeKind(kind), *rest) for offset, kind, *rest in rows)
