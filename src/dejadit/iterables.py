"""Cutting a stream of items into chunks."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def chunks(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    iterator = iter(items)
    while chunk := list(itertools.islice(iterator, size)):
        yield chunk


def weighed_chunks(
    items: Iterable[_Item], weigh: Callable[[_Item], int], weight: int
) -> Iterator[list[_Item]]:
    """Each chunk but the last has just reached the weight."""
    chunk, total = [], 0
    for item in items:
        chunk.append(item)
        total += weigh(item)
        if total >= weight:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def longest_rising(cells: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of them in which neither number falls."""
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for cell in sorted(cells):
        place = bisect.bisect_right(ends, cell[1], key=lambda end: end[1])
        before[cell], ends[place : place + 1] = ends[place - 1] if place else None, [cell]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = before[last]
    return run[::-1]
