"""The units that a sentence is translated with."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dejadit.memory.memory import Memory
from dejadit.memory.unit import Unit
from dejadit.methods.recall.evidence import MAX_UNITS
from dejadit.methods.retrieval import Found, retrieve
from dejadit.options import Options
from dejadit.text.stems import content_stems
from dejadit.text.words import fuzzy_score

UNITS, BY_SCORE, MIN_SCORE = 16, 6, 0.3
_CORRECTIONS = 2  # The most units that are taken only for being the newest with a word.


class Retrieved(NamedTuple):
    found: list[Found]  # By falling score.
    newest: Mapping[str, Unit]  # For each of the sentence's stems, the last one confirmed with it.
    most_differences: float = math.inf  # From the nearest unit. Any more are a pivot's own noise.


def find_units(
    memories: Sequence[Memory], texts: Sequence[str], options: Options
) -> list[Retrieved]:
    count = options.matches or UNITS
    best = math.ceil(count * BY_SCORE / UNITS)
    ranked = retrieve(
        memories,
        texts,
        lambda index, text: index.top_and_cover(text, best, MIN_SCORE, count),
        options.threshold or 0,
    )
    confirmed = memories[0].habits().last_confirmed
    return [
        _with_corrections(text, found[: MAX_UNITS - _CORRECTIONS], memories[0], confirmed)
        for text, found in zip(texts, ranked, strict=True)
    ]


def _with_corrections(
    text: str, found: list[Found], memory: Memory, confirmed: Mapping[str, Unit]
) -> Retrieved:
    stems = content_stems(text, memory.source) if confirmed and found else []
    if not (newest := {stem: confirmed[stem] for stem in stems if stem in confirmed}):
        return Retrieved(found, {})
    others = set(newest.values()).difference(item.unit for item in found)
    latest = sorted(others, key=lambda unit: (unit.changed, unit.id))[-_CORRECTIONS:]
    found += [Found(unit, fuzzy_score(text, unit.source.text), memory) for unit in latest]
    return Retrieved(sorted(found, key=lambda item: -item.score), newest)
