"""Sentences through the model: protect, decode, restore, and retry what failed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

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
        best = self._attempt(sentences, advance)
        results = {sentence: attempt.result for sentence, attempt in best.items()}
        return results | self._in_halves([s for s in sentences if best[s].skipped])

    def _in_halves(self, sentences: Sequence[Sentence]) -> dict[Sentence, Result]:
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
            sentence: join(sentence.text, [done.get(p) or copied(p.text) for p in each])
            for sentence, each in parts.items()
        }

    def _attempt(
        self, sentences: Sequence[Sentence], advance: progress.Advance
    ) -> dict[Sentence, Attempt]:
        protected = {s: self.codec.protect(s.text, True, s.number) for s in sentences}
        best = {s: Attempt(0, _wordless(p)) for s, p in protected.items() if not p.has_words()}
        # Each retry searches wider or gives something up: near spellings, and then the memory.
        methods = [self.method, *[Plain(self.codec)] * (not isinstance(self.method, Plain))]
        retries: Counter[Sentence] = Counter()

        def plan(group: list[Sentence]) -> list[Ticket]:
            plans = self.method.plan([protected[sentence] for sentence in group])
            return [
                Ticket.of(self.codec, s, protected[s], self.terms.uses(s.text), plan, self.beam)
                for s, plan in zip(group, plans, strict=True)
            ]

        def deliver(ticket: Ticket, output: Output) -> Ticket | None:
            """A retry joins the running batch, so that no call ends by waiting for a few."""
            sentence, outcome = ticket.sentence, ticket.settle(output)
            if isinstance(outcome, Ticket):
                return outcome
            if sentence not in best:
                best[sentence] = outcome
                advance(len(sentence.text))
            elif outcome.faults < best[sentence].faults:
                best[sentence] = outcome._replace(skipped=False)
            faults, _, skipped = best[sentence]
            if skipped or not faults or retries[sentence] == len(methods):
                return None
            retries[sentence] += 1
            again = self._retry(sentence, methods[retries[sentence] - 1])
            if isinstance(again, Ticket):
                return again
            best[sentence] = again
            return None

        if pending := [sentence for sentence in sentences if sentence not in best]:
            decode_all(
                pending,
                BatchKind(self.codec.model, self.beam, self.method.rescorer),
                size=lambda sentence: len(self.codec.source_tokens(protected[sentence].text)),
                plan=plan,
                deliver=deliver,
            )
        return best

    def _retry(self, sentence: Sentence, method: Method) -> Ticket | Attempt:
        protected = self.codec.protect(sentence.text, False, sentence.number)
        uses = self.terms.uses(sentence.text)
        if self.codec.tokenizer.vocabulary.word_level:  # Such a model cannot be pinned.
            protected = with_terms(protected, {u.source: u.targets[0] for u in uses if u.targets})
            uses = [use for use in uses if not use.targets]
        if not protected.has_words():
            return Attempt(0, _wordless(protected))
        (plan,) = method.plan([protected])
        beam = max(self.beam, _RETRY_BEAM)
        return Ticket.of(self.codec, sentence, protected, uses, plan, beam)


def _wordless(sentence: Protected) -> Result:
    """Nothing but stand-ins, of which some may be terms."""
    if all(item.original in sentence.original for item in sentence.stand_ins):
        return copied(sentence.original)
    return Result(sentence.original, restore(sentence, sentence.text).text, "plain", 0.9)
