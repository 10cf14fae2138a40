"""The outputs under way, as one tree of tokens in an array. Rows that fork share their past."""

import itertools
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Ints, Ragged, Record, grown, kernel, part
from dejadit.decoding.request import Output

_WHOLE_NUMBERS = (
    "token",  # At a root, the last one that was forced.
    "parent",
    "length",  # Of the output that ends here.
    "older",  # The node that its sentence claimed before this one, or -1.
    "support",
    "focus",
)
_NODE = np.dtype(
    [*((n, "i8") for n in _WHOLE_NUMBERS), ("score", "f4"), ("own_score", "f4"), ("imposed", "?")],
    align=True,
)


class Tree(NamedTuple):
    nodes: Array
    free: Ints  # A stack of nodes,
    height: Ints  # and in one item, how many it holds.

    @classmethod
    def empty(cls) -> "Tree":
        return cls(np.zeros(0, _NODE), np.zeros(0, np.int64), np.zeros(1, np.int64))

    def with_room(self, count: int) -> "Tree":
        if count <= self.height[0]:
            return self
        old, more = len(self.nodes), count + len(self.nodes) // 2
        free = np.concatenate([np.arange(old, old + more), self.free])
        return Tree(grown(self.nodes, old + more), free, self.height + more)

    def histories(self, lasts: Ints) -> tuple[Ragged, Ints]:
        """The tokens up to each of these nodes, and the focus of each token."""
        path = paths(self.nodes, lasts)
        tokens, foci = (self.nodes[name][path.values] for name in ("token", "focus"))
        return Ragged(tokens, path.starts), foci

    def outputs(self, lasts: Ints, end: int) -> list[Output]:
        path = paths(self.nodes, lasts)
        names = ("token", "score", "support", "focus", "imposed", "own_score")
        tokens, scores, *others = (tuple(self.nodes[n][path.values].tolist()) for n in names)
        found, starts = [], path.starts.tolist()
        for start, stop in itertools.pairwise(starts):
            own = slice(start, stop - (stop > start and tokens[stop - 1] == end))
            found.append(Output(tokens[own], scores[start:stop], *(each[own] for each in others)))
        return found


@part
def claim(tree: Tree, search: Record, parent: int, token: int) -> int:
    """A new node for a sentence's search. A root has the parent -1."""
    tree.height[0] -= 1
    number: int = tree.free[tree.height[0]]
    node = tree.nodes[number]
    node.token, node.parent, node.older = token, parent, search.newest
    node.length = tree.nodes[parent].length + 1 if parent >= 0 else 0
    search.newest = number
    return number


@part
def release(tree: Tree, search: Record) -> None:
    while search.newest >= 0:
        tree.free[tree.height[0]] = search.newest
        tree.height[0] += 1
        search.newest = tree.nodes[search.newest].older


@kernel
def paths(nodes: Array, lasts: Ints) -> Ragged:
    """The nodes from just below the root down to each of these."""
    starts = np.empty(len(lasts) + 1, np.int64)
    starts[0] = 0
    for n in range(len(lasts)):
        starts[n + 1] = starts[n] + nodes[lasts[n]].length
    values = np.empty(starts[-1], np.int64)
    for n in range(len(lasts)):
        node = lasts[n]
        for place in range(starts[n + 1] - 1, starts[n] - 1, -1):
            values[place], node = node, nodes[node].parent
    return Ragged(values, starts)
