"""A translation that has the source's own words."""

import itertools
from collections.abc import Iterator

from dejadit.guards.base import Fault, Pair
from dejadit.text import placeholders
from dejadit.text.words import fold, letter_words


def find(pair: Pair) -> Iterator[Fault]:
    source, target = (placeholders.without(side.text) for side in (pair.source, pair.target))
    plain = (word for word in source.split() if word.islower() and word.strip(".,;:!?").isalpha())
    first = [fold(word.strip(".,;:!?")) for word in itertools.islice(plain, 2)]
    copied = len(first) == 2 and all(word in fold(target) for word in first)
    if copied and letter_words(source) == letter_words(target):
        yield Fault("untranslated", "The text is not translated.")
