"""One sentence's way through the decoder: again if its output shows why, and then a verdict."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from dejadit.decoding.request import Output, Request
from dejadit.methods import confidence
from dejadit.methods.base import Draft, Plan
from dejadit.methods.breaches import Breach, breaches
from dejadit.methods.codec import Codec
from dejadit.methods.pinning import Pinner
from dejadit.result import Result
from dejadit.text.restoring import restore
from dejadit.text.stand_ins import Protected
from dejadit.text.terms import Use
from dejadit.text.words import has_letters

LAST_RESORT = "Last resort:"
_MOST_PINS = 12
_PINNED_BEAM = 3
_SHORTEST = 0.35  # Output tokens for each source token. Below it, most of a sentence is missing.
_SKIP_TOKENS, _SKIP_SHARE, _LONG = 12, 0.25, 60
_LOOP = regex.compile(r"(.{1,80}?)\1{2,}.{0,80}$", regex.DOTALL)
# Models say a short label twice: "Ja, ja."
_LABEL_WORDS, _ECHO = 3, regex.compile(r"(?i)^(\p{L}[\p{L} -]*?)(?:[,.!]? \1\b)+")
_LARGE_NUMBER = regex.compile(r"\b(?:1[3-9]|[2-9]\d|\d{3,})\b")  # One that nobody spells out.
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
    pins: int = 0
    pinned_texts: tuple[str, ...] = ()

    def settle(self, output: Output) -> "Ticket | Attempt":
        if not self.pins and (better := self.plan.revise(output)):
            return replace(
                self, plan=better, request=replace(better.request, beam=self.request.beam)
            )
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
                request = replace(self.request, pin=pin, beam=max(self.request.beam, _PINNED_BEAM))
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
        if len(source.split()) <= _LABEL_WORDS and not _ECHO.search(source):
            text = _ECHO.sub(r"\1", text)
        if not output.ended:
            text = _LOOP.sub(r"\1", text).strip()
            warnings.append(
                f"{LAST_RESORT} the model did not end the sentence, so it was cut short."
            )
        first = text.split()[0]
        if source[0].isupper() and first.islower() and first not in source:
            text = text[0].upper() + text[1:]
        target, repairs = restore(self.protected, text)
        warnings += [f"{LAST_RESORT} {repair}" for repair in repairs]
        short = len(output.tokens) + 1 < _SHORTEST * (len(self.request.source) - self.request.skip)
        faults = 2 * len(warnings) + short + sum(b.kind in ("term", "name") for b in found)
        faults += bool(matches and _LARGE_NUMBER.search(source) and not regex.search(r"\d", target))
        sureness = confidence.estimate(confidence.signals(output, matches), faults)
        result = Result(
            source, target, "adapted" if matches else "plain", sureness, matches, warnings
        )
        return Attempt(faults, result, _skipped(self.request, output))


def _skipped(request: Request, output: Output) -> bool:
    seen = sorted({request.skip - 1, *output.alignment, len(request.source) - 1})
    gap = max(after - before - 1 for before, after in itertools.pairwise(seen))
    length = len(request.source) - request.skip
    # In a long list, attention is too unsure of its place to show a gap.
    shrunk = length >= _LONG and len(output.tokens) < (1 - _SKIP_SHARE) * length
    return shrunk or gap >= max(_SKIP_TOKENS, _SKIP_SHARE * length)
