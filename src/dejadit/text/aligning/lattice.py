"""The ways to walk through two sequences side by side, and how likely each step is."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

Cell = tuple[int, int]
Shapes = Mapping[Cell, float]  # For so many items of each side, the log of how common that is.

_MARGIN, _WIDEST = 10, 300
_NEGLIGIBLE = -25.0


class Bead(NamedTuple):
    """Items of each side that go together. One side may have none."""

    start: Cell
    end: Cell

    @property
    def source(self) -> slice:
        return slice(self.start[0], self.end[0])

    @property
    def target(self) -> slice:
        return slice(self.start[1], self.end[1])

    @property
    def shape(self) -> Cell:
        return self.end[0] - self.start[0], self.end[1] - self.start[1]


def band(end: Cell, anchors: Sequence[Cell] = ()) -> Iterator[Cell]:
    """The cells near the straight lines through the anchors."""
    for (i0, j0), (i1, j1) in itertools.pairwise([(0, 0), *anchors, end]):
        rows, columns = i1 - i0, j1 - j0
        slope = columns / max(rows, 1)
        reach = _MARGIN + min(abs(rows - columns) + math.isqrt(rows), _WIDEST) + math.ceil(slope)
        for i in range(i0, i1 + 1):
            middle = j0 + round((i - i0) * slope)
            low, high = max(middle - reach, j0 - _MARGIN, 0), min(middle + reach, j1 + _MARGIN)
            yield from ((i, j) for j in range(low, min(high, end[1]) + 1))


def beads_in(cells: Iterable[Cell], shapes: Shapes) -> Iterator[Bead]:
    known = set(cells)
    for i, j in sorted(known):
        for rows, columns in shapes:
            if (i + rows, j + columns) in known:
                yield Bead((i, j), (i + rows, j + columns))


def chances(
    beads: Iterable[Bead], shapes: Shapes, evidence: Callable[[Bead], float]
) -> dict[Bead, float]:
    """Each bead's probability over all walks, in order. Those above a half never overlap.

    `evidence` is the log of how much likelier a bead's sides are to be a pair than unrelated.
    """
    scores = {b: shapes[b.shape] + (evidence(b) if all(b.shape) else 0) for b in beads}
    last = max((bead.end for bead in scores), default=(0, 0))
    before = defaultdict(lambda: -math.inf, {(0, 0): 0.0})
    after = defaultdict(lambda: -math.inf, {last: 0.0})
    for (start, end), score in scores.items():
        before[end] = _log_sum(before[end], before[start] + score)
    for (start, end), score in reversed(scores.items()):
        after[start] = _log_sum(after[start], after[end] + score)
    logs = ((b, before[b.start] + s + after[b.end] - before[last]) for b, s in scores.items())
    return {bead: math.exp(log) for bead, log in logs if log > _NEGLIGIBLE}


def length_evidence(expected: float, found: float) -> float:
    """Short texts stray further from their expected length, and any text may stray far."""
    spread = 0.09 + 0.9 / math.sqrt(expected + 10)
    miss = abs(math.log((found + 10) / (expected + 10)))
    return math.log(1.1 / spread * math.exp(-miss / spread) + 0.01)


def _log_sum(a: float, b: float) -> float:
    high, low = (a, b) if a > b else (b, a)
    return high + math.log1p(math.exp(low - high)) if low > high - 30 else high
