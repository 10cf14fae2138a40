"""What the pipeline needs from whatever translates its sentences."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from dejadit import progress
from dejadit.arrays import Floats
from dejadit.result import Result


class Sentence(NamedTuple):
    text: str
    number: int | None = None  # What its count placeholder stands for, in a plural form.
    limit: int | None = None  # The most characters that its translation should have.
    context: str = ""  # What its file says about it, for a translator that can read that.

    def without_context(self) -> "Sentence":
        return self._replace(context="")


class SentenceTranslator(Protocol):
    """It deals in text alone, so it may be one model, two in a row, or a remote service."""

    def fits(self, sentence: str) -> bool:
        """Whether it takes this much text at once."""

    def translate(
        self, sentences: Sequence[Sentence], advance: progress.Advance
    ) -> dict[Sentence, Result]:
        """`advance` is told the length of each sentence that is done."""

    def align(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Floats | None]:
        """For each source and target, [target word, source word] affinities, if it has them."""
