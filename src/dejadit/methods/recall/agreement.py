"""A term that a sentence's units agree on, found by counting where attention is too faint."""

from collections.abc import Sequence

from dejadit.memory.unit import Unit
from dejadit.text.languages import Languages
from dejadit.text.stems import bare, content_stems, root, stem
from dejadit.text.words import WORD

_SHORTEST = 5  # Letters.


def agreed_term(word: str, units: Sequence[Unit], languages: Languages) -> str:
    """The one target word that all the units with this word have, and no other unit has."""
    own = stem(word, languages.source)
    stems = {unit: set(content_stems(unit.source.text, languages.source)) for unit in units}
    holders = [unit for unit in units if own in stems[unit]]
    if len(holders) < 2 or set.intersection(*(stems[unit] for unit in holders)) != {own}:
        return ""
    words = (word for unit in holders for word in WORD.findall(unit.target.text))
    spellings = {
        root(word, languages.target): word
        for word in sorted(words, key=len, reverse=True)
        if len(word) >= _SHORTEST and word.isalpha()
    }
    targets = [(bare(unit.target.text), own in stems[unit]) for unit in units]
    found = [
        word
        for key, word in spellings.items()
        if all((key in text) == holds for text, holds in targets)
    ]
    return found[0] if len(found) == 1 else ""
