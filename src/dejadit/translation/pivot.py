"""The sentence translator for two models in a row.

The memory and the glossary are those of the real pair. Units are found by their real sources, which
then go through the first model just as the input does. Their human targets stay.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dejadit import progress
from dejadit.arrays import Floats
from dejadit.decoding.alignment import affinities
from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Decoding, Rescorer
from dejadit.decoding.scheduler import BatchKind, decode_all
from dejadit.guards.checker import Checker
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match, Unit
from dejadit.methods.base import Plain, Plan
from dejadit.methods.recall.differences import differences
from dejadit.methods.recall.finding import Retrieved
from dejadit.methods.recall.method import Recall
from dejadit.result import Result
from dejadit.text.layout import plain_pair
from dejadit.text.segment import Segment
from dejadit.text.stand_ins import Protected
from dejadit.text.stems import content_stems
from dejadit.text.terms import Use
from dejadit.text.words import WORD
from dejadit.translation.engine import Engine
from dejadit.translation.interface import Sentence
from dejadit.translation.ladder import Ladder

_SLACK = 1  # A compound may become two words.
_NO_UNITS = Retrieved([], {})


@dataclass(frozen=True)
class _Terms:
    uses: Callable[[str], list[Use]]


@dataclass(frozen=True)
class _WithUnits:
    """Recall for one sentence, whose units are already found."""

    recall: Recall
    units: Retrieved

    @property
    def rescorer(self) -> Rescorer:
        return self.recall.rescorer

    def plan(self, sentences: Sequence[Protected]) -> Sequence[Plan]:
        return self.recall.plan_with(sentences, [self.units] * len(sentences))


class FirstLeg:
    """Into the middle language, with no memory. Of the glossary, only kept terms apply."""

    def __init__(self, codec: Codec, uses: Callable[[str], list[Use]] = lambda _: []) -> None:
        kept = _Terms(lambda text: [use for use in uses(text) if use.keep])
        self.codec = codec
        self.engine = Engine(Ladder(codec, Plain(codec), 1, Checker(codec.languages, kept)))

    def texts(self, texts: Sequence[str]) -> list[str]:
        done = self.engine.translate([Sentence(t) for t in texts if t.strip()], progress.ignore)
        return [done[Sentence(text)].target if text.strip() else text for text in texts]

    def units(self, memory: Memory, units: list[Unit]) -> list[Unit]:
        """With their sources in the middle language. Each is translated once, and then cached."""
        pairs = [plain_pair(unit.source, unit.target) for unit in units]
        keys = {source: self._key(source) for source, _ in pairs}
        known = memory.states.get(list(keys.values()))
        if missing := [source for source, key in keys.items() if key not in known]:
            texts = self.texts([source.strip() for source in missing])
            fresh = {keys[s]: text.encode() for s, text in zip(missing, texts, strict=True)}
            memory.states.put(fresh)
            known |= fresh
        return [
            replace(unit, source=Segment(known[keys[source]].decode()), target=Segment(target))
            for unit, (source, target) in zip(units, pairs, strict=True)
        ]

    def _key(self, source: str) -> bytes:
        about = f"pivot {self.codec.model.fingerprint} {self.codec.languages} {source}"
        return hashlib.blake2b(about.encode(), digest_size=16).digest()


class Pivot:
    def __init__(self, first: Codec, ladder: Ladder) -> None:
        """The ladder is the second model's, with the real pair's checker."""
        self._ladder, self._uses = ladder, ladder.checker.terms.uses
        self._first, self._for_units = FirstLeg(first, self._uses), FirstLeg(first)
        self._middle: dict[str, str] = {}

    def fits(self, sentence: str) -> bool:
        return self._first.engine.fits(sentence)

    def align(self, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        new = [source for source, _ in pairs if source not in self._middle]
        self._middle |= zip(new, self._first.texts(new), strict=True)
        there = affinities(self._first.codec, [(s, self._middle[s]) for s, _ in pairs])
        onward = affinities(self._ladder.codec, [(self._middle[s], t) for s, t in pairs])
        return [second @ _as_shares(first) for first, second in zip(there, onward, strict=True)]

    def translate(
        self, sentences: Sequence[Sentence], advance: progress.Advance
    ) -> dict[Sentence, Result]:
        bare = {sentence: sentence.without_context() for sentence in sentences}
        firsts = self._first.engine.translate(
            [s._replace(limit=None) for s in bare], progress.ignore
        )
        halfway = {own: firsts[s._replace(limit=None)] for s, own in bare.items()}
        self._middle |= {sentence.text: result.target for sentence, result in halfway.items()}
        real = dict(zip(halfway, self._find([s.text for s in halfway]), strict=True))
        shown, terms = self._shown(real, halfway), self._carried(halfway)
        codec, results = self._ladder.codec, dict[Sentence, Result]()

        def climb(sentence: Sentence) -> Decoding[None]:
            ladder = self._ladder_for(shown[sentence], terms.get(sentence, []))
            last = yield from ladder.translate(sentence._replace(text=halfway[sentence].target))
            results[sentence] = _combined(halfway[sentence], last, real[sentence], shown[sentence])
            advance(len(sentence.text))

        decode_all(
            {s: len(codec.source_tokens(result.target)) for s, result in halfway.items()},
            BatchKind(codec.model, self._ladder.beam, self._ladder.method.rescorer),
            lambda group: list(map(climb, group)),
        )
        return {sentence: results[own] for sentence, own in bare.items()}

    def _find(self, texts: Sequence[str]) -> list[Retrieved]:
        method = self._ladder.method
        return method.find(texts) if isinstance(method, Recall) else [_NO_UNITS] * len(texts)

    def _shown(
        self, real: dict[Sentence, Retrieved], halfway: dict[Sentence, Result]
    ) -> dict[Sentence, Retrieved]:
        """Each sentence's units, as the second model reads them."""
        everything = [item for each in real.values() for item in each.found]
        crossed: dict[Unit, Unit] = {}
        for memory in {item.memory for item in everything}:
            units = list({item.unit: None for item in everything if item.memory is memory})
            crossed |= zip(units, self._for_units.units(memory, units), strict=True)

        def stems(text: str) -> set[str]:
            return set(content_stems(text, self._ladder.codec.languages.source))

        def newest(own: Retrieved, text: str) -> dict[str, Unit]:
            units = (crossed[f.unit] for f in own.found if f.unit in own.newest.values())
            dated = sorted(units, key=lambda unit: unit.changed)
            return {s: u for u in dated for s in sorted(stems(u.source.text) & stems(text))}

        return {
            sentence: Retrieved(
                [item._replace(unit=crossed[item.unit]) for item in own.found],
                newest(own, halfway[sentence].target),
                _most_differences(sentence.text, own),
            )
            for sentence, own in real.items()
        }

    def _carried(self, halfway: dict[Sentence, Result]) -> dict[Sentence, list[Use]]:
        """The glossary's demands, each on the words that its source has become."""
        uses = {sentence: own for sentence in halfway if (own := self._uses(sentence.text))}
        pairs = [(sentence.text, halfway[sentence].target) for sentence in uses]
        links = affinities(self._first.codec, pairs)
        return {
            sentence: [_carried(use, *pair, shares) for use in own]
            for (sentence, own), pair, shares in zip(uses.items(), pairs, links, strict=True)
        }

    def _ladder_for(self, units: Retrieved, uses: Sequence[Use]) -> Ladder:
        ladder = self._ladder
        terms = _Terms(lambda text: [use for use in uses if use.source in text])
        checker = replace(ladder.checker, languages=ladder.codec.languages, terms=terms)
        method = _WithUnits(ladder.method, units) if isinstance(ladder.method, Recall) else None
        return replace(ladder, method=method or ladder.method, checker=checker)


