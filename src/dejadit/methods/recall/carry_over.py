"""Guarding against output that says what the match said, and not what the input says.

The gate decides token by token, and cannot see that a word that it starts will end as the
translation of a word that only the match has. This looks at whole words, after the fact.
"""

from collections.abc import Sequence

import numpy as np

from dejadit.methods.codec import Codec
from dejadit.methods.recall.source_words import CONTENT
from dejadit.methods.recall.states import LOGIT, TOKEN, UnitStates

_FALL = 1.5  # In logits. A word that falls this far on the input belongs to the match alone.

Word = tuple[int, ...]


def carried_over(
    codec: Codec, states: UnitStates, unit: bytes, source: Sequence[int], output: Sequence[int]
) -> int | None:
    """The first token of a word that is the match's alone, if only the input has new words."""
    head, table = states.split(unit)
    target = table[:, TOKEN].tolist()
    known = _words(codec, target)
    own = [word for _, word in known]
    said = {_known_start(word, own) for _, word in _words(codec, output)}
    if None in said:
        return None
    if not {word for word in states.source_words(source) if word & CONTENT} - set(head.tolist()):
        return None
    change = codec.model.force([(source, target)])[0].logits - table.view(np.float32)[:, LOGIT]
    falls = ((change[i : i + len(word)].cumsum().min(), word) for i, word in known if word in said)
    fall, word = min(falls, default=(0, ()))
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
