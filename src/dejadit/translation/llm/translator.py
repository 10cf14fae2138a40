"""The sentence translator for a language model, with the local model behind it."""

import contextvars
import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from dejadit import progress
from dejadit.arrays import Floats
from dejadit.errors import DejaditError
from dejadit.guards.base import Fault, Remedy, Severity
from dejadit.guards.checker import Checker
from dejadit.memory.memory import Memory
from dejadit.memory.unit import Match
from dejadit.methods.recall.finding import MIN_SCORE
from dejadit.methods.retrieval import Found, retrieve
from dejadit.options import Options
from dejadit.result import Result
from dejadit.text.layout import plain_pair
from dejadit.text.segment import Segment
from dejadit.text.words import weight
from dejadit.translation.interface import Sentence, SentenceTranslator
from dejadit.translation.llm import answers, prompt
from dejadit.translation.llm.client import AT_ONCE, Chat, NoAnswer

_MATCHES, _BY_SCORE = 5, 3
_TRIES, _LONGEST = 3, 800  # Letters.
_THINKING_TOKENS = 1500  # Room for a model that reasons before it answers.
_CONFIDENCE = 0.7  # Nominal. These servers give nothing to estimate it from.


class _Outcome(NamedTuple):
    result: Result | None
    faults: Sequence[Fault] = ()
    cause: str = ""  # Why there is no result.


class LanguageModel:
    def __init__(
        self,
        options: Options,
        memories: Sequence[Memory],
        checker: Checker,
        local: Callable[[], SentenceTranslator],
    ) -> None:
        """`local` is called only if it is needed."""
        assert options.llm and options.llm_url
        self._options, self._memories, self._checker = options, memories, checker
        self._name, self._chat = options.llm, Chat.at(options.llm_url)
        self._local = functools.cache(local)

    def fits(self, sentence: str) -> bool:
        is_second = self._options.llm_below is not None
        return self._local().fits(sentence) if is_second else weight(sentence) <= _LONGEST

    def align(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Floats | None]:
        try:
            local = self._local()
        except DejaditError:  # Tags are then placed by their words and positions.
            return [None] * len(pairs)
        return local.align(pairs)

    def translate(
        self, sentences: Sequence[Sentence], advance: progress.Advance
    ) -> dict[Sentence, Result]:
        below = self._options.llm_below
        drafts = {} if below is None else self._local().translate(sentences, progress.ignore)
        sure = {s: r for s, r in drafts.items() if r.confidence >= (below or 0) or r.is_copy}
        advance(sum(len(sentence.text) for sentence in sure))
        outcomes = self._ask_all([s for s in sentences if s not in sure], advance)
        faulty = [s for s, o in outcomes.items() if s not in drafts and (o.faults or not o.result)]
        try:
            drafts |= self._local().translate(faulty, progress.ignore) if faulty else {}
        except DejaditError as error:
            drafts |= {s: Result(s.text, s.text, "plain", 0, [], [str(error)]) for s in faulty}
        return sure | {s: self._settled(s, o, drafts.get(s)) for s, o in outcomes.items()}

    def _ask_all(
        self, sentences: Sequence[Sentence], advance: progress.Advance
    ) -> dict[Sentence, _Outcome]:
        count = self._options.matches or _MATCHES
        found = retrieve(
            self._memories,
            [sentence.text for sentence in sentences],
            lambda index, text: index.top_and_cover(text, min(_BY_SCORE, count), MIN_SCORE, count),
            self._options.threshold or 0,
        )
        self._checker.form()  # Once, and not in every thread.
        pool, outcomes = ThreadPoolExecutor(AT_ONCE), {}
        try:
            asked = {
                s: pool.submit(contextvars.copy_context().run, self._ask, s, own[:count])
                for s, own in zip(sentences, found, strict=True)
            }
            for sentence, future in asked.items():
                outcomes[sentence] = future.result()
                advance(len(sentence.text))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return outcomes

    def _ask(self, sentence: Sentence, found: Sequence[Found]) -> _Outcome:
        source, tries = sentence.text, list[_Outcome]()
        matches = [Match.of(item.unit, source, item.score) for item in found]
        examples = [plain_pair(item.unit.source, item.unit.target) for item in found]
        turns = prompt.conversation(sentence, examples, self._checker)
        while len(tries) < _TRIES and (not tries or tries[-1].faults):
            try:
                answer = self._chat.ask(self._name, turns, _THINKING_TOKENS + 3 * len(source))
            except NoAnswer as error:
                if not tries:
                    return _Outcome(None, cause=f"{error}.")
                break
            text = prompt.with_markers(answers.cleaned(answer.text, source), source)
            faults = [*answers.faults_of(source, text, self._checker.languages, answer.is_cut_off)]
            faults = faults or self._faults(sentence, text)
            result = Result(source, text, "adapted" if matches else "plain", _CONFIDENCE, matches)
            tries.append(_Outcome(result, faults))
            turns += prompt.objection(sentence, text, faults)
        return min(tries, key=lambda each: sum(fault.severity for fault in each.faults))

    def _faults(self, sentence: Sentence, text: str) -> list[Fault]:
        faults = self._checker(Segment(sentence.text), Segment(text), sentence.limit)
        # A glossary's word that has another sense here is only worth a warning.
        return [f for f in faults if not (f.kind == "terms" and f.remedy is Remedy.WARN)]

    def _settled(self, sentence: Sentence, outcome: _Outcome, draft: Result | None) -> Result:
        """A lesser fault is put up with if the local model makes it too."""
        result, faults, cause = outcome
        if result and not faults:
            return result
        assert draft
        shared = {fault.kind for fault in self._faults(sentence, draft.target)}
        if result and all(f.severity is Severity.MINOR and f.kind in shared for f in faults):
            return replace(result, confidence=_CONFIDENCE / 2)
        used = "The local model's translation is used" if draft.confidence else "It is untranslated"
        cause = cause or f"its answer was faulty. {prompt.shown(faults[0].message)}"
        warning = f"{used}, since the language model failed: {cause}"
        return replace(draft, warnings=[warning, *draft.warnings])
