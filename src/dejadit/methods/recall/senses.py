"""Which source words each word of a unit's target translates: its senses."""

from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Array, Floats, Ints, insert_ranked, ints, kernel, part
from dejadit.models.tokenizers.tokenizer import Tokenizer

SENSE_COUNT = 2  # A compound translates more than one word.
_BALANCING_ROUNDS, _FAINT = 2, 48


class TargetWords:
    def __init__(self, tokenizer: Tokenizer) -> None:
        pieces = [piece or "a" for piece in tokenizer.pieces]  # An unknown token is a letter.
        pieces[tokenizer.end] = "."
        self._opens = np.array([not p[0].isalnum() or p >= "\u0e00" for p in pieces])
        self._closes = np.array([not p[-1].isalnum() and p != " " for p in pieces])

    def starts(self, tokens: Sequence[int]) -> Ints:
        """Where each word or mark starts, and then the number of tokens."""
        own = ints(tokens)
        return np.flatnonzero(np.r_[True, self._opens[own[1:]] | self._closes[own[:-1]], True])


@part
def _normalise(table: Floats, slack: float) -> None:
    for line in range(table.shape[0]):
        total = slack
        for i in range(table.shape[1]):
            total += table[line, i]
        for i in range(table.shape[1]):
            table[line, i] /= total


@part
def _shares(attention: Floats, words: Array, starts: Ints) -> Floats:
    """[target word, source position], with a source word's share at its first token.

    Words compete for each other, so one that surprises the model gets what is left over.
    """
    shares = np.zeros((len(starts) - 1, len(words)), np.float32)
    for word in range(len(shares)):
        first, length = 0, starts[word + 1] - starts[word]
        for place in range(len(words)):
            first = first if words[place].id == words[first].id else place
            for token in range(starts[word], starts[word + 1] if words[place].id else 0):
                shares[word, first] += attention[token, place] / length
    for _ in range(_BALANCING_ROUNDS):
        _normalise(shares.T, 0.1)
        _normalise(shares, 1e-3)
    return shares


@kernel
def align_words(states: Array, attention: Floats, words: Array, starts: Ints) -> None:
    for word, line in enumerate(_shares(attention, words, starts)):
        places, best = np.zeros(SENSE_COUNT, np.int64), np.zeros(SENSE_COUNT, np.float32)
        for place, share in enumerate(line):
            if share > best[-1]:
                insert_ranked(places, best, place, share)
        for offset, state in enumerate(states[starts[word] : starts[word + 1]]):
            state.offset = min(offset, 255)
            for i in range(SENSE_COUNT):
                state.sense_stem[i] = words[places[i]].stem if best[i] else 0
                state.sense_share[i] = min(int(best[i] * 256), 255)


@part
def weigh_claims(states: Array) -> None:
    """A word may be unsure of its sense, and still be the only one that translates it."""
    for state in states:
        for i in range(SENSE_COUNT):
            most = _FAINT
            for other in states:
                for j in range(SENSE_COUNT):
                    if other.sense_stem[j] == state.sense_stem[i]:
                        most = max(most, other.sense_share[j])
            state.sense_claim[i] = 255 * (state.sense_share[i] / most) ** 2
