"""What a retrieval-augmented model encodes for a sentence, in training and in translation alike."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from dejadit.models.runtime.interface import Tokens


class Passage(NamedTuple):
    """Tokens that attend to one another in the encoder, and to no others."""

    tokens: Tokens
    hidden: int = 0  # How many of the first tokens the decoder does not see.
    second_encoder: bool = False


def lay_out(architecture: str, source: Tokens, matches: Sequence[Tokens]) -> list[Passage]:
    """The source comes first. It and each match end in the end token, which separates them."""
    if architecture == "rat-cat":
        return [Passage([*source, *itertools.chain.from_iterable(matches)])]
    if architecture == "rat-sep":
        return [Passage(source), *(Passage(match, second_encoder=True) for match in matches)]
    return [Passage(source), *(Passage([*source, *match], len(source)) for match in matches)]


def fitting(source: Tokens, matches: Sequence[Tokens], max_tokens: int) -> list[int]:
    """Which matches there is room for. One rule serves all layouts, so that they compare fairly."""
    kept, room = [], max_tokens - len(source)
    for number, match in enumerate(matches):
        if len(match) <= room:
            kept.append(number)
            room -= len(match)
    return kept
