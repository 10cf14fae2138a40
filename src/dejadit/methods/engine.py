"""Sentences through the model: protect, decode, restore, and retry what failed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from dejadit import progress
from dejadit.decoding.batch import Batch
from dejadit.decoding.request import Output, Request
from dejadit.decoding.workers import decode_all
from dejadit.methods.base import Method, Plain, Plan
from dejadit.methods.codec import Codec
from dejadit.result import Result, copied
from dejadit.text.restoring import restore
from dejadit.text.stand_ins import Protected
from dejadit.text.words import has_letters

_LOOP = regex.compile(r"(.{1,80}?)\1{2,}.{0,80}$", regex.DOTALL)


class _Attempt(NamedTuple):
    faults: int
    result: Result


@dataclass(frozen=True)
class _Ticket:
    sentence: Protected
    plan: Plan

    @property
    def request(self) -> Request:
        return self.plan.request


def translate_sentences(
    sentences: Sequence[str], codec: Codec, method: Method, beam: int, advance: progress.Advance
) -> dict[str, Result]:
    """Each retry gives up something: first near spellings, then the memory."""
    best: dict[str, _Attempt] = {}
    tried: set[tuple[Protected, type]] = set()
    pending = sentences
    for respell, way in ((True, method), (False, method), (False, Plain(codec))):
        protected = [codec.protect(sentence, respell) for sentence in pending]
        fresh = [sentence for sentence in protected if (sentence, type(way)) not in tried]
        tried.update((sentence, type(way)) for sentence in fresh)
        report = advance if not best else lambda amount: None
        for sentence, attempt in _attempt_all(fresh, codec, way, beam, report).items():
            if sentence not in best or attempt.faults < best[sentence].faults:
                best[sentence] = attempt
        pending = [sentence for sentence in pending if best[sentence].faults]
    return {sentence: attempt.result for sentence, attempt in best.items()}


def _attempt_all(
    sentences: Sequence[Protected], codec: Codec, method: Method, beam: int, advance: progress.Advance
) -> dict[str, _Attempt]:
    attempts = {s.original: _Attempt(0, copied(s.original)) for s in sentences if not _has_words(s)}

    def deliver(ticket: _Ticket, output: Output) -> None:
        attempts[ticket.sentence.original] = _judge(ticket, output)
        advance(len(ticket.sentence.original))

    decode_all(
        [sentence for sentence in sentences if sentence.original not in attempts],
        size=lambda sentence: len(codec.source_tokens(sentence.text)),
        plan=lambda group: list(map(_Ticket, group, method.plan(group))),
        new_batch=lambda: Batch(codec.model, beam, method.rescorer),
        deliver=deliver,
    )
    return attempts


def _has_words(sentence: Protected) -> bool:
    names = rf"{sentence.letter}\d+" if sentence.letter else "$^"
    return has_letters(regex.sub(names, "", sentence.text))


def _judge(ticket: _Ticket, output: Output) -> _Attempt:
    source = ticket.sentence.original
    text, matches = ticket.plan.read(output)
    if not text.strip():
        warning = "The model gave no translation, so the source was kept."
        return _Attempt(1_000_000, Result(source, source, "plain", 0.0, [], [warning]))
    warnings = []
    if not output.ended:
        text = _LOOP.sub(r"\1", text).strip()
        warnings.append("The model did not end this sentence, so it was cut short.")
    target, misplaced = restore(ticket.sentence, text)
    warnings += [f"The model dropped {item!r}; check where it was put back." for item in misplaced]
    confidence = math.exp(sum(output.scores) / len(output.scores)) / (1 + len(warnings))
    origin = "adapted" if matches else "plain"
    return _Attempt(len(warnings), Result(source, target, origin, confidence, matches, warnings))  # type: ignore[arg-type]
