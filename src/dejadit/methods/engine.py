"""Sentences through the model: protect, decode, restore, and retry what failed."""

import itertools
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
from dejadit.result import Result, copied, join
from dejadit.text.restoring import restore
from dejadit.text.sentences import halve
from dejadit.text.stand_ins import Protected
from dejadit.text.words import has_letters, split_margins

_RETRY_BEAM = 4
_SHORTEST = 0.35  # Output tokens for each source token. Below it, most of a sentence is missing.
_SKIP_TOKENS, _SKIP_SHARE = 12, 0.25
_LOOP = regex.compile(r"(.{1,80}?)\1{2,}.{0,80}$", regex.DOTALL)


class _Attempt(NamedTuple):
    faults: int
    result: Result
    skipped: bool = False  # The model passed over a long stretch of the source.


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
    """Each retry searches wider or gives something up: near spellings, and then the memory."""
    best = _attempt_all(list(map(codec.protect, sentences)), codec, method, beam, advance)
    best |= _in_halves([s for s in sentences if best[s].skipped], codec, method, beam)
    for way in (method,) if isinstance(method, Plain) else (method, Plain(codec)):
        pending = [codec.protect(s, respell=False) for s in sentences if best[s].faults]
        retried = _attempt_all(pending, codec, way, max(beam, _RETRY_BEAM), progress.ignore)
        best |= {s: attempt for s, attempt in retried.items() if attempt.faults < best[s].faults}
    return {sentence: attempt.result for sentence, attempt in best.items()}


def _in_halves(
    sentences: Sequence[str], codec: Codec, method: Method, beam: int
) -> dict[str, _Attempt]:
    """A model that skips part of a long sentence does not skip it in a shorter one."""
    if not sentences:
        return {}
    parts = {s: [p for half in halve(s) for p in split_margins(half) if p] for s in sentences}
    cores = list({part: None for each in parts.values() for part in each if has_letters(part)})
    done = translate_sentences(cores, codec, method, beam, progress.ignore)
    return {
        sentence: _Attempt(0, join(sentence, [done.get(part) or copied(part) for part in each]))
        for sentence, each in parts.items()
    }


def _attempt_all(
    sentences: Sequence[Protected],
    codec: Codec,
    method: Method,
    beam: int,
    advance: progress.Advance,
) -> dict[str, _Attempt]:
    attempts = {s.original: _Attempt(0, copied(s.original)) for s in sentences if not _has_words(s)}

    def deliver(ticket: _Ticket, output: Output) -> _Ticket | None:
        if better := ticket.plan.revise(output):
            return _Ticket(ticket.sentence, better)
        attempts[ticket.sentence.original] = _judge(ticket, output)
        advance(len(ticket.sentence.original))
        return None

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
    if not has_letters(text):
        warning = "The model gave no translation, so the source was kept."
        return _Attempt(1_000_000, Result(source, source, "plain", 0.0, [], [warning]))
    warnings = []
    if not output.ended:
        text = _LOOP.sub(r"\1", text).strip()
        warnings.append("The model did not end this sentence, so it was cut short.")
    elif len(output.tokens) + 1 < _SHORTEST * (len(ticket.request.source) - ticket.request.skip):
        warnings.append("The translation is much shorter than the source.")
    target, misplaced = restore(ticket.sentence, text)
    warnings += [f"The model dropped {item!r}; check where it was put back." for item in misplaced]
    confidence = math.exp(sum(output.scores) / len(output.scores)) / (1 + len(warnings))
    result = Result(
        source, target, "adapted" if matches else "plain", confidence, matches, warnings
    )
    return _Attempt(len(warnings), result, _skipped(ticket.request, output))


def _skipped(request: Request, output: Output) -> bool:
    seen = sorted({request.skip - 1, *output.alignment, len(request.source) - 1})
    gap = max(after - before - 1 for before, after in itertools.pairwise(seen))
    return gap >= max(_SKIP_TOKENS, _SKIP_SHARE * (len(request.source) - request.skip))
