"""Guarding against output that says what the match said, and not what the input says.

The gate decides token by token, and cannot see that a word that it starts will end as the
translation of a word that only the match has. This looks at whole words, after the fact.
"""

from collections.abc import Callable, Sequence

import numpy as np

from dejadit.decoding.codec import Codec
from dejadit.methods.recall.source_words import SOURCE_WORD
from dejadit.methods.recall.states import Stored, UnitStates
from dejadit.text.stems import common_words
from dejadit.text.words import letter_words

_FALL = 1.5  # In logits. A word that falls this far on the input belongs to the match alone.
_STEM = 4  # Letters. Words that start alike count as one.

Word = tuple[int, ...]


def drops_a_new_word(
    source: str, output: str, units: Sequence[tuple[str, str]], language: str
) -> bool:
    """Whether the input has a word that no unit has, while the output has none."""
    targets = " ".join(target for _, target in units).casefold()
    if any(word[: max(len(word) - 2, _STEM)] not in targets for word in letter_words(output)):
        return False
    sources = " ".join(text for text, _ in units).casefold()
    new = (w for w in letter_words(source) if len(w) >= _STEM and w[:_STEM] not in sources)
    return any(word not in common_words(language) and word not in output.casefold() for word in new)


def carried_over(
    codec: Codec, states: UnitStates, unit: Stored, source: Sequence[int], output: Sequence[int]
) -> int | None:
    """The first token of a word that is the match's alone, if only the input has new words."""
    own = [word for _, word in _words(codec, unit.table["token"].tolist())]
    said = {_known_start(word, own) for _, word in _words(codec, output)}
    return None if None in said else fallen_word(codec, states, unit, source, said.__contains__)


def fallen_word(
    codec: Codec,
    states: UnitStates,
    unit: Stored,
    source: Sequence[int],
    matters: Callable[[Word], object],
) -> int | None:
    """The first token of a word of the unit that the model expects far less for this source."""
    table, theirs = unit.table, np.frombuffer(unit.words, SOURCE_WORD)["id"].tolist()
    if all(
        word in theirs for word, is_content in states.source_words(source).tolist() if is_content
    ):
        return None
    target = table["token"].tolist()
    change = codec.force([(source, target)])[0].logits - table["logit"]
    words = [(i, word) for i, word in _words(codec, target) if matters(word)]
    fall, word = min(
        ((change[i : i + len(w)].cumsum().min(), w) for i, w in words), default=(0, ())
    )
    return word[0] if fall < -_FALL else None


def _known_start(word: Word, known: Sequence[Word]) -> Word | None:
    """The unit's word that this one is, or merely adds an ending to."""
    return next((own for own in known if own == word or (len(own) > 1 and own == word[:-1])), None)


def _words(codec: Codec, tokens: Sequence[int]) -> list[tuple[int, Word]]:
    """Each run of letters and digits, with where it starts."""
    words: list[tuple[int, Word]] = []
    inside = False
    for position, token in enumerate(tokens):
        piece = codec.tokenizer.pieces[token]
        if inside and piece[:1].isalnum():
            words[-1] = (words[-1][0], (*words[-1][1], token))
        elif piece[-1:].isalnum():
            words.append((position, (token,)))
        inside = piece[-1:].isalnum()
    return words
