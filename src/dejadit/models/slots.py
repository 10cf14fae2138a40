"""Who owns each slot of a pool of cached keys and values."""

from collections.abc import Callable

import numpy as np

from dejadit.arrays import Array, Ints

_FREE = -1


class Slots:
    def __init__(self, size: int, grow: Callable[[int], None]) -> None:
        """`grow` is told each new size, the first one too."""
        self._owners, self._grow = np.full(size, _FREE), grow
        grow(size)

    def claim(self, owners: Array) -> Ints:
        """A free slot for each of the tokens, whose owners these are."""
        slots = np.flatnonzero(self._owners == _FREE)[: len(owners)]
        if missing := len(owners) - len(slots):
            more = np.full(max(missing, len(self._owners) // 2), _FREE)
            self._owners = np.concatenate([self._owners, more])
            self._grow(len(self._owners))
            return self.claim(owners)
        self._owners[slots] = owners
        return slots

    def release(self, owners: list[int]) -> None:
        for owner in owners:
            self._owners[self._owners == owner] = _FREE
