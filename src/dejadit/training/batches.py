"""Which examples make up each step. It depends on the seed alone, so a run can resume anywhere."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dejadit.iterables import chunks, weighed_chunks
from dejadit.training.examples import Example
from dejadit.training.recipes import Recipe

_FEWEST_STEPS = 100  # A smaller corpus is repeated until an epoch has this many.
_SORTED_TOGETHER = 20  # Batches. Similar lengths waste little on padding.
_WITHOUT_MATCHES, _WITH_FEWER = 0.1, 0.05  # So that an empty or small memory does no harm.


def epoch_steps(
    examples: Sequence[Example], recipe: Recipe, seed: int, epoch: int
) -> list[list[Example]]:
    chance, steps = random.Random(f"{seed} {epoch}"), list[list[Example]]()
    while len(steps) < _FEWEST_STEPS:
        order = [_thinned(example, chance) for example in chance.sample(examples, len(examples))]
        pools = chunks(batched(order, recipe), _SORTED_TOGETHER)
        one_pass = [
            batch
            for pool in pools
            for batch in batched(sorted((e for b in pool for e in b), key=_lengths), recipe)
        ]
        steps += chance.sample(one_pass, len(one_pass))
    return steps


def batched(examples: Sequence[Example], recipe: Recipe) -> Iterator[list[Example]]:
    if recipe.batch_tokens:
        return weighed_chunks(examples, lambda example: len(example.target), recipe.batch_tokens)
    return chunks(examples, recipe.batch_sentences)


def passes(examples: Sequence[Example], tokens: int) -> list[list[Example]]:
    """A step in parts that each fit in memory."""

    def size(example: Example) -> int:
        own = len(example.source)
        return own + len(example.target) + sum(own + len(match) for match in example.matches)

    return list(weighed_chunks(examples, size, tokens))


def _lengths(example: Example) -> tuple[int, int]:
    return len(example.target), len(example.source)


def _thinned(example: Example, chance: random.Random) -> Example:
    draw = chance.random() if example.matches else 1
    if draw < _WITHOUT_MATCHES:
        return replace(example, matches=())
    if draw < _WITHOUT_MATCHES + _WITH_FEWER:
        return replace(example, matches=example.matches[: chance.randint(1, len(example.matches))])
    return example
