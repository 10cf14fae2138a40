"""All that recall knows for one sentence, laid out so that one compiled call serves a batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from dejadit.arrays import (
    Array,
    Floats,
    Ints,
    count_of,
    insert_ranked,
    ints,
    kernel,
    part,
    pointer,
    starts_of,
)
from dejadit.decoding.request import Evidence
from dejadit.methods.recall.features import FEATURES
from dejadit.methods.recall.senses import SENSE_COUNT, weigh_claims
from dejadit.methods.recall.source_words import SOURCE_WORD
from dejadit.methods.recall.states import LINK_COUNT, STATE, Stored
from dejadit.methods.recall.weights import GateWeights

MAX_UNITS = 31  # A set of units is a bit for each.
_EXTRAS = 6

# A target that does not translate its source has low logits, and little attention to any word.
_UNIT = np.dtype(
    [
        ("first", "i4"),  # Its first state.
        ("length", "i4"),
        ("score", "f4"),
        ("fit", "f4"),  # The mean logit.
        ("fit_among_units", "f4"),
        ("opening_fit", "f4"),
        ("link_strength", "f4"),
        ("link_strength_among_units", "f4"),
        ("copy_share", "f4"),
        ("extras", "i4", _EXTRAS),  # The holders of its content words that the input lacks.
    ]
)
# A word's holders are the set of units whose source has it.
_INPUT_WORD = np.dtype(
    [
        *((name, "i4") for name in ("id", "holders", "stem_holders")),
        ("stem_place", "i4"),  # The first position that has its stem.
        ("is_content", "?"),
    ],
    align=True,
)


class Facts(NamedTuple):
    states: Array  # Unit after unit.
    keys: Array  # [state, byte]
    units: Array
    words: Array  # For each source position.
    copy: Ints  # The input, in target tokens: what a copy of it would look like.


class UnitEvidence(Evidence):
    """The facts, and a handle by which compiled code finds them. Keep it alive meanwhile."""

    def __init__(
        self,
        units: Sequence[Stored],
        scores: Sequence[float],
        copy: Sequence[int],
        words: Array,
        weights: GateWeights,
    ) -> None:
        self._weights = weights
        states = np.frombuffer(bytearray().join(unit.states for unit in units), STATE)
        keys = np.frombuffer(b"".join(unit.keys for unit in units), np.uint8)
        sources = np.frombuffer(b"".join(unit.words for unit in units), SOURCE_WORD)
        starts = starts_of([len(unit.states) // STATE.itemsize for unit in units])
        table = _describe_units(states, starts, np.array(scores, np.float32))
        starts = starts_of([len(unit.words) // SOURCE_WORD.itemsize for unit in units])
        held = _compare_words(table, states, sources, starts, words)
        self._facts = Facts(states, keys.reshape(len(states), -1), table, held, ints(copy))
        addresses = (array.ctypes.data for array in self._facts)
        sizes = (*self._facts.keys.shape, len(table), len(held), len(copy))
        layers = (*(layer.ctypes.data for layer in weights), *(w.shape[1] for w in weights[:2]))
        self.handle = (*addresses, *sizes, *layers)


@part
def unpack_weights(handle: Ints) -> GateWeights:
    first_at, second_at, last_at, inner, outer = handle[10:]
    return GateWeights(
        numba.carray(pointer(first_at), (FEATURES + 1, inner), np.float32),
        numba.carray(pointer(second_at), (inner + 1, outer), np.float32),
        numba.carray(pointer(last_at), (outer + 1, 1), np.float32),
    )


@part
def unpack(handle: Ints) -> Facts:
    states_at, keys_at, units_at, words_at, copy_at = handle[:5]
    states, width, units, words, copied = handle[5:10]
    return Facts(
        numba.carray(pointer(states_at), states, STATE),
        numba.carray(pointer(keys_at), (states, width), np.uint8),
        numba.carray(pointer(units_at), units, _UNIT),
        numba.carray(pointer(words_at), words, _INPUT_WORD),
        numba.carray(pointer(copy_at), copied, np.int64),
    )


@part
def _median(values: Floats) -> float:
    """NumPy's takes seconds to compile."""
    order, ranked = np.zeros(len(values), np.int64), np.full(len(values), -np.inf, np.float32)
    for n in range(len(values)):
        insert_ranked(order, ranked, n, values[n])
    return float(ranked[len(values) // 2] + ranked[(len(values) - 1) // 2]) / 2


@kernel
def _describe_units(states: Array, starts: Ints, scores: Floats) -> Array:
    units: Array = np.zeros(len(scores), _UNIT)
    for number, unit in enumerate(units):
        own = states[starts[number] : starts[number + 1]]
        unit.first, unit.length, unit.score = starts[number], len(own), scores[number]
        for state in own:
            unit.fit += state.logit / len(own)
            unit.copy_share += state.is_copy / len(own)
            unit.link_strength += state.link_share[0] / 256 / len(own)
        weigh_claims(own)
        unit.opening_fit = own[0].logit - unit.fit
    fit, strength = _median(units["fit"]), _median(units["link_strength"])
    for unit in units:
        unit.fit_among_units = unit.fit - fit
        unit.link_strength_among_units = unit.link_strength / (strength + 0.01)
    return units


@kernel
def _compare_words(
    units: Array, states: Array, sources: Array, starts: Ints, words: Array
) -> Array:
    """Returns the input's words. It also fills in the fields that depend on the input."""
    held: Array = np.zeros(len(words), _INPUT_WORD)
    ours, theirs = words["id"].copy(), sources["id"].copy()
    stems, their_stems = words["stem"].copy(), sources["stem"].copy()
    for position, word in enumerate(held):
        word.id, word.is_content = words[position].id, words[position].is_content
        word.holders = _holders(theirs, starts, word.id)
        word.stem_holders = _holders(their_stems, starts, stems[position])
        word.stem_place = _place(stems, stems[position])
    for number, unit in enumerate(units):
        found = 0
        for i in range(starts[number], starts[number + 1]):
            is_new = sources[i].is_content and theirs[i] != theirs[i - 1]
            if found < _EXTRAS and is_new and not count_of(ours, theirs[i]):
                unit.extras[found] = _holders(theirs, starts, theirs[i])
                found += 1
    for state in states:
        for i in range(LINK_COUNT):
            state.link_is_absent[i] = not count_of(ours, state.link_word[i])
        for i in range(SENSE_COUNT):
            state.sense_place[i] = _place(stems, state.sense_stem[i])
    return held


@part
def _place(stems: Array, stem: int) -> int:
    for place in range(len(stems) if stem else 0):
        if stems[place] == stem:
            return place
    return -1


@part
def _holders(words: Array, starts: Ints, word: int) -> int:
    bits = 0
    for unit in range(len(starts) - 1):
        bits |= (count_of(words[starts[unit] : starts[unit + 1]], word) > 0) << unit
    return bits
