"""Choosing a sentence's units, and reading off which of them shaped its translation."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

from dejadit.decoding.codec import Codec
from dejadit.decoding.drafts import Drafter
from dejadit.decoding.request import Output, Request
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match, Unit
from dejadit.methods.base import Draft, PlainPlan, Plan
from dejadit.methods.recall.carry_over import carried_over, drops_a_new_word, fallen_word
from dejadit.methods.recall.describing import Describer
from dejadit.methods.recall.evidence import MAX_UNITS, Doubt, UnitEvidence
from dejadit.methods.recall.gate import Gate
from dejadit.methods.recall.states import Stored, UnitStates
from dejadit.methods.recall.weights import GateWeights, tuned_path
from dejadit.methods.retrieval import Found, retrieve
from dejadit.models.runtime.interface import Tokens
from dejadit.models.tokenizers.spelling import spell
from dejadit.options import Options
from dejadit.text.stand_ins import Protected
from dejadit.text.words import letter_words

UNITS, BY_SCORE, MIN_SCORE = 16, 6, 0.3
_CHECKED, _THIN = 4, 10  # Units.
_FOLLOWED = 0.5  # A match this good shaped the result even where the model agreed with it.
_MARGIN = 1.8  # In log-probability, for each point of the best unit's score above 0.1.


class Recalled(NamedTuple):
    unit: Unit
    score: float
    states: Stored


@dataclass(frozen=True)
class RecallPlan:
    codec: Codec
    states: UnitStates
    weights: GateWeights
    sentence: Protected
    found: Sequence[Recalled]
    enough: int  # With fewer units than this, nothing else can speak for a word.
    doubt: Doubt | None = None

    @functools.cached_property
    def request(self) -> Request:
        request = self.codec.request(self.sentence.text)
        evidence = UnitEvidence(
            [item.states for item in self.found],
            [item.score for item in self.found],
            request.copy,
            self.states.source_words(request.source),
            self.doubt or Doubt(),
            self.weights,
        )
        examples = functools.partial(_examples, self.found, request.copy)
        request = replace(request, evidence=evidence, drafter=Drafter(examples))
        # A unit's wording may win only a few tokens on, so a close second choice is followed too.
        margin = _MARGIN * max(self.found[0].score - 0.1, 0)
        return replace(request, beam=2, margin=margin) if evidence.is_related else request

    def revise(self, output: Output) -> Plan | None:
        """While the output only repeats a match: doubt one word, then every word, then give up.

        Among too few units, any doubt is enough to give up.
        """
        plain = PlainPlan(self.codec, self.sentence.text)
        if len(self.found) < self.enough and self._is_misled(output):
            # A unit with no word beyond the input's has nothing to carry over.
            own = set(letter_words(self.sentence.original))
            safe = [f for f in self.found if own.issuperset(letter_words(f.unit.source.text))]
            return replace(self, found=safe) if 0 < len(safe) < len(self.found) else plain
        near = (item.states for item in self.found[:_CHECKED] if item.score >= _FOLLOWED)
        source = self.request.source
        checks = (carried_over(self.codec, self.states, u, source, output.tokens) for u in near)
        suspect = next((token for token in checks if token is not None), None)
        if suspect is None:
            return None
        if (self.doubt and self.doubt.everywhere) or len(self.found) < self.enough:
            return plain
        return replace(self, doubt=Doubt(suspect, everywhere=self.doubt is not None))

    def _is_misled(self, output: Output) -> bool:
        imposed = defaultdict(set)  # By unit: the tokens that it chose against the model.
        for token, unit in compress(
            zip(output.tokens, output.support, strict=True), output.imposed
        ):
            imposed[unit].add(token)
        texts = [(item.unit.source.text, item.unit.target.text) for item in self.found]
        written, language = self.codec.tokenizer.decode(output.tokens), self.codec.languages.source
        groups = [texts, *([texts[n]] for n in imposed)]
        if imposed and any(
            drops_a_new_word(self.sentence.text, written, g, language) for g in groups
        ):
            return True
        check = functools.partial(fallen_word, self.codec, self.states, source=self.request.source)
        falls = (
            check(self.found[n].states, matters=tokens.intersection)
            for n, tokens in imposed.items()
        )
        return any(token is not None for token in falls)

    def read(self, output: Output, spellings: Sequence[str] = ()) -> Draft:
        numbers = sorted({number for number in output.support if number >= 0})
        decisive = set(compress(output.support, output.imposed))
        shaping = [
            self.found[n] for n in numbers if n in decisive or self.found[n].score >= _FOLLOWED
        ]
        speller = self.codec.tokenizer.target
        examples = [
            self.codec.unit_texts(item.unit)[1]
            for item in (self.found if speller.unknown in output.tokens else shaping)
            if not all(map(speller.spells, set(item.unit.target.text)))
        ]
        return Draft(
            spell(self.codec.tokenizer, output.tokens, [*spellings, *examples]),
            [Match.of(item.unit, self.sentence.original, item.score) for item in shaping],
        )


def _examples(found: Sequence[Recalled], copy: Tokens) -> Iterator[Tokens]:
    yield from (item.states.table["token"][:-1].tolist() for item in found)
    yield copy


class Recall:
    def __init__(self, codec: Codec, memories: Sequence[Memory], options: Options) -> None:
        self.codec, model = codec, codec.model
        self._memories = memories
        self._threshold = options.threshold or 0
        self._units = options.matches or UNITS
        self.states = model.shared((UnitStates, codec), lambda: UnitStates(codec))
        self.describer = model.shared(Describer, lambda: Describer(codec.tokenizer, self.states))
        self.rescorer = model.shared(Gate, lambda: Gate(self.describer))  # One, for shared batches.
        self.weights = GateWeights.tuned_or_shipped(tuned_path(memories[0], codec))

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        best = math.ceil(self._units * BY_SCORE / UNITS)
        ranked = retrieve(
            self._memories,
            [sentence.original for sentence in sentences],
            lambda index, text: index.top_and_cover(text, best, MIN_SCORE, self._units),
            self._threshold,
        )
        chosen = [found[:MAX_UNITS] for found in ranked]
        states = {memory: self._load(memory, chosen) for memory in self._memories}
        return [
            self._plan(s, [Recalled(f.unit, f.score, states[f.memory][f.unit.id]) for f in found])
            for s, found in zip(sentences, chosen, strict=True)
        ]

    def _load(self, memory: Memory, chosen: Sequence[list[Found]]) -> dict[int, Stored]:
        units = {f.unit.id: f.unit for found in chosen for f in found if f.memory is memory}
        return dict(zip(units, self.states.get(memory.states, list(units.values())), strict=True))

    def _plan(self, sentence: Protected, found: Sequence[Recalled]) -> Plan:
        if not found:
            return PlainPlan(self.codec, sentence.text)
        enough = min(_THIN, math.ceil(self._units * _THIN / UNITS))
        return RecallPlan(self.codec, self.states, self.weights, sentence, found, enough)
