"""Pairs as tokens, each with its matches, just as the model will meet them when it translates."""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import starmap

import numpy as np
import regex

from dejadit import progress
from dejadit.arrays import Array
from dejadit.decoding.codec import TextCodec
from dejadit.decoding.workers import core_count
from dejadit.formats.entry import Entry
from dejadit.iterables import chunks
from dejadit.models.runtime.passages import fitting
from dejadit.text.segment import Segment
from dejadit.training.corpus import Corpus

_STAND_INS = ("X1", "X2", "X3", "X4", "X5", "X6")
_DISGUISED_SHARE = 0.25  # Of the pairs that copy a name or number.
_COPIED = regex.compile(r"(?<!\S)(?:\p{Lu}\p{L}+|\d+)(?![\w-])")


@dataclass(frozen=True, slots=True)
class Example:
    source: Array
    target: Array
    matches: Sequence[Array] = ()


def tokenise(corpus: Corpus, codec: TextCodec, matches: int) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and the held-out ones."""
    texts = {unit.id: (unit.source.text, *codec.unit_texts(unit)) for unit in corpus.memory}
    held = zip(corpus.held_out.sources, corpus.held_out.references, strict=True)
    held_texts = [(s, *codec.unit_texts(Entry(Segment(s), Segment(t)))) for s, t in held]
    index = corpus.memory.index()
    targets = {n: _packed(codec.match_tokens(t[2])) for n, t in texts.items()} if matches else {}

    def example(own_id: int, original: str, source: str, target: str) -> Example:
        advance(1)
        plain = _example(codec, source, target)
        if not matches:
            return plain
        others = [pair for pair in index.top_bm25(original, matches + 1) if pair[0] != own_id]
        found = [targets[n] for n, _ in sorted(others[:matches], key=lambda pair: -pair[1])]
        kept = fitting(plain.source, found, codec.max_tokens)  # type: ignore[arg-type]
        return Example(plain.source, plain.target, [found[n] for n in kept])

    rows = [*((n, *t) for n, t in texts.items()), *((0, *t) for t in held_texts)]
    with (
        progress.task("Tokenising", len(rows)) as advance,
        ThreadPoolExecutor(core_count()) as pool,
    ):
        parts = pool.map(lambda part: list(starmap(example, part)), chunks(rows, 500))
        examples = [example for part in parts for example in part]
    return examples[: len(texts)], examples[len(texts) :]


def with_stand_ins(corpus: Corpus, codec: TextCodec) -> list[Example]:
    """Pairs again, with stand-ins for what they copy. A new model has yet to learn to keep them."""
    chance, examples = random.Random(0), []
    for unit in corpus.memory:
        source, target = codec.unit_texts(unit)
        shared = [w for w in _COPIED.findall(source) if source.count(w) == 1 == target.count(w)]
        shared = [word for word in shared if word in _COPIED.findall(target)]
        if shared and "X" not in source + target and chance.random() < _DISGUISED_SHARE:
            first = chance.choice([0, 0, 1, 2, 3])
            for word, name in zip(shared, _STAND_INS[first:], strict=False):
                source, target = (regex.sub(rf"\b{word}\b", name, t) for t in (source, target))
            examples.append(_example(codec, source, target))
    return examples


def _example(codec: TextCodec, source: str, target: str) -> Example:
    return Example(_packed(codec.source_tokens(source)), _packed(codec.target_tokens(target)))


def _packed(tokens: Sequence[int]) -> Array:
    return np.array(tokens, np.int32)