def _most_differences(source: str, units: Retrieved) -> int:
    """How many words the middle texts may differ in, for what the real ones differ in."""
    return len(differences(source, units.found[0].unit.source.text)) + _SLACK if units.found else 0


def _as_shares(links: Floats) -> Floats:
    return links / links.sum(axis=1, keepdims=True).clip(1e-6)  # type: ignore[no-any-return]


def _carried(use: Use, source: str, middle: str, links: Floats) -> Use:
    if not use.source or use.source in middle or not links.size:
        return use
    start = source.find(use.source)
    inside = [
        start < w.end() and w.start() < start + len(use.source) for w in WORD.finditer(source)
    ]
    words = list(WORD.finditer(middle))[: len(links)]
    shares = _as_shares(links) @ inside[: links.shape[1]] * [w[0].isalnum() for w in words]
    first = last = int(shares.argmax())
    while first and shares[first - 1] > 0.5:
        first -= 1
    while last + 1 < len(words) and shares[last + 1] > 0.5:
        last += 1
    return replace(use, source=middle[words[first].start() : words[last].end()])


def _combined(first: Result, last: Result, real: Retrieved, shown: Retrieved) -> Result:
    originals = {
        (seen.unit.id, seen.unit.source.text): own
        for seen, own in zip(shown.found, real.found, strict=True)
    }
    found = (originals[match.id, match.source] for match in last.matches)
    matches = [Match.of(item.unit, first.source, item.score) for item in found]
    # A good unit makes up for what the first model lost.
    trust = max([first.confidence, *(match.score for match in matches)])
    return replace(
        last,
        source=first.source,
        confidence=round(last.confidence * trust**0.5, 3),
        matches=matches,
        warnings=[*first.warnings, *last.warnings],
        is_copy=first.is_copy and last.is_copy,
    )
