"""Words as evidence: those that two texts share, and those that their sure pairs show."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from dejadit.iterables import longest_rising
from dejadit.text.aligning.lattice import Bead, Cell
from dejadit.text.stems import bare
from dejadit.text.words import words

_PREFIX = 5  # Letters that stand for a word, whatever its ending.
_STRAY = 3  # Sentences.
_SHARED, _MOST_WORDS = 0.8, 60  # How often a translation has a word that both texts have.


def _keys(text: str) -> frozenset[str]:
    found = (word[:_PREFIX] if word.isalpha() else word for word in words(bare(text)))
    return frozenset(word for word in found if len(word) > 3 or word not in ",-'\"")


class Lexicon:
    def __init__(self, sources: Sequence[str], targets: Sequence[str]) -> None:
        self._sides = [list(map(_keys, side)) for side in (sources, targets)]
        self._counts = [Counter(itertools.chain.from_iterable(side)) for side in self._sides]
        ours, theirs = self._counts
        # A number should be on both sides. Another word counts only if both use it about as often.
        self._shared = {
            word: (word, _SHARED)
            for word in ours | theirs
            if word.isdigit() or 2 * min(ours[word], theirs[word]) >= max(ours[word], theirs[word])
        }
        self._links = [self._shared, self._shared]

    def anchors(self) -> list[Cell]:
        """The longest rising run of places that have a word which each text has only once."""
        rare = {
            w for w in self._shared if self._counts[0][w] == self._counts[1][w] == 1 and len(w) > 2
        }
        ours, theirs = ({w: n for n, ws in enumerate(s) for w in ws & rare} for s in self._sides)
        run = longest_rising({(ours[word], theirs[word]) for word in rare})
        # One that strays from its neighbours is a chance likeness, such as a page's number.
        offsets = [0, *(j - i for i, j in run), len(self._sides[1]) - len(self._sides[0])]
        strays = (
            min(abs(b - a), abs(b - c))
            for a, b, c in zip(offsets, offsets[1:], offsets[2:], strict=False)
        )
        return [cell for cell, stray in zip(run, strays, strict=True) if stray <= _STRAY]

    def learn(self, sure: Iterable[Bead]) -> None:
        pairs = [self._words(bead) for bead in sure]
        pairs = [pair for pair in pairs if max(map(len, pair)) <= _MOST_WORDS]
        self._links = [
            _links(pairs) | self._shared,
            _links([p[::-1] for p in pairs]) | self._shared,
        ]

    def evidence(self, bead: Bead) -> float:
        sides, total = self._words(bead), 0.0
        for own, other in ((0, 1), (1, 0)):
            links, counts = self._links[own], self._counts[other]
            scale = bead.shape[other] / (len(self._sides[other]) + 10)
            for word in sides[own] & links.keys():
                partner, usual = links[word]
                chance = min(max(counts[partner], 1) * scale, usual)
                total += math.log(
                    usual / chance if partner in sides[other] else (1 - usual) / (1 - chance)
                )
        return total / 3  # Both directions count the same words, and words come in company.

    def _words(self, bead: Bead) -> tuple[frozenset[str], frozenset[str]]:
        ours, theirs = self._sides[0][bead.source], self._sides[1][bead.target]
        return ours[0].union(*ours[1:]), theirs[0].union(*theirs[1:])


def _links(pairs: Sequence[tuple[frozenset[str], ...]]) -> dict[str, tuple[str, float]]:
    """For each word, the one that it goes with best, and how often."""
    company, totals = defaultdict(list), Counter(w for _, theirs in pairs for w in theirs)
    for ours, theirs in pairs:
        for word in ours:
            company[word].append(theirs)
    links = {}
    for word, found in company.items():
        together = Counter(itertools.chain.from_iterable(found)) if len(found) > 2 else {}
        dice = {other: 2 * n / (len(found) + totals[other]) for other, n in together.items()}
        best = max(dice, key=lambda other: (dice[other], other), default="")
        if best and dice[best] >= 0.5 and together[best] > 2:
            links[word] = best, together[best] / (len(found) + 1)
    return links
