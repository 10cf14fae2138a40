"""Cutting a stream of items into chunks."""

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
