"""Guessing a row's next tokens from its matches and its source, to check them all in one pass."""

import functools
from collections.abc import Callable, Iterable

from dejadit.models.runtime.interface import Tokens

_CONTEXT = 4
_LENGTHS = (0, 1, 2, 4, 6)  # By the tokens that agree. Each wrong token costs a tenth of a pass.
_EDGE, _OFFSET = "\0", 1  # A token is one character, so that Python's own search finds a run.


class Drafter:
    def __init__(self, examples: Callable[[], Iterable[Tokens]]) -> None:
        """`examples` gives likely outputs, the likeliest first. Most rows never need them."""
        self._examples = examples

    @functools.cached_property
    def _text(self) -> str:
        return "".join(_EDGE + _spelt(example) for example in self._examples())

    def __call__(self, output: Tokens, count: int) -> list[int]:
        """What follows the longest ending of the output that an example has."""
        ending = (_EDGE + _spelt(output[-_CONTEXT:]))[-_CONTEXT:]
        for start in range(len(ending)):
            if (found := self._text.find(ending[start:])) >= 0:
                at, length = found + len(ending) - start, _LENGTHS[len(ending) - start]
                after = self._text[at : at + min(count, length)].partition(_EDGE)[0]
                return [ord(character) - _OFFSET for character in after]
        return []


def _spelt(tokens: Tokens) -> str:
    return "".join([chr(token + _OFFSET) for token in tokens])
