"""The words of a unit's target, read from its states."""

import itertools
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array
from dejadit.methods.recall.source_words import SOURCE_WORD
from dejadit.methods.recall.states import Stored

FAINT, LINKED, SURE = 40, 64, 110  # A sense's share, in 256ths.

Word = tuple[int, ...]  # Tokens.


class UnitWord(NamedTuple):
    word: Word
    share: int
    others: set[int]  # The stems of other content words that it translates too.


def words_of(unit: Stored) -> list[Word]:
    table = unit.table
    tokens, starts = table["token"].tolist(), np.flatnonzero(table["offset"] == 0).tolist()
    return [tuple(tokens[a:b]) for a, b in itertools.pairwise([*starts, len(tokens)])]


def translating(unit: Stored, stem: int) -> list[UnitWord]:
    """Its words that translate the stem: clearly, or at least more than any others do."""
    firsts: Array = unit.table[unit.table["offset"] == 0]
    shares = (firsts["sense_share"] * (firsts["sense_stem"] == stem)).max(axis=1)
    if not len(linked := np.flatnonzero(shares >= np.clip(shares.max(), FAINT, LINKED))):
        return []
    sources, words = np.frombuffer(unit.words, SOURCE_WORD), words_of(unit)
    content = set(sources["stem"][sources["is_content"]].tolist()) - {stem}
    clear = firsts["sense_stem"] * (firsts["sense_share"] >= LINKED)
    return [UnitWord(words[n], int(shares[n]), content & {*clear[n].tolist()}) for n in linked]


def are_alike(one: Word, other: Word) -> bool:
    """The same but for an ending."""
    short, long = sorted(map(len, (one, other)))
    shared = max(2, short - (short == long), long - 2)
    return one[:shared] == other[:shared]
