"""Retrieval-augmented translation: a model trained for it reads the top BM25 matches' targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dejadit.decoding.codec import Codec
from dejadit.decoding.drafts import Drafter
from dejadit.decoding.request import Decoding, Output, Request
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match
from dejadit.methods.base import Draft, Plan
from dejadit.methods.retrieval import Found, retrieve
from dejadit.models.runtime.passages import fitting
from dejadit.options import Options
from dejadit.text.stand_ins import Protected


@dataclass(frozen=True)
class _RatPlan:
    codec: Codec
    request: Request
    matches: list[Match]

    def revise(self, output: Output) -> Decoding[Plan | None]:
        yield from ()
        return None

    def read(self, output: Output, spellings: Sequence[str] = ()) -> Draft:
        examples = [*spellings, *(match.target for match in self.matches)]
        return Draft(self.codec.text(output.tokens, examples), self.matches)


@dataclass(frozen=True)
class Rat:
    codec: Codec
    memories: Sequence[Memory]
    options: Options
    rescorer = None

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        count = self.options.matches or self.codec.model.matches
        found = retrieve(
            self.memories,
            [sentence.original for sentence in sentences],
            lambda index, text: index.top_bm25(text, count),
            self.options.threshold or 0,
        )
        return [self._plan(s, units[:count]) for s, units in zip(sentences, found, strict=True)]

    def _plan(self, sentence: Protected, found: Sequence[Found]) -> Plan:
        codec, request = self.codec, self.codec.request(sentence.text, sentence.lead)
        texts = [codec.unit_texts(item.unit)[1] for item in found]
        targets = list(map(codec.match_tokens, texts))
        kept = fitting(request.source, targets, codec.max_tokens)
        return _RatPlan(
            codec,
            replace(
                request,
                matches=[targets[n] for n in kept],
                drafter=Drafter(lambda: map(codec.tokenizer.target.encode, texts)),
            ),
            [Match.of(found[n].unit, sentence.original, found[n].score) for n in kept],
        )
