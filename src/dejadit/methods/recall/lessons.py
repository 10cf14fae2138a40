"""What the gate would be told at each token of a known translation, for fitting it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from dejadit import progress
from dejadit.arrays import ints
from dejadit.decoding.candidates import IMPOSSIBLE
from dejadit.decoding.request import NextToken
from dejadit.decoding.scoring import along
from dejadit.decoding.sentences import table_of
from dejadit.decoding.workers import core_count
from dejadit.iterables import chunks
from dejadit.methods.recall.fitting import Lessons
from dejadit.methods.recall.method import Recall, Recalled, RecallPlan
from dejadit.text.languages import Languages, base
from dejadit.text.sentences import split_sentences
from dejadit.text.words import has_letters

# From a sentence's plan and its translation, each set of units to learn from.
Variants = Callable[[RecallPlan, str], Iterable[Sequence[Recalled]]]


def lessons_from(
    recall: Recall,
    pairs: Sequence[Sequence[str]],
    variants: Variants | None = None,
    related: bool = True,
) -> list[Lessons]:
    """With an unrelated memory the goal is the model's own distribution: to change nothing."""

    pairs = [each for pair in pairs for each in _by_sentence(pair, recall.codec.languages)]

    def work(group: Sequence[Sequence[str]]) -> list[Lessons]:
        found = list(_lessons(recall, group, variants, related))
        advance(len(group))
        return found

    with (
        progress.task("Reading units", len(pairs)) as advance,
        ThreadPoolExecutor(core_count()) as pool,
    ):
        return [each for found in pool.map(work, chunks(pairs, 16)) for each in found]


def _by_sentence(pair: Sequence[str], languages: Languages) -> list[Sequence[str]]:
    """As they will be translated, where both sides split alike."""
    sources, targets = (
        [s.strip() for s in split_sentences(text, base(language)) if s.strip()]
        for text, language in zip(pair, languages, strict=True)
    )
    alike = len(sources) == len(targets) and all(map(has_letters, sources))
    return list(zip(sources, targets, strict=True)) if alike else [pair]


def _lessons(
    recall: Recall, pairs: Sequence[Sequence[str]], variants: Variants | None, related: bool
) -> Iterator[Lessons]:
    codec = recall.codec
    sentences = [codec.protect(pair[0]) for pair in pairs]
    for plan, (_, reference) in zip(recall.plan(sentences), pairs, strict=True):
        if not isinstance(plan, RecallPlan):
            continue
        target = codec.target_tokens(plan.sentence.disguise(reference))
        views: dict[int, NextToken] = {}  # With and without a lead.
        for found in filter(None, variants(plan, reference)) if variants else [plan.found]:
            request = replace(plan, found=found).request
            view = views[request.skip] = views.get(request.skip) or along(
                codec, [request], [target]
            )
            seen = recall.describer(view._replace(sentences=table_of([request])))
            right = (seen.tokens == ints(target)[:, None]) & (seen.scores > IMPOSSIBLE / 2)
            goal = right.astype(np.float32) if related else np.exp(seen.scores)
            yield Lessons(seen.features.astype(np.float16), seen.scores, goal)
