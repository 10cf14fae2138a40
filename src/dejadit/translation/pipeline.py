"""segments → exact match? → sentences → exact match? → the translator → codes back → guards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from dejadit import progress
from dejadit.guards.checker import Checker, broken_codes
from dejadit.memory.memory import Memory
from dejadit.result import Result, copied, untranslated
from dejadit.text.layout import Layout
from dejadit.text.placeholders import PRINTF, has_positions, numbered_from, without_strays
from dejadit.text.scripts import gap_between
from dejadit.text.segment import build, without_invisibles
from dejadit.translation import splitting
from dejadit.translation.interface import SentenceTranslator
from dejadit.translation.markup.messages import Message
from dejadit.translation.markup.rebuilding import rebuild
from dejadit.translation.reuse import ExactMatches, Query


@dataclass(frozen=True)
class Pipeline:
    memories: Sequence[Memory]  # Those whose exact matches are reused.
    translator: Callable[[], SentenceTranslator]  # Called only if a sentence needs it.
    check: Checker

    def run(self, queries: Sequence[Query]) -> dict[Query, Result]:
        exact = ExactMatches(self.memories, self.check)
        known = exact.find(queries)
        clean = {
            q: q if q in known else q._replace(segment=without_invisibles(q.segment))
            for q in queries
        }
        results = self._segments(list(clean.values()), exact)
        return {query: self._checked(query, own, results[own]) for query, own in clean.items()}

    def _segments(self, queries: Sequence[Query], exact: ExactMatches) -> dict[Query, Result]:
        known, (source, target) = exact.find(queries), self.check.languages
        if messages := [m for q in queries if q not in known and (m := Message.of(q, target))]:
            inner = self._segments([q for message in messages for q in message.queries()], exact)
            known |= {message.query: message.assemble(inner) for message in messages}
        layouts = {
            query: Layout.of(query.segment, self.check.keep)
            for query in queries
            if query not in known
        }
        split = {q: splitting.sentences(q, layout, source, exact) for q, layout in layouts.items()}
        done = self._sentences([s for each in split.values() for s in each], exact)
        parts = {
            query: _numbered_alike(_spaced([part for s in each for part in done[s]]))
            for query, each in split.items()
        }
        for query, result in rebuild(layouts, parts, self.translator).items():
            known[query] = exact.in_place_of(self._safe(query, result), [query, *split[query]])
        return known

    def _sentences(
        self, queries: Sequence[Query], exact: ExactMatches
    ) -> dict[Query, list[Result]]:
        """Each sentence's results: one for each margin, and for each part that fits."""
        known = {query: [result] for query, result in exact.find(queries).items()}
        parts = {q: splitting.parts(q, self.translator) for q in queries if q not in known}
        wordy = [*{s: None for each in parts.values() for s in each if splitting.has_words(s.text)}]
        done = {}
        if wordy:
            translator = self.translator()
            with progress.task("Translating", sum(len(s.text) for s in wordy)) as advance:
                done = translator.translate(wordy, advance)
        return known | {
            q: [done.get(s) or copied(s.text) for s in each] for q, each in parts.items()
        }

    def _safe(self, query: Query, result: Result) -> Result:
        """The last word on codes: a translation that would break its program is not given."""
        if result.is_copy:
            return result
        source, parts = query.segment, result.segment.parts()
        target = build(without_strays(source.text, p) if isinstance(p, str) else p for p in parts)
        if not (broken := broken_codes(source, target, self.check.languages, self.check.keep)):
            return replace(result, target=target.text, codes=target.codes)
        return untranslated(source, broken[0])

    def _checked(self, query: Query, clean: Query, result: Result) -> Result:
        faults = [] if result.is_copy else self.check(clean.segment, result.segment, query.limit)
        warnings = list(dict.fromkeys([*result.warnings, *(fault.message for fault in faults)]))
        return replace(result, source=query.segment.text, warnings=warnings)


def _spaced(parts: list[Result]) -> list[Result]:
    """Chinese and Japanese put no space between sentences, and other languages need one."""
    wordy = [n for n, part in enumerate(parts) if not part.is_copy]
    for n, following in pairwise(wordy):
        before, between = parts[n], "".join(part.target for part in parts[n + 1 : following])
        text = before.target.rstrip(" ")
        gap = before.target[len(text) :] + between
        if not (before.codes or gap.strip(" ")):
            parts[n] = replace(before, target=text + gap_between(before.source, text, gap))
            parts[n + 1 : following] = [replace(p, target="") for p in parts[n + 1 : following]]
    return parts


def _numbered_alike(parts: list[Result]) -> list[Result]:
    """Once one sentence gives its arguments positions, the whole message must."""
    is_needed = len(parts) > 1 and any(has_positions(part.target) for part in parts)
    if not is_needed or any(has_positions(part.source) or part.codes for part in parts):
        return parts
    firsts = accumulate((len(PRINTF.findall(part.source)) for part in parts), initial=1)
    return [
        replace(part, target=numbered_from(first, part.target))
        for part, first in zip(parts, firsts, strict=False)
    ]
