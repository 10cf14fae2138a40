"""From the rankings of several memories to the units that a sentence is translated with."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dejadit.memory.memory import Memory
from dejadit.memory.unit import Unit

if TYPE_CHECKING:
    from dejadit.memory.search.index import Scored, Snapshot


class Found(NamedTuple):
    unit: Unit
    score: float  # Fuzzy.
    memory: Memory


def retrieve(
    memories: Sequence[Memory],
    texts: Sequence[str],
    rank: Callable[["Snapshot", str], "Scored"],
    threshold: float = 0,
) -> list[list[Found]]:
    """For each text, units by falling score. A memory with none above the threshold gives none."""
    by_memory = []
    for memory in memories:
        index = memory.index()
        rankings = [rank(index, text) for text in texts]
        rankings = [r if any(score >= threshold for _, score in r) else [] for r in rankings]
        units = memory.store.by_id(number for ranking in rankings for number, _ in ranking)
        by_memory.append(
            [[Found(units[n], score, memory) for n, score in r if n in units] for r in rankings]
        )
    return [_current(found) for _, *found in zip(texts, *by_memory, strict=True)]


def _current(by_memory: Sequence[list[Found]]) -> list[Found]:
    """Less those that a correction or an earlier memory overrules."""
    latest: dict[tuple[str, str], Found] = {}
    for found in by_memory:
        for item in sorted(found, key=lambda item: (item.unit.changed, item.unit.id), reverse=True):
            latest.setdefault((item.unit.source.text, item.unit.context), item)
    return sorted(latest.values(), key=lambda item: -item.score)
