"""The slots of a pool of cached keys and values: whose each is, and which one it follows.

A row's state is its last slot. From there the parents lead back through its target, to the root:
the source's last slot. They then go on through the source.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Ints, grown, kernel, part

_PAGE = 16  # A sentence's slots lie together, since scattered ones take twice as long to read.
_SLOT = np.dtype([("parent", "i8"), ("owner", "i8"), ("depth", "i8")])  # Depth in the target.
# A sentence is known by its first page, which holds all but the first of these fields for it.
_PAGE_FIELDS = np.dtype([(n, "i8") for n in ("older", "newest", "cursor", "root", "source_length")])


class AttentionScope(NamedTuple):
    """What each query token attends to: `slots[first : first + visible]`."""

    slots: Ints
    first: Ints
    visible: Ints
    position: Ints  # Of the query in its own row, for the relative bias.


class _Tables(NamedTuple):
    slots: Array
    pages: Array
    free: Ints  # A stack of pages,
    height: Ints  # and in one item, how many it holds.


class Slots:
    def __init__(self, size: int, grow: Callable[[int], None]) -> None:
        """`grow` is told each new size, the first one too."""
        self._grow, none = grow, np.zeros(0, np.int64)
        self._tables = _Tables(np.zeros(0, _SLOT), np.zeros(0, _PAGE_FIELDS), none, grown(none, 1))
        self._add(-(-size // _PAGE))

    def begin(self, starts: Ints) -> Ints:
        """Slots for new sentences' sources, which start at these places."""
        self._reserve(starts)
        return _begin(self._tables, starts)

    def extend(self, states: Ints, starts: Ints) -> tuple[Ints, AttentionScope, AttentionScope]:
        """Slots for each row's new tokens; and what those see of their row, and of its source."""
        self._reserve(starts)
        return _extend(self._tables, states, starts)

    def release(self, roots: Ints) -> None:
        _release(self._tables, roots)

    def _reserve(self, starts: Ints) -> None:
        lacking = len(starts) + starts[-1] // _PAGE - self._tables.height[0]
        if lacking > 0:
            self._add(max(lacking, len(self._tables.pages) // 2))

    def _add(self, count: int) -> None:
        slots, pages, free, height = self._tables
        size = len(pages) + count
        # Beneath the others, since a page takes no memory until it is used.
        free = np.concatenate([np.arange(size - 1, len(pages) - 1, -1), free])
        self._tables = _Tables(grown(slots, size * _PAGE), grown(pages, size), free, height + count)
        self._grow(size * _PAGE)


@part
def _new_page(tables: _Tables, older: int) -> int:
    tables.height[0] -= 1
    page: int = tables.free[tables.height[0]]
    tables.pages[page].older = older
    return page


@part
def _claim(tables: _Tables, owner: int, parent: int, depth: int) -> int:
    own = tables.pages[owner]
    if own.cursor == _PAGE:
        own.newest, own.cursor = _new_page(tables, own.newest), 0
    number: int = own.newest * _PAGE + own.cursor
    own.cursor += 1
    slot = tables.slots[number]
    slot.parent, slot.owner, slot.depth = parent, owner, depth
    return number


@kernel
def _begin(tables: _Tables, starts: Ints) -> Ints:
    slots = np.empty(starts[-1], np.int64)
    for row in range(len(starts) - 1):
        owner, last = _new_page(tables, -1), -1
        own = tables.pages[owner]
        own.newest, own.cursor = owner, 0
        for n in range(starts[row], starts[row + 1]):
            last = slots[n] = _claim(tables, owner, last, 0)
        own.root, own.source_length = last, starts[row + 1] - starts[row]
    return slots


@part
def _list(tables: _Tables, last: int, listed: Ints, start: int, count: int) -> None:
    for n in range(start + count - 1, start - 1, -1):
        listed[n], last = last, tables.slots[last].parent


@part
def _new_scope(slots: int, position: Ints) -> AttentionScope:
    first, visible = np.empty(len(position), np.int64), np.empty(len(position), np.int64)
    return AttentionScope(np.empty(slots, np.int64), first, visible, position)


@kernel
def _extend(
    tables: _Tables, states: Ints, starts: Ints
) -> tuple[Ints, AttentionScope, AttentionScope]:
    slots, position = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.int64)
    own_total, source_total = starts[-1], 0
    for state in states:
        own_total += tables.slots[state].depth
        source_total += tables.pages[tables.slots[state].owner].source_length
    own, source = _new_scope(own_total, position), _new_scope(source_total, position)
    own_first = source_first = 0
    for row in range(len(states)):
        last = states[row]
        owner, depth = tables.slots[last].owner, tables.slots[last].depth
        length = tables.pages[owner].source_length
        for n in range(starts[row], starts[row + 1]):
            position[n], depth = depth, depth + 1
            last = slots[n] = _claim(tables, owner, last, depth)
            own.first[n], own.visible[n] = own_first, depth
            source.first[n], source.visible[n] = source_first, length
        _list(tables, last, own.slots, own_first, depth)
        _list(tables, tables.pages[owner].root, source.slots, source_first, length)
        own_first, source_first = own_first + depth, source_first + length
    return slots, own, source


@kernel
def _release(tables: _Tables, roots: Ints) -> None:
    for root in roots:
        page = tables.pages[tables.slots[root].owner].newest
        while page >= 0:
            tables.free[tables.height[0]] = page
            tables.height[0] += 1
            page = tables.pages[page].older
