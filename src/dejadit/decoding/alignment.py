"""Word alignment, read from the model's cross-attention."""

from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Floats
from dejadit.decoding.codec import Codec
from dejadit.models.tokenizers.tokenizer import Speller
from dejadit.text.words import WORD

_PLAUSIBLE = 0.3  # Of a target word's strongest link.


def affinities(codec: Codec, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
    """For each pair of texts, [target word, source word]: the attention paid."""
    tokenizer = codec.tokenizer
    tokens = [
        (codec.source_tokens(source), codec.target_tokens(target)) for source, target in pairs
    ]
    results = []
    for (source, target), (fed, _), forced in zip(pairs, tokens, codec.force(tokens), strict=True):
        attention = forced.attention[0, :-1, len(codec.instruction) : len(fed) - 1]
        rows = _membership(tokenizer.target, target, target)[:, : attention.shape[0]]
        columns = _membership(tokenizer.source, tokenizer.normalise(source), source)
        results.append(rows @ attention @ columns[:, : attention.shape[1]].T)
    return results


def align(codec: Codec, pairs: Sequence[tuple[str, str]]) -> list[list[tuple[int, int]]]:
    """For each pair of texts, a (source word, target word) link for each target word."""
    return list(map(links, affinities(codec, pairs)))


def links(shares: Floats) -> list[tuple[int, int]]:
    """Strongest links first, one for each source word. A target word left over takes its best."""
    if not shares.size:
        return []
    shares = shares / shares.sum(axis=1, keepdims=True).clip(1e-9)
    plausible = np.argwhere(shares >= _PLAUSIBLE * shares.max(axis=1, keepdims=True))
    chosen: dict[int, int] = {}
    for target, source in sorted(plausible.tolist(), key=lambda link: -shares[link[0], link[1]]):
        if target not in chosen and source not in chosen.values():
            chosen[target] = source
    return [(chosen.get(n, best), n) for n, best in enumerate(shares.argmax(axis=1).tolist())]


def _membership(speller: Speller, text: str, original: str) -> Floats:
    """[word, token]: 1 where the token holds part of the word. Normalising keeps words in order."""
    words = [found.span() for found in WORD.finditer(text)][: len(WORD.findall(original))]
    starts, ends = np.array(words, np.int64).reshape(-1, 2).T
    first, last = np.array(speller.spans(text), np.int64).reshape(-1, 2).T
    return np.asarray((starts[:, None] < last) & (first < ends[:, None]), np.float32)
