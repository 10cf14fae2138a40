"""All that recall knows for one sentence, laid out so that one compiled call serves a batch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from dejadit.arrays import Array, Floats, Ints, ints, kernel
from dejadit.methods.recall.source_words import CONTENT
from dejadit.methods.recall.states import COPIED, HEADER_WORDS, LINKS, LOGIT

if TYPE_CHECKING:
    from dejadit.methods.recall.gate import GateWeights

MAX_UNITS = 31  # One bit each in `holders`.
NO_TOKEN, EVERY_TOKEN = -1, -2
UNRELATED, RELATED = 1, 2
NO_EVIDENCE = (0, 0, 0, 0, 0, 0, 0)
# A unit's traits. A target that does not translate its source has low logits, and little attention
# to any word; each mean is given again against the units' median.
_SCORE, FIT, FIT_AMONG_UNITS, GRIP, GRIP_AMONG_UNITS, OPENING, COPIES, _TRAITS = range(8)
_EXTRAS = 6
_RELATED_SCORE, _RELATED_WORDS = 0.34, 0.8  # The best unit's, or the share that any unit has.


class Evidence:
    """Flat arrays, and a handle by which compiled code finds them. Keep it alive meanwhile."""

    def __init__(
        self,
        units: Sequence[bytes],
        width: int,
        scores: Sequence[float],
        copy: Sequence[int],
        words: Sequence[int],
        doubt: int,
        weights: "GateWeights",
    ) -> None:
        """The gate counts for less wherever the token `doubt` is a candidate."""
        self.weights = weights
        stored = np.frombuffer(b"".join(units), np.int32)
        sizes = ints([len(unit) // 4 for unit in units])
        self._states, counts = _assemble(stored, sizes, width, ints(words))
        holders, extras = _compare_words(stored, sizes, ints(words))
        known = holders[ints(words) & CONTENT > 0] > 0
        self.is_related = max(scores) >= _RELATED_SCORE or known.sum() > _RELATED_WORDS * len(known)
        self.stance = (RELATED if self.is_related else UNRELATED, doubt)
        traits = _traits(self._states, counts, np.array(scores, np.float32)).view(np.int32)
        self._facts = np.concatenate(
            [counts, traits.ravel(), extras, words, holders, ints(copy)], dtype=np.int32
        )
        addresses = (self._states.ctypes.data, self._facts.ctypes.data)
        self.handle = (*addresses, *self._states.shape, len(units), len(words), len(copy))


class Facts(NamedTuple):
    states: Array  # [state, field], unit after unit. A link to a word not in the input is negative.
    counts: Array  # [unit] states
    scores: Array  # [unit] fuzzy score
    traits: Floats  # [unit, trait]
    extras: Array  # [unit, word] the holders of its content words that the input lacks; then 0
    words: Array  # [source position] the input's word there
    holders: Array  # [source position] a bit for each unit whose source has that word
    copy: Array  # The input, in target tokens: what a copy of it would look like.


@kernel
def _assemble(stored: Array, sizes: Ints, width: int, words: Ints) -> tuple[Array, Ints]:
    states = np.empty(len(stored), np.int32)
    counts = np.zeros(len(sizes), np.int64)
    start = filled = 0
    for unit, size in enumerate(sizes):
        fields = stored[start + 1 + stored[start] : start + size]
        place = states[filled : filled + len(fields)]
        for i in range(len(fields)):
            place[i] = fields[i]
        counts[unit] = len(fields) // width
        start, filled = start + size, filled + len(fields)
    table = states[:filled].reshape(-1, width)
    for state in range(len(table)):
        for field in range(LINKS, HEADER_WORDS):
            if not count_of(words, table[state, field] >> 8):
                table[state, field] *= -1
    return table, counts


@kernel
def _traits(states: Array, counts: Ints, scores: Floats) -> Floats:
    traits, start = np.empty((len(counts), _TRAITS), np.float32), 0
    for unit, count in enumerate(counts):
        traits[unit, _SCORE] = scores[unit]
        traits[unit, FIT] = states.view(np.float32)[start : start + count, LOGIT].mean()
        traits[unit, COPIES] = states[start : start + count, COPIED].mean()
        traits[unit, GRIP] = (np.abs(states[start : start + count, LINKS]) & 255).mean() / 256
        traits[unit, OPENING] = states.view(np.float32)[start, LOGIT] - traits[unit, FIT]
        start += count
    traits[:, FIT_AMONG_UNITS] = traits[:, FIT] - np.median(traits[:, FIT])
    traits[:, GRIP_AMONG_UNITS] = traits[:, GRIP] / (np.median(traits[:, GRIP]) + 0.01)
    return traits


@kernel
def _compare_words(stored: Array, sizes: Ints, words: Ints) -> tuple[Ints, Ints]:
    starts = np.cumsum(sizes) - sizes
    holders, extras = np.zeros(len(words), np.int64), np.zeros((len(sizes), _EXTRAS), np.int64)
    for position, word in enumerate(words):
        holders[position] = _holders(stored, starts, word)
    for unit, start in enumerate(starts):
        found = 0
        for i in range(start + 1, start + 1 + stored[start]):
            word = stored[i]
            if (
                found < _EXTRAS
                and word & CONTENT
                and word != stored[i - 1]
                and not count_of(words, word)
            ):
                extras[unit, found] = _holders(stored, starts, word)
                found += 1
    return holders, extras.ravel()


@kernel
def _holders(stored: Array, starts: Ints, word: int) -> int:
    bits = 0
    for unit, start in enumerate(starts):
        bits |= (count_of(stored[start + 1 : start + 1 + stored[start]], word) > 0) << unit
    return bits


@kernel
def count_of(values: Array, value: int) -> int:
    count = 0
    for other in values:
        count += other == value
    return count


@kernel
def link_shares(states: Array, state: int) -> tuple[float, float, float]:
    """A state's attention on present content words, on absent ones, and on other absent words."""
    present = absent = minor = 0.0
    for field in range(LINKS, HEADER_WORDS):
        link = states[state, field]
        share, content = (abs(link) & 255) / 256, (abs(link) >> 8) & CONTENT
        present += share * (link > 0) * content
        absent += share * (link < 0) * content
        minor += share * (link < 0) * (1 - content)
    return present, absent, minor


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_: Any, address: Any) -> Any:
    kind = numba.types.CPointer(numba.types.int32)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind))

    return kind(address), generate


@kernel
def unpack(handle: Ints) -> Facts:
    states_at, facts_at, states, width, units, words, copied = handle
    traits_end, extras_end = (1 + _TRAITS) * units, (1 + _TRAITS + _EXTRAS) * units
    facts = numba.carray(_pointer(facts_at), extras_end + 2 * words + copied)
    traits, rest = (
        facts[units:traits_end].view(np.float32).reshape(units, _TRAITS),
        facts[extras_end:],
    )
    return Facts(
        numba.carray(_pointer(states_at), (states, width)),
        facts[:units],
        traits[:, _SCORE].copy(),
        traits,
        facts[traits_end:extras_end].reshape(units, _EXTRAS),
        rest[:words],
        rest[words : 2 * words],
        rest[2 * words :],
    )
