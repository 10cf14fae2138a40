"""Numbers for the states of a runner that keeps them as Python objects."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from dejadit.arrays import Ints, ints

_State = TypeVar("_State")


class Numbered(Generic[_State]):
    def __init__(self) -> None:
        self._states: dict[int, tuple[_State, int]] = {}  # Each with its root.
        self._families: dict[int, list[int]] = defaultdict(list)
        self._numbers = itertools.count()

    def __getitem__(self, number: int) -> _State:
        return self._states[number][0]

    def add(self, state: _State, parent: int | None = None) -> int:
        number = next(self._numbers)
        root = number if parent is None else self._states[parent][1]
        self._states[number] = (state, root)
        self._families[root].append(number)
        return number

    def roots(self, states: Iterable[_State]) -> Ints:
        return ints(list(map(self.add, states)))

    def release(self, roots: Ints) -> None:
        for root in roots:
            for number in self._families.pop(root):
                del self._states[number]
