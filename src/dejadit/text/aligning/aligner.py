"""Aligning by structure, length, words and, if there is one, a model's scores."""

import itertools
import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dejadit.text import placeholders
from dejadit.text.aligning.lattice import Bead, Cell, band, beads_in, chances, length_evidence
from dejadit.text.aligning.lexicon import Lexicon
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment, joined, linked, stripped, tag_fault
from dejadit.text.sentences import may_have_sentences, sentences_of
from dejadit.text.words import has_letters

# For pairs of texts: the log of how much likelier the first makes the second.
Scorer = Callable[[Sequence[tuple[str, str]]], Sequence[float]]

SURE = 0.8
_LONGEST, _LONE = 5, 0.2  # A pair's most sentences, and the most doubt that one is untranslated.
_SHARES = {(1, 1): 0.85, (1, 0): 0.04, (0, 1): 0.04, (2, 1): 0.03, (1, 2): 0.03}
_SHARES |= {(2, 2): 0.006, (3, 1): 0.002, (1, 3): 0.002}
_SHAPES = {shape: math.log(share) for shape, share in _SHARES.items()}
_WORTH_SCORING, _MODEL_WEIGHT = 1e-3, 0.15
_LEARNT_FROM, _UNRELATED = 10, 1.0  # Pairs; and the mean evidence below which texts are unrelated.


class Piece(NamedTuple):
    segment: Segment
    kind: str = ""  # Of the block that it is in: a heading, an item, a cell.
    opens: bool = False  # Whether it is that block's first.


def pieces_of(segment: Segment, language: str, kind: str = "") -> list[Piece]:
    found = [each for each in sentences_of(segment, language) if each.text.strip()]
    return [Piece(each, kind, not number) for number, each in enumerate(found)]


def sure_beads(
    sources: Sequence[Piece], targets: Sequence[Piece], scorer: Scorer | None = None
) -> list[Bead]:
    """In order, and only those that have both sides."""
    if not (sources and targets):
        return []
    evidence = _Evidence(sources, targets)
    cells = band((len(sources), len(targets)), evidence.lexicon.anchors())
    found = chances(beads_in(cells, _SHAPES), _SHAPES, evidence)
    if len(sure := _above(found, SURE)) >= _LEARNT_FROM:
        if sum(map(evidence, sure)) < _UNRELATED * len(sure):
            return []
        evidence.lexicon.learn(sure)
        found = chances(found, _SHAPES, evidence)
    if scorer:
        likely = _above(found, _WORTH_SCORING)
        doubtful = [bead for bead in likely if found[bead] < 1 - _WORTH_SCORING]
        scores = dict.fromkeys(likely, 0.0)
        scores.update(zip(doubtful, scorer(list(map(evidence.texts, doubtful))), strict=True))
        kept = (bead for bead in found if bead in scores or not all(bead.shape))
        found = chances(kept, _SHAPES, lambda bead: evidence(bead) + _MODEL_WEIGHT * scores[bead])
    return list(_between_sure_cuts(found))


def _between_sure_cuts(found: dict[Bead, float]) -> Iterator[Bead]:
    """A short stretch is a pair if its ends are sure, however its inside goes together."""
    passing: dict[Cell, float] = defaultdict(float, {(0, 0): 1})
    lone: list[dict[int, float]] = [defaultdict(float), defaultdict(float)]
    for bead, chance in found.items():
        passing[bead.end] += chance
        if not all(bead.shape):
            lone[bead.shape[1]][bead.start[bead.shape[1]]] += chance
    cuts = sorted(cell for cell, chance in passing.items() if chance >= SURE)
    for bead in itertools.starmap(Bead, itertools.pairwise(cuts)):
        doubts = (lone[s][n] for s in (0, 1) for n in range(bead.start[s], bead.end[s]))
        if all(bead.shape) and max(bead.shape) <= _LONGEST and max(doubts) <= _LONE:
            yield bead


def pair_of(
    bead: Bead, sources: Sequence[Piece], targets: Sequence[Piece]
) -> tuple[Segment, Segment]:
    source, target = _joined(sources[bead.source]), _joined(targets[bead.target])
    return source, linked(source, target)


def sentence_pairs(
    source: Segment, target: Segment, languages: Languages
) -> list[tuple[Segment, Segment]]:
    """Of a paragraph and its translation, the sentences that surely translate each other."""
    if not (may_have_sentences(source.text) and may_have_sentences(target.text)):
        return []
    sources, targets = map(pieces_of, (source, target), languages)
    if min(len(sources), len(targets)) < 2:
        return []
    pairs = (
        (stripped(sources[bead.start[0]].segment), _joined(targets[bead.target], renumber=False))
        for bead in sure_beads(sources, targets)
        if bead.shape[0] == 1
    )
    return [pair for pair in pairs if _stands_alone(*pair)]


def _stands_alone(source: Segment, target: Segment) -> bool:
    """A single word with a full stop may be an abbreviation."""
    same = sorted(placeholders.find(source.text)) == sorted(placeholders.find(target.text))
    is_sentence = has_letters(source.text) and not (
        source.text[:-1].isalpha() and source.text[-1] == "."
    )
    return same and is_sentence and not tag_fault(source, target)


def _joined(pieces: Sequence[Piece], renumber: bool = True) -> Segment:
    return stripped(joined([piece.segment for piece in pieces], renumber))


def _above(found: dict[Bead, float], least: float) -> list[Bead]:
    return [bead for bead, chance in found.items() if chance >= least and all(bead.shape)]


def _edges(source: str, target: str) -> int:
    """In how many of its two ends a pair is alike: a digit, a letter, a dash, a colon."""

    def kind(character: str) -> str:
        return character if character in ".:?-•" else unicodedata.category(character)[0]

    return (kind(source[0]) == kind(target[0])) + (kind(source[-1]) == kind(target[-1]))


class _Evidence:
    def __init__(self, sources: Sequence[Piece], targets: Sequence[Piece]) -> None:
        self._sources, self._targets = sources, targets
        self._texts = [[p.segment.text.strip() for p in side] for side in (sources, targets)]
        self.lexicon = Lexicon(*self._texts)
        # Bytes vary less between scripts than characters do.
        self._sizes = [[len(t.encode(errors="replace")) + 1 for t in side] for side in self._texts]
        ours, theirs = (sum(side) / len(side) for side in self._sizes)
        totals = sum(self._sizes[1]) / sum(self._sizes[0])
        # Lines may be missing, which spoils the totals; or joined, which spoils the means.
        self._ratio = min(theirs / ours, totals, key=lambda ratio: abs(math.log(ratio / 1.1)))

    def __call__(self, bead: Bead) -> float:
        expected = self._ratio * sum(self._sizes[0][bead.source])
        length = length_evidence(expected, sum(self._sizes[1][bead.target]))
        return length + self.lexicon.evidence(bead) + self._structure(bead)

    def texts(self, bead: Bead) -> tuple[str, str]:
        return " ".join(self._texts[0][bead.source]), " ".join(self._texts[1][bead.target])

    def _structure(self, bead: Bead) -> float:
        ours, theirs = self._sources[bead.source], self._targets[bead.target]
        kinds = {piece.kind for piece in (*ours, *theirs)} - {""}
        codes = [sum(len(piece.segment.codes) for piece in side) for side in (ours, theirs)]
        return (
            -3 * (len(kinds) > 1)
            - 2.5 * (ours[0].opens != theirs[0].opens)
            + 1.5 * (_edges(*self.texts(bead)) - 1.5)
            + (1 if codes[0] == codes[1] else -1) * any(codes)
        )
