"""Choosing a sentence's units, and reading off which of them shaped its translation."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dejadit.decoding.request import Output, Request
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match, Unit
from dejadit.methods.base import Draft, PlainPlan, Plan
from dejadit.methods.codec import Codec
from dejadit.methods.recall.carry_over import carried_over
from dejadit.methods.recall.evidence import EVERY_TOKEN, MAX_UNITS, NO_TOKEN, Evidence
from dejadit.methods.recall.gate import DECISIVE, Describer, Gate, GateWeights
from dejadit.methods.recall.states import Texts, UnitStates
from dejadit.methods.retrieval import Found, retrieve
from dejadit.methods.spelling import spell
from dejadit.options import Options
from dejadit.text.stand_ins import Protected

UNITS, BY_SCORE, MIN_SCORE = 16, 6, 0.3
_CHECKED = 4
_FOLLOWED = 0.5  # A match this good shaped the result even where the model agreed with it.


class _Found(NamedTuple):
    unit: Unit
    score: float
    texts: Texts
    states: bytes


@dataclass(frozen=True)
class _RecallPlan:
    codec: Codec
    states: UnitStates
    sentence: Protected
    found: Sequence[_Found]
    doubt: int = NO_TOKEN

    @functools.cached_property
    def request(self) -> Request:
        request = self.codec.request(self.sentence.text)
        evidence = Evidence(
            [item.states for item in self.found],
            self.states.words,
            [item.score for item in self.found],
            self.codec.tokenizer.target.encode(self.sentence.text),
            self.states.source_words(request.source),
            self.doubt,
        )
        return replace(request, evidence=evidence)

    def revise(self, output: Output) -> Plan | None:
        """While the output only repeats a match: doubt one word, then every word, then give up."""
        near = (item.states for item in self.found[:_CHECKED] if item.score >= _FOLLOWED)
        source = self.request.source
        checks = (carried_over(self.codec, self.states, u, source, output.tokens) for u in near)
        suspect = next((token for token in checks if token is not None), None)
        if suspect is None:
            return None
        if self.doubt == EVERY_TOKEN:
            return PlainPlan(self.codec, self.sentence.text)
        return replace(self, doubt=suspect if self.doubt == NO_TOKEN else EVERY_TOKEN)

    def read(self, output: Output, spellings: Sequence[str] = ()) -> Draft:
        numbers = sorted({number % DECISIVE for number in output.support if number >= 0})
        decisive = {number - DECISIVE for number in output.support if number >= DECISIVE}
        shaping = [
            self.found[n] for n in numbers if n in decisive or self.found[n].score >= _FOLLOWED
        ]
        unknown = self.codec.tokenizer.target.unknown in output.tokens
        examples = [item.texts[1] for item in (self.found if unknown else shaping)]
        return Draft(
            spell(self.codec.tokenizer, output.tokens, [*spellings, *examples]),
            [Match.of(item.unit, self.sentence.original, item.score) for item in shaping],
        )


class Recall:
    def __init__(
        self,
        codec: Codec,
        memories: Sequence[Memory],
        options: Options,
        weights: GateWeights | None = None,
    ) -> None:
        self._codec = codec
        self._memories = memories
        self._threshold = options.threshold or 0
        self._units = options.matches or UNITS
        self.states = codec.model.shared((UnitStates, codec), lambda: UnitStates(codec))
        self.describer = codec.model.shared(
            Describer, lambda: Describer(codec.tokenizer, self.states)
        )
        # Sentences share a batch only if they share the gate.
        shipped = codec.model.shared(Gate, lambda: Gate(self.describer, GateWeights.load()))
        self.rescorer = Gate(self.describer, weights) if weights else shipped

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        best = math.ceil(self._units * BY_SCORE / UNITS)
        ranked = retrieve(
            self._memories,
            [sentence.original for sentence in sentences],
            lambda index, text: index.top_and_cover(text, best, MIN_SCORE, self._units),
            self._threshold,
        )
        chosen = [found[:MAX_UNITS] for found in ranked]
        loaded = {memory: self._load(memory, chosen) for memory in self._memories}
        return [
            self._plan(s, [_Found(f.unit, f.score, *loaded[f.memory][f.unit.id]) for f in found])
            for s, found in zip(sentences, chosen, strict=True)
        ]

    def _load(
        self, memory: Memory, chosen: Sequence[list[Found]]
    ) -> dict[int, tuple[Texts, bytes]]:
        units = {f.unit.id: f.unit for found in chosen for f in found if f.memory is memory}
        texts = {number: self._codec.unit_texts(unit) for number, unit in units.items()}
        states = self.states.get(memory.states, list(texts.values()))
        return {number: (pair, states[pair]) for number, pair in texts.items()}

    def _plan(self, sentence: Protected, found: Sequence[_Found]) -> Plan:
        if not found:
            return PlainPlan(self._codec, sentence.text)
        return _RecallPlan(self._codec, self.states, sentence, found)
