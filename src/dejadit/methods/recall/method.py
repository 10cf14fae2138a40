"""Decoding a sentence with its units, and reading off which of them shaped its translation."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

from dejadit.decoding.codec import Codec
from dejadit.decoding.drafts import Drafter
from dejadit.decoding.request import Decoding, Output, Request
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match, Unit
from dejadit.methods.base import Draft, PlainPlan, Plan
from dejadit.methods.recall.agreement import agreed_term
from dejadit.methods.recall.corrections import corrected
from dejadit.methods.recall.describing import Describer, token_kinds
from dejadit.methods.recall.differences import Contrast, Difference, differences
from dejadit.methods.recall.evidence import UnitEvidence
from dejadit.methods.recall.finding import Retrieved, find_units
from dejadit.methods.recall.gate import Gate
from dejadit.methods.recall.states import Stored, UnitStates
from dejadit.methods.recall.weights import GateWeights, tuned_path
from dejadit.models.runtime.interface import Tokens
from dejadit.options import Options
from dejadit.text.stand_ins import Protected

_RELATED = 0.3  # Below this score, a unit can give terms but not a sentence's shape.
_NEAR_SCORE, _NEAR_WORDS = 0.7, 3  # Either makes a unit near enough to mislead.
_MOST_REVISIONS = 3
_FOLLOWED = 0.5  # A match this good shaped the result even where the model agreed with it.
_BEAM, _MARGIN = 2, 1.5  # The margin is in log-probability.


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
    most_differences: float = math.inf
    alone: Output | None = None  # The model's own, once it has been needed.
    revisions: int = 0
    mended: Stored | None = None  # In the place of the nearest unit's states.

    @functools.cached_property
    def request(self) -> Request:
        best, sentence = self.found[0].score, self.sentence
        lead = sentence.lead if best >= _RELATED else self.codec.lead_for(sentence)
        request = self.codec.request(sentence.text, lead)
        evidence = UnitEvidence(
            [self.mended or self.found[0].states, *(item.states for item in self.found[1:])],
            [item.score for item in self.found],
            request.copy,
            self.states.source_words(request.source, request.skip),
            self.weights,
        )
        drafter = Drafter(functools.partial(_examples, self.found, request.copy))
        # A unit's wording may win only a few tokens on, so a close second choice is followed too.
        return replace(request, evidence=evidence, drafter=drafter, beam=_BEAM, margin=_MARGIN)

    def revise(self, output: Output) -> Decoding[Plan | None]:
        """While the output hides a difference from the nearest unit: mend the unit, or drop it."""
        nearest, plain = self.found[0], PlainPlan(self.codec, self.sentence)
        if nearest.score < _RELATED or not any(output.imposed):
            return None
        texts = self.codec.unit_texts(nearest.unit)
        found = differences(self.sentence.text, texts[0])
        is_near = nearest.score >= _NEAR_SCORE or len(found) <= _NEAR_WORDS
        if not is_near or len(found) > self.most_differences:
            return None
        units = [item.states for item in self.found]
        contrast = Contrast(self.codec, self.states, self.request, output, units)
        if not self.revisions and (mended := contrast.with_terms(texts, self._terms(found))):
            return replace(self, revisions=1, mended=self.states.compute([mended])[0])
        if not (doubtful := contrast.doubtful(found)):
            return None
        alone = self.alone or (yield plain.request)
        if not (hidden := alone.tokens and contrast.hidden(doubtful, plain.request, alone)):
            return None
        revised = replace(self, alone=alone, revisions=self.revisions + 1, mended=None)
        if not self.revisions and (mended := contrast.mended(texts, hidden)):
            return replace(revised, mended=self.states.compute([mended])[0])
        if len(self.found) == 1 or self.revisions == _MOST_REVISIONS:
            return plain
        return replace(revised, found=self.found[1:])

    def _terms(self, found: Sequence[Difference]) -> dict[Difference, str]:
        """For the words that simply take the place of the nearest unit's."""
        units, swapped = [item.unit for item in self.found], [d for d in found if d.new and d.old]
        if len(found) > _NEAR_WORDS:
            return {}
        return {d: t for d in swapped if (t := agreed_term(d.new, units, self.codec.languages))}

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
            self.codec.text(output.tokens, [*spellings, *examples]),
            [Match.of(item.unit, self.sentence.original, item.score) for item in shaping],
        )


def _examples(found: Sequence[Recalled], copy: Tokens) -> Iterator[Tokens]:
    yield from (item.states.table["token"][:-1].tolist() for item in found)
    yield copy


class Recall:
    def __init__(self, codec: Codec, memories: Sequence[Memory], options: Options) -> None:
        self.codec, model = codec, codec.model
        self._memories = memories
        self._options = options
        self.states = model.shared((UnitStates, codec), lambda: UnitStates(codec))
        self.describer = model.shared(
            Describer, lambda: Describer(token_kinds(codec.tokenizer), self.states.standardise)
        )
        self.rescorer = model.shared(Gate, lambda: Gate(self.describer))  # One, for shared batches.
        self.weights = GateWeights.tuned_or_shipped(tuned_path(memories[0], codec))

    def find(self, texts: Sequence[str]) -> list[Retrieved]:
        return find_units(self._memories, texts, self._options)

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        return self.plan_with(sentences, self.find([sentence.original for sentence in sentences]))

    def plan_with(self, sentences: Sequence[Protected], units: Sequence[Retrieved]) -> list[Plan]:
        states = {memory: self._load(memory, units) for memory in self._memories}
        return [self._plan(*pair, states) for pair in zip(sentences, units, strict=True)]

    def _load(self, memory: Memory, chosen: Sequence[Retrieved]) -> dict[int, Stored]:
        units = {f.unit.id: f.unit for each in chosen for f in each.found if f.memory is memory}
        return dict(zip(units, self.states.get(memory.states, list(units.values())), strict=True))

    def _plan(
        self, sentence: Protected, units: Retrieved, loaded: Mapping[Memory, dict[int, Stored]]
    ) -> Plan:
        own, newest, most_differences = units
        found = [Recalled(f.unit, f.score, loaded[f.memory][f.unit.id]) for f in own]
        if not found:
            return PlainPlan(self.codec, sentence)
        if changed := corrected(self.codec, [(item.unit, item.states) for item in found], newest):
            fresh = self.states.get(self._memories[0].states, list(changed.values()))
            for n, states in zip(changed, fresh, strict=True):
                found[n] = found[n]._replace(states=states)
        return RecallPlan(self.codec, self.states, self.weights, sentence, found, most_differences)
