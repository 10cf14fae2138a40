"""From a model's output to a finished sentence, with the faults that the guards find in both."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dejadit.decoding.request import Output, Request
from dejadit.guards.base import LAST_RESORT, Fault, Pair, Remedy, Severity, Trace
from dejadit.guards.checker import Checker, find_faults
from dejadit.methods.base import Draft
from dejadit.result import Origin, Result, copied
from dejadit.text.restoring import restore
from dejadit.text.scripts import with_own_marks
from dejadit.text.segment import Segment
from dejadit.text.stand_ins import Protected
from dejadit.translation import confidence
from dejadit.translation.repairs import repair

_OTHER_SENSE = "The term {!r} was left out, since it seems to have another sense here."


class Attempt(NamedTuple):
    result: Result
    faults: Sequence[Fault] = ()

    @property
    def severity(self) -> int:
        return sum(fault.severity for fault in self.faults)

    @property
    def unwanted(self) -> list[str]:
        return [word for fault in self.faults for word in fault.unwanted]

    @property
    def remedies(self) -> set[Remedy]:
        return {fault.remedy for fault in self.faults}


class Review(NamedTuple):
    """A draft, as the guards saw it."""

    pair: Pair
    faults: list[Fault]

    @property
    def can_be_pinned(self) -> bool:
        """Pins mend a whole translation, and not one that broke off or skipped."""
        remedies = {fault.remedy for fault in self.faults}
        ended = self.pair.trace is not None and self.pair.trace.ended
        return ended and Remedy.PIN in remedies and Remedy.HALVE not in remedies

    def faults_in(self, text: str) -> list[Fault]:
        """With their spans in another spelling of the draft."""
        return find_faults(replace(self.pair, target=Segment(text)))


class Judge:
    def __init__(self, checker: Checker, sentence: Protected, readdresses: str = "") -> None:
        self._readdresses = readdresses
        self._sentence, self._checker = sentence, checker
        self._left_out: list[str] = []
        hidden = [item.original for item in sentence.stand_ins]
        self._uses = [
            use
            for use in checker.terms.uses(sentence.original)
            if not (use.source and any(use.source in text for text in hidden))
        ]

    def without_model(self) -> Attempt:
        """For a sentence of nothing but stand-ins, of which some may be terms."""
        source, target = self._sentence.original, restore(self._sentence, self._sentence.text).text
        if all(item.original in source for item in self._sentence.stand_ins):
            return Attempt(copied(source))
        return Attempt(Result(source, target, "plain", 0.9))

    def review(self, draft: Draft, request: Request, output: Output) -> Review:
        pair = Pair(
            Segment(self._sentence.text),
            Segment(draft.text),
            self._checker.languages,
            self._uses,
            self._checker.sensitive,
            self._checker.form,
            matches=draft.matches,
            trace=_trace(request, output),
            is_draft=True,
            readdresses=self._readdresses,
            stand_ins=[item.text for item in self._sentence.stand_ins if item.made_up],
        )
        return Review(pair, find_faults(pair))

    def leaving_out(self, terms: Sequence[str], review: Review) -> Review:
        """From now on, these terms of the source need not be followed."""
        self._left_out += terms
        self._uses = [replace(u, targets=()) if u.source in terms else u for u in self._uses]
        pair = replace(review.pair, uses=self._uses)
        return Review(pair, find_faults(pair))

    def repaired(self, review: Review, output: Output) -> Attempt:
        """The last remedy. What is left after it is judged as the user will see it."""
        (pair, faults), source = review, self._sentence.original
        if fatal := [fault for fault in faults if fault.severity is Severity.FATAL]:
            return Attempt(Result(source, source, "plain", 0.0, [], [fatal[0].message]), fatal)
        examples = [match.target for match in pair.matches]
        text = repair(source, pair.target.text, faults)
        text = with_own_marks(text, pair.languages.target, examples)
        target, repairs = restore(self._sentence, text)
        if (source, target) != (pair.source.text, pair.target.text):
            finished = replace(pair, source=Segment(source), target=Segment(target), stand_ins=())
            faults = find_faults(replace(finished, is_draft=False))
        faults = faults + [
            Fault("codes", f"{LAST_RESORT} {what}", Severity.MAJOR, Remedy.RETRY)
            for what in repairs
        ]
        faults += [
            Fault("terms", _OTHER_SENSE.format(term), Severity.MAJOR) for term in self._left_out
        ]
        signals = confidence.signals(output, pair.matches)
        sureness = confidence.estimate(signals, sum(fault.severity for fault in faults))
        # The pipeline finds the lesser faults again, in the whole segment.
        warnings = [fault.message for fault in faults if fault.severity is Severity.MAJOR]
        origin: Origin = "adapted" if pair.matches else "plain"
        return Attempt(Result(source, target, origin, sureness, [*pair.matches], warnings), faults)


def _trace(request: Request, output: Output) -> Trace:
    seen = sorted({request.skip - 1, *output.alignment, len(request.source) - 1})
    gap = max(after - before - 1 for before, after in itertools.pairwise(seen))
    return Trace(output.ended, len(request.source) - request.skip, len(output.tokens), gap)
