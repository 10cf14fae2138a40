"""segments → exact match? → split sentences → exact match? → the model → codes back → checks."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dejadit import progress
from dejadit.checks.rules import Checker
from dejadit.memory.memory import Memory
from dejadit.methods.alignment import affinities
from dejadit.methods.attempt import Sentence
from dejadit.methods.engine import Engine
from dejadit.methods.layout import Layout
from dejadit.methods.messages import Message
from dejadit.methods.projection import Piece
from dejadit.methods.reuse import Query, reuse
from dejadit.result import Result, copied, join
from dejadit.text import placeholders
from dejadit.text.languages import base
from dejadit.text.segment import Segment
from dejadit.text.sentences import LIST_NUMBER, split_sentences, split_to_fit
from dejadit.text.words import has_letters, split_margins

_OVERRULED = "The memory's exact match breaks the glossary, so it was adapted."


@dataclass(frozen=True)
class Pipeline:
    memories: Sequence[Memory]  # Those whose exact matches are reused.
    engine: Callable[[], Engine]  # Called only if a sentence needs the model.
    check: Checker

    def run(self, queries: Sequence[Query]) -> dict[Query, Result]:
        results, overruled = self._translate(list(dict.fromkeys(queries)))
        return {
            query: self._checked(query, results[query], query in overruled) for query in results
        }

    def _translate(self, queries: Sequence[Query]) -> tuple[dict[Query, Result], set[Query]]:
        known, overruled = self._reuse(queries)
        pending = [query for query in queries if query not in known]
        messages = list(filter(None, (Message.of(q, self.check.languages.target) for q in pending)))
        if messages:
            inner, _ = self._translate(list({q: None for m in messages for q in m.queries()}))
            known |= {message.query: message.assemble(inner) for message in messages}
        layouts = {query: Layout.of(query.segment) for query in pending if query not in known}
        parts = {query: self._split(query, layout) for query, layout in layouts.items()}
        sentences = list({s: None for each in parts.values() for s in each})
        done, broken = self._sentences(sentences, set(pending))
        results = {query: [part for s in each for part in done[s]] for query, each in parts.items()}
        pieces = self._align(layouts, results)
        for query, layout in layouts.items():
            known[query] = _rebuilt(query, layout, results[query], pieces[query])
        return known, overruled | {query for query in parts if broken.intersection(parts[query])}

    def _reuse(self, queries: Sequence[Query]) -> tuple[dict[Query, Result], set[Query]]:
        """A glossary outranks the memory."""
        known = reuse(self.memories, queries)
        broken = {q for q, r in known.items() if self.check.breaks_glossary(r.source, r.target)}
        return {query: known[query] for query in known if query not in broken}, broken

    def _split(self, query: Query, layout: Layout) -> list[Query]:
        sentences = split_sentences(layout.segment.text, base(self.check.languages.source))
        parts = [query._replace(segment=Segment(sentence)) for sentence in sentences]
        # A memory may write "4." as "(4)", which shows only where a sentence follows the number.
        numbered = self.memories and len(parts) > 1 and LIST_NUMBER.fullmatch(sentences[0])
        if numbered and _has_words(sentences[1]) and not self._reuse(parts[1:2])[0]:
            parts[:2] = [query._replace(segment=Segment(sentences[0] + sentences[1]))]
        return parts

    def _sentences(
        self, queries: Sequence[Query], looked_up: set[Query]
    ) -> tuple[dict[Query, list[Result]], set[Query]]:
        """Each sentence's results: one for each margin, and each part that fits the model."""
        known, broken = self._reuse([query for query in queries if query not in looked_up])
        parts = {query: self._fit(query) for query in queries if query not in known}
        cores = list({s: None for each in parts.values() for s in each if _has_words(s.text)})
        done = {}
        if cores:
            engine = self.engine()
            with progress.task("Translating", sum(len(core.text) for core in cores)) as advance:
                done = engine.translate(cores, advance)
        fresh = {q: [done.get(s) or copied(s.text) for s in each] for q, each in parts.items()}
        return fresh | {query: [result] for query, result in known.items()}, broken

    def _fit(self, query: Query) -> list[Sentence]:
        text = query.segment.text
        parts = split_to_fit(text, self.engine().codec.fits) if _has_words(text) else [text]
        return [Sentence(s, query.number) for part in parts for s in split_margins(part) if s]

    def _align(
        self, layouts: dict[Query, Layout], results: dict[Query, list[Result]]
    ) -> dict[Query, list[Piece]]:
        """Word alignments, for the sentences that have a code inside them."""
        needed: dict[tuple[str, str], None] = {}
        for query, layout in layouts.items():
            ends = itertools.accumulate(len(part.source) for part in results[query])
            for part, end in zip(results[query], ends, strict=True) if layout.segment.codes else ():
                if part.source != part.target and layout.has_code_inside(
                    end - len(part.source), end
                ):
                    needed[part.source, part.target] = None
        found = affinities(self.engine().codec, list(needed)) if needed else []
        shares = dict(zip(needed, found, strict=True))
        return {
            query: [Piece(p.source, p.target, shares.get((p.source, p.target))) for p in parts]
            for query, parts in results.items()
        }

    def _checked(self, query: Query, result: Result, overruled: bool) -> Result:
        if result.is_copy:
            return result
        faults = [fault.message for fault in self.check(query.segment, result.segment)]
        warnings = [*[_OVERRULED] * overruled, *result.warnings, *faults]
        return replace(result, warnings=warnings) if warnings else result


def _has_words(text: str) -> bool:
    return has_letters(placeholders.without(text))


def _rebuilt(
    query: Query, layout: Layout, parts: Sequence[Result], pieces: Sequence[Piece]
) -> Result:
    whole = join(query.segment.text, parts)
    if layout.segment == query.segment and not query.segment.codes:
        return whole
    target = layout.rebuild(pieces)
    # The memory had the words, but not with this markup.
    origin = "adapted" if whole.origin == "exact" else whole.origin
    confidence = min(whole.confidence, 0.99) if whole.matches else whole.confidence
    return replace(
        whole, target=target.text, codes=target.codes, origin=origin, confidence=confidence
    )
