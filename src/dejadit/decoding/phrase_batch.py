"""A batch for the phrase-based system, whose toolkit has a search of its own."""

from collections.abc import Sequence
from typing import Generic

from dejadit.decoding.batch import Owner
from dejadit.decoding.request import Output, Request
from dejadit.models.runtime.phrases import PhraseModel

_SCORE = -0.5  # Its scores are no probabilities, so every word counts as middling.


class PhraseBatch(Generic[Owner]):
    def __init__(self, model: PhraseModel) -> None:
        self._model = model
        self._waiting: list[tuple[Request, Owner]] = []

    def __len__(self) -> int:
        return len(self._waiting)

    def owners(self) -> list[Owner]:
        return [owner for _, owner in self._waiting]

    def source_tokens(self) -> int:
        return sum(len(request.source) for request, _ in self._waiting)

    def add(self, requests: Sequence[Request], owners: Sequence[Owner]) -> None:
        self._waiting += zip(requests, owners, strict=True)

    def step(self) -> list[tuple[Owner, Output]]:
        found = self._model.translate([request.source for request, _ in self._waiting])
        waiting, self._waiting = self._waiting, []
        return [(owner, _output(pairs)) for (_, owner), pairs in zip(waiting, found, strict=True)]


def _output(pairs: Sequence[tuple[int, int]]) -> Output:
    tokens, alignment = (tuple(pair[side] for pair in pairs) for side in (0, 1))
    return Output(
        tokens, (_SCORE,) * (len(pairs) + 1), (-1,) * len(pairs), alignment, (False,) * len(pairs)
    )
