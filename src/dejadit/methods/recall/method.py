"""Choosing a sentence's units, and reading off which of them shaped its translation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dejadit.decoding.request import Output, Request
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match, Unit
from dejadit.methods.base import Draft, PlainPlan, Plan
from dejadit.methods.codec import Codec
from dejadit.methods.recall.evidence import MAX_UNITS, Evidence
from dejadit.methods.recall.gate import DECISIVE, Describer, Gate, GateWeights
from dejadit.methods.recall.states import Texts, UnitStates
from dejadit.methods.spelling import spell
from dejadit.text.stand_ins import Protected

UNITS, BY_SCORE, MIN_SCORE = 16, 6, 0.3
_FOLLOWED = 0.5  # A match this good shaped the result even where the model agreed with it.


class _Found(NamedTuple):
    unit: Unit
    score: float
    texts: Texts
    states: bytes


@dataclass(frozen=True)
class _RecallPlan:
    codec: Codec
    request: Request
    sentence: Protected
    found: Sequence[_Found]

    def read(self, output: Output) -> Draft:
        numbers = sorted({number % DECISIVE for number in output.support if number >= 0})
        decisive = {number - DECISIVE for number in output.support if number >= DECISIVE}
        shaping = [
            self.found[n] for n in numbers if n in decisive or self.found[n].score >= _FOLLOWED
        ]
        unknown = self.codec.tokenizer.target.unknown in output.tokens
        examples = [item.texts[1] for item in (self.found if unknown else shaping)]
        return Draft(
            spell(self.codec.tokenizer, output.tokens, examples),
            [Match.of(item.unit, self.sentence.original, item.score) for item in shaping],
        )


class Recall:
    def __init__(
        self, codec: Codec, memories: Sequence[Memory], weights: GateWeights | None = None
    ) -> None:
        self._codec = codec
        self._memories = memories
        self.states = UnitStates(codec)
        self.describer = Describer(codec.tokenizer, self.states)
        self.rescorer = Gate(self.describer, weights or GateWeights.load())

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        by_memory = [self._find(memory, sentences) for memory in self._memories]
        return [
            self._plan(sentence, found)
            for sentence, *found in zip(sentences, *by_memory, strict=True)
        ]

    def _find(self, memory: Memory, sentences: Sequence[Protected]) -> list[list[_Found]]:
        index = memory.index()
        rankings = [index.top_and_cover(s.original, BY_SCORE, MIN_SCORE, UNITS) for s in sentences]
        units = memory.store.by_id(number for ranking in rankings for number, _ in ranking)
        texts = {number: self._codec.unit_texts(unit) for number, unit in units.items()}
        states = self.states.get(memory.states, list(texts.values()))
        return [
            [
                _Found(units[n], score, texts[n], states[texts[n]])
                for n, score in ranking
                if n in units
            ]
            for ranking in rankings
        ]

    def _plan(self, sentence: Protected, by_memory: Sequence[list[_Found]]) -> Plan:
        found, request = _current(by_memory)[:MAX_UNITS], self._codec.request(sentence.text)
        if not found:
            return PlainPlan(self._codec, request)
        evidence = Evidence(
            [item.states for item in found],
            self.states.words,
            [item.score for item in found],
            self._codec.tokenizer.target.encode(sentence.text),
            self.states.source_words(request.source),
        )
        return _RecallPlan(self._codec, replace(request, evidence=evidence), sentence, found)


def _current(by_memory: Sequence[list[_Found]]) -> list[_Found]:
    """The units by falling score, less those that a correction or an earlier memory overrules."""
    latest: dict[tuple[str, str], _Found] = {}
    for found in by_memory:
        for item in sorted(found, key=lambda item: (item.unit.changed, item.unit.id), reverse=True):
            latest.setdefault((item.unit.source.text, item.unit.context), item)
    return sorted(latest.values(), key=lambda item: -item.score)
