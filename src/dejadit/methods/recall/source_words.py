"""Which word each source token belongs to, as a number that is the same in every sentence."""

import functools
import itertools
import zlib
from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Array
from dejadit.decoding.codec import Codec
from dejadit.text.stems import stem
from dejadit.text.words import WORD

# A content word is a number or a long word, which carries meaning.
SOURCE_WORD = np.dtype([("id", "i4"), ("stem", "i4"), ("is_content", "?")], align=True)
_NO_WORD = (0, 0, False)


class SourceWords:
    def __init__(self, codec: Codec) -> None:
        self._language = codec.languages.source
        self._pieces = {n: p.replace("▁", " ") for p, n in codec.tokenizer.source.ids.items()}

    def __call__(self, source: Sequence[int], skip: int) -> Array:
        """With the id 0 for the first `skip` tokens, the end token and lone spaces."""
        pieces = [self._pieces[token] for token in source[skip:-1]]
        words = [_NO_WORD] * (sum(map(len, pieces)) + 1)
        for word in WORD.finditer("".join(pieces), concurrent=False):
            words[word.start() + 1 : word.end() + 1] = [_word(word[0], self._language)] * len(
                word[0]
            )
        ends = itertools.accumulate(map(len, pieces))
        own = map(words.__getitem__, ends)
        return np.array([*[_NO_WORD] * skip, *own, _NO_WORD], SOURCE_WORD)


@functools.lru_cache(maxsize=1 << 15)
def _word(word: str, language: str) -> tuple[int, int, bool]:
    content = len(word) > 3 or any(map(str.isdigit, word)) or (word.isalpha() and word >= "\u0e00")
    return word_id(word), word_id(stem(word, language)), content


def word_id(word: str) -> int:
    return 1 + zlib.crc32(word.casefold().encode()) // 4
