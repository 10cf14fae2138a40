"""The parts of a match that the input shares, and their translations."""

import itertools
from collections.abc import Collection, Iterable, Sequence

from rapidfuzz.distance import LCSseq

from dejadit.text.stems import common_words
from dejadit.text.words import WORD, fold

Links = Collection[tuple[int, int]]  # Pairs of a source word's and a target word's number.


def fragments(
    sentence: str, match: tuple[str, str], links: Links, languages: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Source fragments in their own order, and target fragments in the order of their sources."""
    source, target = match
    folded = [[fold(word) for word in WORD.findall(text)] for text in (source, sentence)]
    blocks = LCSseq.editops(*folded).as_matching_blocks()
    common = [block.a + offset for block in blocks for offset in range(block.size)]
    kept = _runs(source, common, languages[0])
    words = {word for run, _ in kept for word in run}
    origin = {j: i for i, j in sorted(links, reverse=True) if i in words}
    translated = _runs(target, origin, languages[1])
    translated.sort(key=lambda fragment: min(origin[word] for word in fragment[0]))
    return [text for _, text in kept], [text for _, text in translated]


def _runs(text: str, numbers: Iterable[int], language: str) -> list[tuple[list[int], str]]:
    """Runs of neighbouring words, without edge punctuation and without lone stop words."""
    words, stop_words = list(WORD.finditer(text)), common_words(language)
    runs = []
    for _, group in itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        solid = [number for _, number in group if words[number][0][0].isalnum()]
        if len(solid) > 1 or (solid and fold(words[solid[0]][0]) not in stop_words):
            span = text[words[solid[0]].start() : words[solid[-1]].end()]
            runs.append((list(range(solid[0], solid[-1] + 1)), span))
    return runs
