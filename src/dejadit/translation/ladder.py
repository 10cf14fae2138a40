"""The remedies for a faulty translation, in the order in which they are tried.

Each step is a generator that yields a request and is sent the model's output. So a sentence's
next try joins the running batch, and the steps still read from top to bottom.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Decoding, Request
from dejadit.guards.base import Remedy
from dejadit.guards.checker import Checker
from dejadit.methods.base import Method, Plain, Plan
from dejadit.models.runtime.interface import Tokens
from dejadit.result import Result, copied, join
from dejadit.text import address
from dejadit.text.restoring import restore
from dejadit.text.sentences import halve
from dejadit.text.stand_ins import Protected, with_terms
from dejadit.text.words import has_letters, split_margins
from dejadit.translation.interface import Sentence
from dejadit.translation.judging import Attempt, Judge
from dejadit.translation.pinning import Pinner

_MOST_PINS, _PINNED_BEAM, _WIDE_BEAM, _WIDEST_BEAM = 12, 3, 4, 12
_severity = operator.attrgetter("severity")


class _Retry(NamedTuple):
    """What a further try does about the form of address, or about length."""

    readdresses: str = ""
    lead: tuple[str, str] | None = None
    unwanted: Sequence[str] = ()
    fits: Callable[[Tokens], bool] | None = None


_FIRST_TRY = _Retry()


@dataclass(frozen=True)
class Ladder:
    codec: Codec
    method: Method
    beam: int
    checker: Checker

    def translate(self, sentence: Sentence) -> Decoding[Result]:
        """For one sentence on its own, of any length."""
        if len(sentence.text) > 1 and not self.codec.fits(sentence.text):
            return self._in_halves(sentence)
        protected = self.codec.protect(sentence.text, number=sentence.number)
        return self.climb(sentence, protected, self.method.plan([protected])[0])

    def climb(self, sentence: Sentence, protected: Protected, plan: Plan) -> Decoding[Result]:
        """Revise, pin, halve, readdress, widen, drop the memory, shorten."""
        best = yield from self._attempt(protected, plan, self.beam)
        if Remedy.HALVE in best.remedies:
            return (yield from self._in_halves(sentence))
        form = self.checker.form() if Remedy.READDRESS in best.remedies else None
        retry = _Retry(readdresses=best.result.target if form else "")
        if form and self.codec.model.takes_matches:
            retry = retry._replace(lead=address.example(form, self.codec.languages))
            best = min(
                best,
                (yield from self._again(protected, self.method, self.beam, retry)),
                key=_severity,
            )
        without_memory = [] if isinstance(self.method, Plain) else [Plain(self.codec)]
        for method in (self.method, *without_memory):
            if best.remedies <= {Remedy.WARN}:
                break
            cautious, beam = self._cautious(sentence), max(self.beam, _WIDE_BEAM)
            again = yield from self._again(
                cautious, method, beam, retry._replace(unwanted=best.unwanted)
            )
            best = min(best, again, key=_severity)
        if sentence.limit and len(best.result.target) > sentence.limit:
            best = yield from self._shortened(protected, sentence.limit, best)
        return best.result

    def _shortened(self, sentence: Protected, limit: int, best: Attempt) -> Decoding[Attempt]:
        """The best of a wide search's outputs that fits, if it has no more faults."""

        def fits(tokens: Tokens) -> bool:
            return len(restore(sentence, self.codec.text(tokens)).text) <= limit

        other = yield from self._again(sentence, self.method, _WIDEST_BEAM, _Retry(fits=fits))
        is_better = len(other.result.target) <= limit and other.severity <= best.severity
        return other if is_better else best

    def _attempt(
        self, sentence: Protected, plan: Plan, beam: int, retry: _Retry = _FIRST_TRY
    ) -> Decoding[Attempt]:
        judge = Judge(self.checker, sentence, retry.readdresses)
        speller = self.codec.tokenizer.target
        spellings = (
            f(word) for word in retry.unwanted for f in (speller.encode, speller.encode_glued)
        )
        banned = [tokens[0] for tokens in spellings if len(tokens) == 1]
        if not sentence.has_words():
            return judge.without_model()
        output = yield (
            request := _with_beam(replace(plan.request, banned=banned, fits=retry.fits), beam)
        )
        while better := (yield from plan.revise(output)):
            plan = better
            output = yield (
                request := _with_beam(replace(plan.request, banned=banned, fits=retry.fits), beam)
            )
        pinned: list[str] = []
        review = judge.review(plan.read(output), request, output)
        for _ in range(_MOST_PINS if self.codec.model.takes_pins else 0):
            if not review.can_be_pinned:
                break
            pinner = Pinner(self.codec, sentence, request, output, pinned)
            if senses := pinner.other_senses(review.faults):
                review = judge.leaving_out(senses, review)
            if not (found := pinner.next_pin(review.faults_in(pinner.text), pinned)):
                break
            pin, wanted = found
            pinned += wanted
            output = yield (
                request := _with_beam(replace(request, pin=pin), max(beam, _PINNED_BEAM))
            )
            review = judge.review(plan.read(output, pinned), request, output)
        return judge.repaired(review, output)

    def _again(
        self, sentence: Protected, method: Method, beam: int, retry: _Retry
    ) -> Decoding[Attempt]:
        led = replace(sentence, lead=retry.lead)
        return self._attempt(led, method.plan([led])[0], beam, retry)

    def _in_halves(self, sentence: Sentence) -> Decoding[Result]:
        """A model that skips part of a long sentence does not skip it in a shorter one."""
        results = []
        for text in [part for half in halve(sentence.text) for part in split_margins(half) if part]:
            if has_letters(text):
                results.append((yield from self.translate(sentence._replace(text=text))))
            else:
                results.append(copied(text))
        return join(sentence.text, results)

    def _cautious(self, sentence: Sentence) -> Protected:
        """With made-up names for all that the model might change."""
        protected = self.codec.protect(sentence.text, respell=False, number=sentence.number)
        if not self.codec.model.takes_pins:
            uses = self.checker.terms.uses(sentence.text)
            protected = with_terms(protected, {u.source: u.targets[0] for u in uses if u.targets})
        return protected


def _with_beam(request: Request, beam: int) -> Request:
    """A beam that is asked for takes the place of a plan's own narrow one."""
    return request if beam == 1 else replace(request, beam=beam, margin=math.inf)
