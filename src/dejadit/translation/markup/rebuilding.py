"""Joining the translations of a segment's parts, with its codes in their places."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from dejadit.arrays import Floats
from dejadit.result import Result, join
from dejadit.text.layout import Layout
from dejadit.translation.interface import SentenceTranslator
from dejadit.translation.markup.projection import AlignedPair, project
from dejadit.translation.reuse import Query


def rebuild(
    layouts: Mapping[Query, Layout],
    parts: Mapping[Query, Sequence[Result]],
    translator: Callable[[], SentenceTranslator],
) -> dict[Query, Result]:
    needed = list({pair: None for q in layouts for pair in _with_codes(layouts[q], parts[q])})
    affinities = dict(zip(needed, translator().align(needed), strict=True)) if needed else {}
    return {q: _rebuilt(q, layout, parts[q], affinities) for q, layout in layouts.items()}


def _with_codes(layout: Layout, parts: Sequence[Result]) -> Iterator[tuple[str, str]]:
    """Only the parts that have a code inside them need their words aligned."""
    ends = itertools.accumulate(len(part.source) for part in parts)
    for part, end in zip(parts, ends, strict=True):
        if part.source != part.target and layout.has_code_inside(end - len(part.source), end):
            yield part.source, part.target


def _rebuilt(
    query: Query,
    layout: Layout,
    parts: Sequence[Result],
    affinities: Mapping[tuple[str, str], Floats | None],
) -> Result:
    whole = join(query.segment.text, parts)
    if layout.segment == query.segment and not query.segment.codes:
        return whole
    pairs = [AlignedPair(p.source, p.target, affinities.get((p.source, p.target))) for p in parts]
    target = layout.rebuild(
        project(layout.segment, pairs) if layout.segment.codes else whole.segment
    )
    # The memory had the words, but not with this markup.
    origin = "adapted" if whole.origin == "exact" else whole.origin
    confidence = min(whole.confidence, 0.99) if whole.matches else whole.confidence
    return replace(
        whole, target=target.text, codes=target.codes, origin=origin, confidence=confidence
    )
