"""Whether an output shows each way in which the input differs from its nearest unit.

The gate decides token by token, and may follow a unit past a word that the input has changed. So
the output is scored twice: for the input, and for the input with that one change undone. It must
suit the input better wherever the model itself would tell the two apart.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from dejadit.arrays import Array
from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Output, Request
from dejadit.decoding.scoring import along, scores_of
from dejadit.methods.recall.source_words import word_id
from dejadit.methods.recall.states import Stored, UnitStates
from dejadit.text.stems import stem
from dejadit.text.words import WORD

_MOST_SCORED = 3
_LINKED = 64  # In 256ths: the least share of a sense.
# In log-probability, between the input and the undone input.
_SHOWN, _WANTED, _STALE = 2.0, 3.0, -2.5
_LIKELY = -1.6

_Word = tuple[int, ...]


class Difference(NamedTuple):
    new: str  # The input's word, if it has one here.
    old: str  # The unit's.
    undone: str  # The input with the unit's word.


class Miss(NamedTuple):
    difference: Difference
    wanted: tuple[int, int]  # A token of the output, or -1 for none, and the model's next.


def differences(text: str, other: str) -> list[Difference]:
    """Word by word. Numbers and marks have guards of their own."""
    ours, theirs = list(WORD.finditer(text)), WORD.findall(other)
    spans, found = [*(word.span() for word in ours), (len(text), len(text))], []
    for edit in Levenshtein.editops([w[0].lower() for w in ours], [w.lower() for w in theirs]):
        new = "" if edit.tag == "insert" else ours[edit.src_pos][0]
        old = "" if edit.tag == "delete" else theirs[edit.dest_pos]
        start = spans[edit.src_pos][0]
        undone = text[:start] + (old if new else f" {old} ") + text[start + len(new) :]
        if new.isalpha() or old.isalpha():
            found.append(Difference(new, old, " ".join(undone.split())))
    return found


class Contrast:
    def __init__(self, codec: Codec, states: UnitStates, request: Request, output: Output) -> None:
        self._codec, self._states, self._request, self._output = codec, states, request, output
        self._starts = states.target_words.starts(output.tokens).tolist()
        self._source = states.source_words(request.source, request.skip)["id"]

    def misses(self, found: Sequence[Difference], units: Sequence[Stored]) -> list[Miss]:
        """`found` are those from the first unit. Most show so plainly that they need no scoring."""
        doubtful = [each for each in found if self._is_doubtful(each, units)][:_MOST_SCORED]
        return list(self._scored(doubtful)) if doubtful else []

    def _is_doubtful(self, difference: Difference, units: Sequence[Stored]) -> bool:
        tokens, theirs = self._output.tokens, set(self._words(units[0].table))
        said = {
            tokens[a:b]: self._output.alignment[a:b] for a, b in itertools.pairwise(self._starts)
        }
        old = self._words(self._with_sense(units[0], difference.old))
        if any(word in said for word in old):
            return True
        if not difference.new.isalpha():
            return theirs.issubset([*said, (self._codec.tokenizer.end,)])
        novel = {word: places for word, places in said.items() if word not in theirs}
        if any(word_id(difference.new) in self._source[list(places)] for places in novel.values()):
            return False
        known = (w for unit in units for w in self._words(self._with_sense(unit, difference.new)))
        return not any(
            word[:-1] == own[: len(word) - 1] if len(word) > 2 else word == own
            for word in known
            for own in novel
        )

    def _with_sense(self, unit: Stored, word: str) -> Array:
        table, own = unit.table, word_id(stem(word, self._codec.languages.source))
        linked = (table["sense_stem"] == own) & (table["sense_share"] >= _LINKED)
        return table.compress(linked.any(axis=1))

    def _words(self, states: Array) -> list[_Word]:
        tokens, starts = states["token"].tolist(), np.flatnonzero(states["offset"] == 0).tolist()
        return [tuple(tokens[a:b]) for a, b in itertools.pairwise([*starts, len(tokens)])]

    def _scored(self, found: Sequence[Difference]) -> Iterator[Miss]:
        codec, said = self._codec, [*self._output.tokens, self._codec.tokenizer.end]
        requests = [self._request, *(codec.with_text(self._request, d.undone) for d in found)]
        view = along(codec, requests, [said] * len(requests))
        best = view.tokens[: len(said), 0].tolist()
        ours, models = (
            scores_of(view, tokens * len(requests)).reshape(len(requests), -1)
            for tokens in (said, best)
        )
        overruled = (np.array(best) != said) & (models[0] > _LIKELY)
        for n, difference in enumerate(found, 1):
            gains = np.add.reduceat(ours[0] - ours[n], self._starts)
            wishes = np.where(overruled, models[0] - models[n], 0)
            at = int(wishes.argmax())
            unshown = wishes[at] > _WANTED and gains.max() < _SHOWN
            if unshown or (gains.min() < _STALE and wishes[at] > 0):
                yield Miss(difference, (said[at - 1] if at else -1, best[at]))
