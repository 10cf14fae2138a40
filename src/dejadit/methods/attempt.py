"""One sentence's way through the decoder: again if its output shows why, and then a verdict."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dejadit.decoding.request import Output, Request
from dejadit.memory.unit import Match
from dejadit.methods import confidence
from dejadit.methods.base import Draft, Plan
from dejadit.methods.breaches import Breach, breaches
from dejadit.methods.codec import Codec
from dejadit.methods.pinning import Pinner
from dejadit.methods.tidying import tidy, without_loop
from dejadit.result import Result
from dejadit.text.placeholders import SPELT_OUT, numbers
from dejadit.text.restoring import restore
from dejadit.text.stand_ins import Protected
from dejadit.text.terms import Use
from dejadit.text.words import has_letters

LAST_RESORT = "Last resort:"
_MOST_PINS = 12
_PINNED_BEAM = 3
_SHORTEST = 0.35  # Output tokens for each source token. Below it, most of a sentence is missing.
_SKIP_TOKENS, _SKIP_SHARE, _LONG = 12, 0.25, 60
_NO_OUTPUT = 1_000_000


class Sentence(NamedTuple):
    text: str
    number: int | None = None  # What its count placeholder stands for, in a plural form.


class Attempt(NamedTuple):
    faults: int
    result: Result
    skipped: bool = False  # The model passed over a long stretch of the source.


@dataclass(frozen=True)
class Ticket:
    codec: Codec
    sentence: Sentence
    protected: Protected
    uses: Sequence[Use]
    plan: Plan
    request: Request
    beam: int
    pins: int = 0
    pinned_texts: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        codec: Codec,
        sentence: Sentence,
        protected: Protected,
        uses: Sequence[Use],
        plan: Plan,
        beam: int,
    ) -> "Ticket":
        return cls(codec, sentence, protected, uses, plan, _widened(plan.request, beam), beam)

    def settle(self, output: Output) -> "Ticket | Attempt":
        if not self.pins and (better := self.plan.revise(output)):
            return replace(self, plan=better, request=_widened(better.request, self.beam))
        draft = self.plan.read(output, self.pinned_texts)
        found = breaches(self.protected, draft.text, self.uses, draft.matches)
        can_pin = self.pins < _MOST_PINS and not self.codec.tokenizer.vocabulary.word_level
        if found and output.ended and can_pin and not _skipped(self.request, output):
            pinner = Pinner(self.codec, self.protected, self.request, output)
            # Offsets must be those of the tokens' own text.
            placed = breaches(self.protected, pinner.text, self.uses, draft.matches)
            # A term that one pin did not get in would only be doubled by another.
            placed = [
                b for b in placed if not (b.inflects and set(b.texts) & set(self.pinned_texts))
            ]
            pin, breach = pinner.pin(placed)
            if pin and breach and pin != self.request.pin:
                request = _widened(replace(self.request, pin=pin), max(self.beam, _PINNED_BEAM))
                texts = (*self.pinned_texts, *breach.texts)
                return replace(self, request=request, pins=self.pins + 1, pinned_texts=texts)
        return self._judge(output, draft, found)

    def _judge(self, output: Output, draft: Draft, found: Sequence[Breach]) -> Attempt:
        source, (text, matches) = self.sentence.text, draft
        if not has_letters(text):
            warning = f"{LAST_RESORT} the model gave no translation, so the source was kept."
            return Attempt(_NO_OUTPUT, Result(source, source, "plain", 0.0, [], [warning]))
        warnings = [
            f"{b.source!r} is the match's, not the input's." for b in found if b.kind == "stale"
        ]
        if not output.ended:
            text = without_loop(text)
            warnings.append(
                f"{LAST_RESORT} the model did not end the sentence, so it was cut short."
            )
        target, repairs = restore(self.protected, tidy(source, text))
        warnings += [f"{LAST_RESORT} {repair}" for repair in repairs]
        short = len(output.tokens) + 1 < _SHORTEST * (len(self.request.source) - self.request.skip)
        faults = 2 * len(warnings) + short + sum(b.kind in ("term", "name") for b in found)
        faults += bool(matches) and _loses_a_number(source, target, matches)
        sureness = confidence.estimate(confidence.signals(output, matches), faults)
        result = Result(
            source, target, "adapted" if matches else "plain", sureness, matches, warnings
        )
        return Attempt(faults, result, _skipped(self.request, output))


def _loses_a_number(source: str, target: str, matches: Sequence[Match]) -> bool:
    """Apart from a small one, or one that a match spells out too."""
    wanted = set(numbers(source)) - SPELT_OUT
    lost = wanted and wanted.difference(numbers(target))
    spelt = (set(numbers(match.source)).difference(numbers(match.target)) for match in matches)
    return bool(lost and lost.difference(*spelt))


def _widened(request: Request, beam: int) -> Request:
    """A beam that is asked for takes the place of a plan's own narrow one."""
    return request if beam == 1 else replace(request, beam=beam, margin=math.inf)


def _skipped(request: Request, output: Output) -> bool:
    seen = sorted({request.skip - 1, *output.alignment, len(request.source) - 1})
    gap = max(after - before - 1 for before, after in itertools.pairwise(seen))
    length = len(request.source) - request.skip
    # In a long list, attention is too unsure of its place to show a gap.
    shrunk = length >= _LONG and len(output.tokens) < (1 - _SKIP_SHARE) * length
    return shrunk or gap >= max(_SKIP_TOKENS, _SKIP_SHARE * length)
