"""All that recall knows for one sentence, laid out so that one compiled call serves a batch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from dejadit.arrays import Array, Ints, kernel

_SCORE_STEPS = 10_000


class Evidence:
    """Two flat arrays, and a handle by which compiled code finds them. Keep it alive meanwhile."""

    def __init__(
        self, states: Sequence[bytes], words: int, scores: Sequence[float], source: Sequence[int]
    ) -> None:
        self._states = np.frombuffer(b"".join(states), np.int32)
        counts = [len(blob) // (4 * words) for blob in states]
        facts = [*counts, *(round(score * _SCORE_STEPS) for score in scores), *source]
        self._facts = np.array(facts, np.int32)
        addresses = (self._states.ctypes.data, self._facts.ctypes.data)
        self.handle = (*addresses, sum(counts), words, len(counts), len(source))


NO_EVIDENCE = (0, 0, 0, 0, 0, 0)


class Facts(NamedTuple):
    states: Array  # [state, word], unit after unit
    counts: Array  # [unit] states
    scores: Array  # [unit] fuzzy score
    source: Array  # The input, in target tokens: what a copy of it would look like.


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_: Any, address: Any) -> Any:
    kind = numba.types.CPointer(numba.types.int32)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind))

    return kind(address), generate


@kernel
def unpack(handle: Ints) -> Facts:
    states_at, facts_at, states, words, units, length = handle
    facts = numba.carray(_pointer(facts_at), 2 * units + length)
    return Facts(
        numba.carray(_pointer(states_at), (states, words)),
        facts[:units],
        facts[units : 2 * units] / _SCORE_STEPS,
        facts[2 * units :],
    )
