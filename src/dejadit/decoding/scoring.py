"""What a model makes of targets that are given."""

import threading
from collections.abc import Sequence

import numpy as np

from dejadit import progress
from dejadit.arrays import Floats, Ragged, joined, starts_of
from dejadit.decoding.batch import most_attended, next_tokens
from dejadit.decoding.codec import Codec
from dejadit.decoding.request import NextToken, Request
from dejadit.decoding.sentences import table_of
from dejadit.decoding.workers import core_count, on_cores
from dejadit.formats.entry import Entry
from dejadit.iterables import chunks
from dejadit.models.runtime.interface import Tokens
from dejadit.models.runtime.model import NeuralModel
from dejadit.models.runtime.output_layer import logits_of
from dejadit.text.segment import Segment

_PAIRS_AT_ONCE, _MOST_TOKENS = 8, 200


def along(codec: Codec, requests: Sequence[Request], targets: Sequence[Tokens]) -> NextToken:
    """The model's view before each token of each target, as if it were decoding that."""
    model, pairs = codec.model, list(zip(requests, targets, strict=True))
    assert isinstance(model, NeuralModel)
    fed = [(request.source, [*request.prefix, *target]) for request, target in pairs]
    ends = starts_of([len(target) for _, target in fed])[1:].tolist()
    lines = joined(range(end - len(target), end) for end, target in zip(ends, targets, strict=True))
    sentences, (tokens, starts) = table_of(requests), Ragged.of(targets)
    owners = np.repeat(np.arange(len(pairs)), np.diff(starts))
    lengths = np.arange(len(lines)) - starts[owners]
    cuts = starts_of(lengths)
    earlier = np.arange(cuts[-1]) - np.repeat(cuts[:-1] - starts[owners], lengths)
    with model.forcing(fed) as (runner, advance):
        foci = most_attended(advance.attention[0, lines], sentences, owners)
        history = Ragged(tokens[earlier], cuts), foci[earlier]
        return next_tokens(model, runner, advance, lines, sentences, owners, history)


def scores_of(view: NextToken, tokens: Tokens) -> Floats:
    """The log-probability of one token for each line."""
    return (logits_of(view.logits, joined([tokens])) - view.totals).clip(None, 0)


def pair_scores(codec: Codec, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each pair, the log of how much likelier the source makes the target than none does."""
    scores = [0.0] * len(pairs)
    groups = chunks(sorted(range(len(pairs)), key=lambda n: len(pairs[n][1])), _PAIRS_AT_ONCE)
    lock = threading.Lock()

    def work(stop: threading.Event) -> None:
        while not stop.is_set():
            with lock:
                if not (numbers := next(groups, None)):
                    return
            shown = [
                codec.unit_texts(Entry(Segment(pairs[n][0]), Segment(pairs[n][1]))) for n in numbers
            ]
            requests = [codec.request(text) for source, _ in shown for text in (source, ".")]
            targets = [codec.target_tokens(t)[:_MOST_TOKENS] for _, t in shown for _ in range(2)]
            each = scores_of(along(codec, requests, targets), [t for own in targets for t in own])
            sums = np.add.reduceat(each, starts_of(list(map(len, targets)))[:-1])
            for number, gain in zip(numbers, sums[::2] - sums[1::2], strict=True):
                scores[number] = float(gain)
            advance(len(numbers))

    with progress.task("Scoring", len(pairs)) as advance:
        on_cores(work, core_count())
    return scores
