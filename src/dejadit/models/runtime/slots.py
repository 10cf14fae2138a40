"""Who owns each slot of a pool of cached keys and values."""

from collections import defaultdict
from collections.abc import Callable

_PAGE = 16  # A sentence's slots lie together, since scattered ones take twice as long to read.


class Slots:
    def __init__(self, size: int, grow: Callable[[int], None]) -> None:
        """`grow` is told each new size, the first one too."""
        self._size, self._grow = 0, grow
        self._free: list[int] = []
        self._pages: dict[int, list[int]] = defaultdict(list)
        self._spare: dict[int, list[int]] = defaultdict(list)
        self._add(size)

    def claim(self, owner: int, count: int) -> list[int]:
        spare = self._spare[owner]
        while len(spare) < count:
            if not self._free:
                self._add(self._size // 2)
            self._pages[owner].append(page := self._free.pop())
            spare += range(page, page + _PAGE)
        self._spare[owner] = spare[count:]
        return spare[:count]

    def release(self, owner: int) -> None:
        self._free += reversed(self._pages.pop(owner, ()))
        self._spare.pop(owner, None)

    def _add(self, slots: int) -> None:
        pages = range(self._size, self._size + max(slots, 1), _PAGE)
        self._free += reversed(pages)
        self._size += _PAGE * len(pages)
        self._grow(self._size)
