"""What the gate would be told at each token of a known translation, for fitting it."""

import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from dejadit import progress
from dejadit.arrays import ints
from dejadit.decoding.batch import most_attended, next_tokens
from dejadit.decoding.candidates import IMPOSSIBLE
from dejadit.decoding.request import Output
from dejadit.decoding.workers import core_count
from dejadit.iterables import chunks
from dejadit.methods.recall.fitting import Lessons
from dejadit.methods.recall.method import Recall, Recalled, RecallPlan
from dejadit.models.runtime.model import NeuralModel
from dejadit.text.languages import Languages, base
from dejadit.text.sentences import split_sentences
from dejadit.text.words import has_letters

# From a sentence's units, each set of units to learn from.
Variants = Callable[[Sequence[Recalled], random.Random], Sequence[Sequence[Recalled]]]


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
    codec, model = recall.codec, recall.codec.model
    assert isinstance(model, NeuralModel)
    runner, sentences = model.runner(), [codec.protect(pair[0]) for pair in pairs]
    for plan, (source, reference) in zip(recall.plan(sentences), pairs, strict=True):
        if not isinstance(plan, RecallPlan):
            continue
        target = codec.target_tokens(plan.sentence.disguise(reference))
        states = runner.encode([plan.request.source])
        advance = runner.advance(states, [[model.start, *codec.target_prefix, *target[:-1]]])
        runner.release(states)
        lines = len(codec.target_prefix) + np.arange(len(target))
        requests, attention = [plan.request] * len(target), advance.attention[0, lines]
        foci = tuple(most_attended(attention, requests))
        outputs = [Output(tuple(target[:n]), alignment=foci[:n]) for n in range(len(target))]
        step = next_tokens(model, runner, advance, lines, requests, outputs, attention)
        for found in variants(plan.found, random.Random(source)) if variants else [plan.found]:
            evidence = replace(plan, found=found).request.evidence
            seen = recall.describer(step._replace(evidence=[evidence] * len(target)))
            right = (seen.tokens == ints(target)[:, None]) & (seen.scores > IMPOSSIBLE / 2)
            goal = right.astype(np.float32) if related else np.exp(seen.scores)
            yield Lessons(seen.features.astype(np.float16), seen.scores, goal)
