"""The sentence translator for a local model. All sentences climb the ladder in one batch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dejadit import progress
from dejadit.arrays import Floats
from dejadit.decoding.alignment import affinities
from dejadit.decoding.request import Decoding
from dejadit.decoding.scheduler import BatchKind, decode_all
from dejadit.methods.base import Plan
from dejadit.result import Result
from dejadit.translation.interface import Sentence
from dejadit.translation.ladder import Ladder


@dataclass(frozen=True)
class Engine:
    ladder: Ladder

    def fits(self, sentence: str) -> bool:
        return self.ladder.codec.fits(sentence)

    def align(self, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        return affinities(self.ladder.codec, pairs)

    def translate(
        self, sentences: Sequence[Sentence], advance: progress.Advance
    ) -> dict[Sentence, Result]:
        ladder, codec, method = self.ladder, self.ladder.codec, self.ladder.method
        bare = {sentence: sentence.without_context() for sentence in sentences}
        repeats = Counter(bare.values())
        protected = {s: codec.protect(s.text, number=s.number) for s in repeats}
        results: dict[Sentence, Result] = {}

        def climb(sentence: Sentence, plan: Plan) -> Decoding[None]:
            results[sentence] = yield from ladder.climb(sentence, protected[sentence], plan)
            advance(len(sentence.text) * repeats[sentence])

        decode_all(
            {s: len(codec.source_tokens(protected[s].text)) for s in repeats},
            BatchKind(codec.model, ladder.beam, method.rescorer),
            lambda group: list(map(climb, group, method.plan([protected[s] for s in group]))),
        )
        return {sentence: results[own] for sentence, own in bare.items()}
