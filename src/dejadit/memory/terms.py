"""The terms that a memory holds: a source word and a target word that go together in its units."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

from dejadit import progress
from dejadit.memory.unit import Unit
from dejadit.text import placeholders
from dejadit.text.languages import Languages
from dejadit.text.stems import content_words, stem
from dejadit.text.terms import Term

_HYPHENATED = regex.compile(r"(?<![\p{LC}\d])[\p{LC}\d]*+-[\p{LC}\d-]*+")
_FEWEST_UNITS, _CONSISTENT, _EXCLUSIVE = 3, 0.75, 0.5
_MOST_READ = 300  # Units for each word, the newest.


class _Side:
    """Each unit's stems, and each stem's spellings."""

    def __init__(self, language: str) -> None:
        self._language = language
        self.units: list[tuple[str, ...]] = []
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, text: str) -> None:
        words = content_words(_HYPHENATED.sub(" ", placeholders.without(text)), self._language)
        stems = {stem(word, self._language): word for word in words}
        for own, word in stems.items():
            self.holders[own].append(len(self.units))
            self._spellings[own][word] += 1
        self.units.append(tuple(stems))

    def spelling(self, own: str) -> str:
        """The shortest of its usual ones, and in lower case if that is among them."""
        counts = self._spellings[own]
        usual = (word for word, count in counts.items() if 10 * count >= counts.total())
        return min(
            usual,
            key=lambda word: (len(word), not word.islower(), -counts[word]),
            default=counts.most_common(1)[0][0],
        )


def find_terms(units: Iterable[Unit], languages: Languages) -> list[Term]:
    """Three quarters of a word's units have its term, and half of the term's have the word."""
    source, target = map(_Side, languages)
    newest = {
        (u.source.text, u.context): u.target.text for u in sorted(units, key=lambda u: u.changed)
    }
    with progress.task("Finding terms", len(newest)) as advance:
        for (text, _), translation in newest.items():
            source.add(text)
            target.add(translation)
            advance(1)
    terms = []
    for own, holders in sorted(source.holders.items(), key=lambda item: (-len(item[1]), item[0])):
        read = holders[-_MOST_READ:] if len(holders) >= _FEWEST_UNITS else []
        counts = Counter(other for number in read for other in target.units[number])
        shares = {
            other: (
                count / len(read),
                count / len(read) * len(holders) / len(target.holders[other]),
            )
            for other, count in counts.items()
        }
        good = [t for t, (a, b) in shares.items() if a >= _CONSISTENT and b >= _EXCLUSIVE]
        if good:
            best = max(good, key=lambda other: (shares[other][0] * shares[other][1], other))
            terms.append(Term(source.spelling(own), target.spelling(best)))
    return terms
