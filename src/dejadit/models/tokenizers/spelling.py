"""Writing tokens as the memory or the language spells them, where the model's pieces cannot."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import regex

from dejadit.models.tokenizers.tokenizer import Speller, Tokenizer
from dejadit.text.languages import base

# Letters that a vocabulary may lack, by the letters around them. The first that fits is taken.
_RARE_LETTERS = {
    "de": {"Ö": r"\b_(?:f|l(?!t)|k|st(?!h|e\b)|rt|d|se)", "Ü": r"\b_b", "Ä": r"\b_\p{L}"},
    "fr": {"œ": "_(?:u|il|s[ot]|dè)", "ë": r"o_l|gu_\b", "ï": "[aou]_", "À": r"\b_ ", "Ç": r"\b_a"}
    | {"Ê": r"\b_t", "Î": r"\b_l", "Â": r"\b_[gmn]"},
    "ro": {"Î": r"\b_[nm]", "Ș": r"\b_[itc]", "Ț": r"\b_\p{L}"},
}


def spell(
    tokenizer: Tokenizer, tokens: Sequence[int], examples: Sequence[str], language: str
) -> list[str]:
    """Each token's text, with "œ" for an unknown token, or "…" for "..." as an example has it."""
    pieces, speller = [tokenizer.pieces[token] for token in tokens], tokenizer.target
    if not all(map(speller.spells, set().union(*examples))):
        _follow_examples(pieces, tokens, examples, speller)
    for i, token in enumerate(tokens):
        if token == speller.unknown and not pieces[i]:
            pieces[i] = _likeliest_letter(
                "".join(pieces[:i]), "".join(pieces[i + 1 :]), speller, language
            )
    return pieces


def _likeliest_letter(before: str, after: str, speller: Speller, language: str) -> str:
    rules = _RARE_LETTERS.get(base(language), {}).items()
    text = f"{before[-3:]}_{after[:5]}"
    return next((c for c, rule in rules if not speller.spells(c) and regex.search(rule, text)), "")


def _follow_examples(
    pieces: list[str], tokens: Sequence[int], examples: Sequence[str], speller: Speller
) -> None:
    """For each token, the example whose neighbouring tokens agree best decides."""
    spellings = defaultdict(list)
    for example in examples:
        known = speller.encode(example)
        for j, (start, end) in enumerate(speller.spans(example)):
            spellings[known[j]].append((example[start:end], known, j))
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
            if agreement >= (2 if pieces[i].strip().isalnum() else 1):
                pieces[i] = surface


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
