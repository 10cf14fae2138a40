"""Which word each source token belongs to, as a number that is the same in every sentence."""

import functools
import itertools
import zlib
from collections.abc import Sequence

from dejadit.methods.codec import Codec
from dejadit.text.words import WORD

CONTENT = 1  # The lowest bit marks a number or a long word, which carries meaning.
WORD_BITS = 23


class SourceWords:
    def __init__(self, codec: Codec) -> None:
        self._skip = len(codec.instruction)
        self._pieces = {n: p.replace("▁", " ") for p, n in codec.tokenizer.source.ids.items()}

    def __call__(self, source: Sequence[int]) -> list[int]:
        """0 for the instruction, the end token and lone spaces."""
        pieces = [self._pieces[token] for token in source[self._skip : -1]]
        numbers = [0] * (sum(map(len, pieces)) + 1)
        for word in WORD.finditer("".join(pieces), concurrent=False):
            numbers[word.start() + 1 : word.end() + 1] = [_number(word[0])] * len(word[0])
        ends = itertools.accumulate(map(len, pieces))
        return [*[0] * self._skip, *map(numbers.__getitem__, ends), 0]


@functools.lru_cache(maxsize=1 << 15)
def _number(word: str) -> int:
    content = len(word) > 3 or any(map(str.isdigit, word)) or (word.isalpha() and word >= "\u0e00")
    return (zlib.crc32(word.casefold().encode()) % (1 << WORD_BITS) | 2) & ~CONTENT | content
