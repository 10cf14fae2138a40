"""Writing tokens as the memory spells them, where the model's own pieces cannot."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from dejadit.models.tokenizers.tokenizer import Tokenizer


def spell(tokenizer: Tokenizer, tokens: Sequence[int], examples: Sequence[str]) -> str:
    """The tokens' text, with "œ" for an unknown token or "…" for "..." if an example has it there.

    For each token, the example whose neighbouring tokens agree best decides.
    """
    speller = tokenizer.target
    if all(map(speller.spells, set().union(*examples))):
        return tokenizer.decode(tokens)
    spellings = defaultdict(list)
    for example in examples:
        known = speller.encode(example)
        for j, (start, end) in enumerate(speller.spans(example)):
            spellings[known[j]].append((example[start:end], known, j))
    pieces = [tokenizer.pieces[token] for token in tokens]
    for i, token in enumerate(tokens):
        unknown = token == speller.unknown
        variants = [
            variant
            for variant in spellings[token]
            if unknown or unicodedata.normalize("NFKC", variant[0]) == pieces[i]
        ]
        if any(surface != pieces[i] for surface, _, _ in variants):
            ranked = ((_agreement(tokens, i, known, j), surface) for surface, known, j in variants)
            agreement, surface = max(ranked, key=lambda pair: pair[0])
            # A "2" must not become "²" merely because one neighbour is a space.
            if unknown or agreement >= (2 if pieces[i].strip().isalnum() else 1):
                pieces[i] = surface
    return "".join(pieces).strip()


def _agreement(tokens: Sequence[int], i: int, known: Sequence[int], j: int) -> int:
    """How many neighbours of tokens[i], up to two on each side, are those of known[j]."""
    count = 0
    for direction in (-1, 1):
        for step in (direction, 2 * direction):
            inside = 0 <= i + step < len(tokens) and 0 <= j + step < len(known)
            if not inside or tokens[i + step] != known[j + step]:
                break
            count += 1
    return count
