"""A person's later word for a term outweighs older units, however many they are.

Those units are shown to the model with the new word in the place of the old one. So they still
give their wording, and all the units agree on the term.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import regex

from dejadit.decoding.codec import Codec
from dejadit.memory.unit import Unit
from dejadit.methods.recall.source_words import word_id
from dejadit.methods.recall.states import Stored
from dejadit.methods.recall.unit_words import SURE, translating
from dejadit.text.segment import Segment
from dejadit.text.stems import bare, root
from dejadit.text.words import weight, whole_word

_SHORTEST = 4  # Letters.


def corrected(
    codec: Codec, found: Sequence[tuple[Unit, Stored]], newest: Mapping[str, Unit]
) -> dict[int, Unit]:
    """By their place in `found`, the units that change. `newest` has each stem's last unit."""
    changed: dict[int, Unit] = {}
    language = codec.languages.target
    for stem, latest in newest.items():
        words = [_word_for(codec, states, stem) for _, states in found]
        new = next(
            (word for (unit, _), word in zip(found, words, strict=True) if unit == latest), ""
        )
        older = {
            n: word for n, word in enumerate(words) if word and found[n][0].changed < latest.changed
        }
        roots = {root(word, language) for word in older.values()} - {root(new, language)}
        # A word that was already translated in several ways depends on its context.
        if not new or len(roots) != 1 or roots.pop() in bare(latest.target.text):
            continue
        for n, old in older.items():
            unit = changed.get(n, found[n][0])
            if not unit.target.codes and root(new, language) not in bare(unit.target.text):
                text = regex.sub(whole_word(old), new, unit.target.text)
                changed[n] = replace(unit, target=Segment(text))
    return changed


def _word_for(codec: Codec, states: Stored, stem: str) -> str:
    """The unit's one word that surely translates the stem, if it has one."""
    words = (
        codec.text(each.word)
        for each in translating(states, word_id(stem))
        if each.share >= SURE and not each.others
    )
    long = {word for word in words if weight(word) >= _SHORTEST and word.isalpha()}
    return long.pop() if len(long) == 1 else ""
