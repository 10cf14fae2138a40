"""Sentences through the model: protect, decode, restore, and retry what failed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dejadit import progress
from dejadit.decoding.request import Output
from dejadit.decoding.scheduler import BatchKind, decode_all
from dejadit.methods.attempt import Attempt, Sentence, Ticket
from dejadit.methods.base import Method, Plain
from dejadit.methods.codec import Codec
from dejadit.result import Result, copied, join
from dejadit.text.restoring import restore
from dejadit.text.sentences import halve
from dejadit.text.stand_ins import Protected, with_terms
from dejadit.text.terms import TermFinder
from dejadit.text.words import has_letters, split_margins

_RETRY_BEAM = 4


@dataclass(frozen=True)
class Engine:
    codec: Codec
    method: Method
    beam: int
    terms: TermFinder

    def translate(
        self, sentences: Sequence[Sentence], advance: progress.Advance = progress.ignore
    ) -> dict[Sentence, Result]:
        """Each retry searches wider or gives something up: near spellings, and then the memory."""
        best = self._attempt(sentences, advance, first=True)
        best |= self._in_halves([sentence for sentence in sentences if best[sentence].skipped])
        plain = isinstance(self.method, Plain)
        for method in (self.method,) if plain else (self.method, Plain(self.codec)):
            wider = replace(self, method=method, beam=max(self.beam, _RETRY_BEAM))
            retried = wider._attempt([s for s in sentences if best[s].faults], progress.ignore)
            best |= {s: again for s, again in retried.items() if again.faults < best[s].faults}
        return {sentence: attempt.result for sentence, attempt in best.items()}

    def _in_halves(self, sentences: Sequence[Sentence]) -> dict[Sentence, Attempt]:
        """A model that skips part of a long sentence does not skip it in a shorter one."""
        parts = {
            sentence: [
                Sentence(p, sentence.number)
                for half in halve(sentence.text)
                for p in split_margins(half)
                if p
            ]
            for sentence in sentences
        }
        cores = list(
            {part: None for each in parts.values() for part in each if has_letters(part.text)}
        )
        done = self.translate(cores) if cores else {}
        return {
            sentence: Attempt(0, join(sentence.text, [done.get(p) or copied(p.text) for p in each]))
            for sentence, each in parts.items()
        }

    def _attempt(
        self, sentences: Sequence[Sentence], advance: progress.Advance, first: bool = False
    ) -> dict[Sentence, Attempt]:
        codec = self.codec
        protected = {s: codec.protect(s.text, first, s.number) for s in sentences}
        uses = {s: self.terms.uses(s.text) for s in sentences}
        if codec.tokenizer.vocabulary.word_level and not first:  # Such a model cannot be pinned.
            for s in sentences:
                terms = {use.source: use.targets[0] for use in uses[s] if use.targets}
                protected[s] = with_terms(protected[s], terms)
                uses[s] = [use for use in uses[s] if not use.targets]
        attempts = {
            s: Attempt(0, _wordless(protected[s]))
            for s in sentences
            if not protected[s].has_words()
        }

        def plan(group: list[Sentence]) -> list[Ticket]:
            plans = self.method.plan([protected[sentence] for sentence in group])
            return [
                Ticket(codec, s, protected[s], uses[s], plan, plan.request)
                for s, plan in zip(group, plans, strict=True)
            ]

        def deliver(ticket: Ticket, output: Output) -> Ticket | None:
            outcome = ticket.settle(output)
            if isinstance(outcome, Ticket):
                return outcome
            attempts[ticket.sentence] = outcome
            advance(len(ticket.sentence.text))
            return None

        if pending := [sentence for sentence in sentences if sentence not in attempts]:
            decode_all(
                pending,
                BatchKind(codec.model, self.beam, self.method.rescorer),
                size=lambda sentence: len(codec.source_tokens(protected[sentence].text)),
                plan=plan,
                deliver=deliver,
            )
        return attempts


def _wordless(sentence: Protected) -> Result:
    """Nothing but stand-ins, of which some may be terms."""
    if all(item.original in sentence.original for item in sentence.stand_ins):
        return copied(sentence.original)
    return Result(sentence.original, restore(sentence, sentence.text).text, "plain", 0.9)
