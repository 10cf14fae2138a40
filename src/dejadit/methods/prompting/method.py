"""The `prompt` and `fragments` methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dejadit.decoding.alignment import align
from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Decoding, Output, Request
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match
from dejadit.methods.base import Draft, PlainPlan, Plan
from dejadit.methods.prompting.cleaning import clean
from dejadit.methods.prompting.fragments import fragments
from dejadit.methods.prompting.templates import lead
from dejadit.options import Options
from dejadit.text.stand_ins import Protected
from dejadit.text.words import fuzzy_score, letter_words

DEFAULT_THRESHOLD = 0.3
_TIES = 5
_EARLIEST_END = 0.5  # As a share of the sentence's tokens. Models like to stop after the prefix.


class Prompt(NamedTuple):
    match: Match
    texts: tuple[str, str]  # As the model reads and writes them.


@dataclass(frozen=True)
class _PromptPlan:
    codec: Codec
    request: Request
    sentence: Protected
    example: Prompt
    prefix: str

    def revise(self, output: Output) -> Decoding[Plan | None]:
        yield from ()
        return None if self.read(output).text else PlainPlan(self.codec, self.sentence)

    def read(self, output: Output, spellings: Sequence[str] = ()) -> Draft:
        text = self.codec.text(output.tokens, spellings)
        return Draft(
            clean(text, self.sentence.text, self.example.texts, self.prefix), [self.example.match]
        )


class Prompting:
    rescorer = None

    def __init__(self, codec: Codec, memories: Sequence[Memory], options: Options) -> None:
        self._codec = codec
        self._memories = memories
        self._options = options
        self._threshold = DEFAULT_THRESHOLD if options.threshold is None else options.threshold

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        examples = self.examples(sentences)
        leads = self.leads([sentences[n].text for n in examples], list(examples.values()))
        prompts = dict(zip(examples, leads, strict=True))
        return [
            self._plan(sentence, examples.get(number), prompts.get(number, ("", "")))
            for number, sentence in enumerate(sentences)
        ]

    def examples(self, sentences: Sequence[Protected]) -> dict[int, Prompt]:
        """The best match of each sentence that has one. Punctuation and numbers only break ties."""
        best: dict[int, tuple[tuple[float, float], Prompt]] = {}
        for memory in self._memories:
            index = memory.index(letter_words)
            rankings = [index.top(s.original, _TIES, self._threshold) for s in sentences]
            units = memory.store.by_id(n for ranking in rankings for n, _ in ranking)
            for number, (sentence, ranking) in enumerate(zip(sentences, rankings, strict=True)):
                tied = [units[n] for n, score in ranking if score == ranking[0][1] and n in units]
                for unit in sorted(tied, key=lambda unit: unit.changed, reverse=True):
                    rank = (ranking[0][1], fuzzy_score(sentence.original, unit.source.text))
                    if number not in best or rank > best[number][0]:
                        match = Match.of(unit, sentence.original, rank[1])
                        best[number] = (rank, Prompt(match, self._codec.unit_texts(unit)))
        return {number: example for number, (_, example) in best.items()}

    def leads(self, sentences: Sequence[str], examples: Sequence[Prompt]) -> list[tuple[str, str]]:
        """What goes before each sentence, and before its translation."""
        pair, template = self._codec.languages, self._options.template
        matches = [example.texts for example in examples]
        if self._options.method == "prompt":
            return [
                (lead(s, template, pair.source), lead(t, template, pair.target)) for s, t in matches
            ]
        leads = []
        for sentence, match, links in zip(
            sentences, matches, align(self._codec, matches), strict=True
        ):
            source, target = (
                "".join(lead(text, "parenthesis", language) for text in side)
                for side, language in zip(
                    fragments(sentence, match, links, pair), pair, strict=True
                )
            )
            leads.append((source, target))
        return leads

    def _plan(self, sentence: Protected, example: Prompt | None, leads: tuple[str, str]) -> Plan:
        codec, plain = self._codec, self._codec.request(sentence.text)
        source, prefix = (
            codec.source_tokens(leads[0] + sentence.text),
            [*plain.prefix, *codec.tokenizer.target.encode(leads[1])],
        )
        own, room = len(plain.source) - plain.skip, codec.model.max_tokens - len(prefix)
        if not (example and all(leads)) or len(source) == codec.model.max_tokens or room < 2 * own:
            return PlainPlan(codec, sentence)
        request = replace(
            plain,
            source=source,
            prefix=prefix,
            skip=len(source) - own,
            min_length=max(int(_EARLIEST_END * own), 1),
            max_length=min(plain.max_length, room),
        )
        return _PromptPlan(codec, request, sentence, example, leads[1])
