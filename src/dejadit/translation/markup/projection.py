"""Putting a source's inline codes around the words of its translation that they belong to.

A model never sees a pair of tags: the text reads better to it without them, and they cannot come
out broken. Each pair then goes around the run of target words that attends most to its own.
"""

import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dejadit.arrays import Floats
from dejadit.text import placeholders
from dejadit.text.segment import Code, CodeKind, Segment, build
from dejadit.text.words import WORD

_Range = tuple[int, int]
_BALANCING_ROUNDS = 10


@dataclass
class _Node:
    """A pair with what it encloses, or a code on its own."""

    first: Code
    last: Code | None = None
    children: list["_Node"] = field(default_factory=list)


@dataclass(frozen=True)
class AlignedPair:
    """A sentence and its translation. Without `attention`, no code lies inside it."""

    source: str
    target: str
    attention: Floats | None = None  # [target word, source word]


class _Words:
    """The words of all pieces, with offsets in the joined texts."""

    def __init__(self, pieces: Sequence[AlignedPair]) -> None:
        self.source: list[_Range] = []
        self.target: list[_Range] = []
        self._blocks: list[tuple[int, Floats]] = []
        offsets = [0, 0]
        for piece in pieces:
            found = [list(WORD.finditer(text)) for text in (piece.source, piece.target)]
            self._blocks.append(
                (len(self.source), _shares(piece, *([w[0] for w in f] for f in found)))
            )
            for side, spans in enumerate((self.source, self.target)):
                spans += [(offsets[side] + w.start(), offsets[side] + w.end()) for w in found[side]]
            offsets = [offsets[0] + len(piece.source), offsets[1] + len(piece.target)]
        # Each word of a placeholder stands for the whole of it, so that no code can go inside.
        ends = [end for _, end in self.target]
        for start, end in placeholders.spans("".join(piece.target for piece in pieces)):
            first, last = bisect.bisect_right(ends, start), bisect.bisect_left(ends, end)
            whole = self.target[first][0], self.target[last][1]
            while first and self.target[first - 1][1] > whole[0]:
                first -= 1
            self.target[first : last + 1] = [whole] * (last + 1 - first)

    def inside(self, start: int, end: int) -> Floats:
        """For each target word, the share of its attention on the source between the offsets."""
        chosen = np.array([a < end and start < b for a, b in self.source], np.float32)
        shares = [block @ chosen[first : first + block.shape[1]] for first, block in self._blocks]
        return np.concatenate([np.zeros(0, np.float32), *shares])


def _shares(piece: AlignedPair, source: list[str], target: list[str]) -> Floats:
    shares = np.full((len(target), len(source)), 1e-3, np.float32)
    strength = np.ones((len(target), 1), np.float32)
    if piece.source == piece.target:
        shares += np.eye(len(source), dtype=np.float32)
    elif piece.attention is not None and piece.attention.size:
        known = piece.attention[: len(target), : len(source)]
        # An article glances at the word that follows it, but is not that word's translation.
        strength[: len(known), 0] = (known / known.max(axis=0).clip(1e-9)).max(axis=1).clip(0.01)
        for _ in range(_BALANCING_ROUNDS):  # Words compete for each other, as in Sinkhorn's method.
            known = _normalised(known / (known.sum(axis=0) + np.float32(0.1)))
        shares[: known.shape[0], : known.shape[1]] += known
        same = np.equal.outer(np.array(target, object), np.array(source, object)).astype(bool)
        shares[same] = 4 * shares[same] + 0.3  # A word that was copied needs little proof.
    return _normalised(shares) * strength


def _normalised(rows: Floats) -> Floats:
    return np.asarray(rows / rows.sum(axis=1, keepdims=True).clip(1e-9), np.float32)


def project(source: Segment, pieces: Sequence[AlignedPair]) -> Segment:
    """The pieces' joined target, with every code of the source, nested as it is there."""
    target, words = "".join(piece.target for piece in pieces), _Words(pieces)
    whole = ((0, len(source.text)), (0, len(target)))
    parts: list[str | Code] = []
    position = 0
    for offset, code in _place(_tree(source.codes), source.text, target, words, *whole):
        parts += [target[position:offset], code]
        position = max(position, offset)
    return build([*parts, target[position:]])


def _tree(codes: Sequence[Code]) -> list[_Node]:
    """Codes that do not nest stand on their own, and so only keep their order."""
    nodes: list[_Node] = []
    for code in codes:
        partners = (i for i in range(len(nodes) - 1, -1, -1) if nodes[i].first.id == code.id)
        i = next(partners, None) if code.kind is CodeKind.CLOSE else None
        if i is not None and nodes[i].first.kind is CodeKind.OPEN and not nodes[i].last:
            inner = nodes[i + 1 :]
            if all(node.last or node.first.kind is CodeKind.STANDALONE for node in inner):
                nodes[i:] = [_Node(nodes[i].first, code, inner)]
                continue
        nodes.append(_Node(code))
    return nodes


def _place(
    nodes: list[_Node], source: str, target: str, words: _Words, outer: _Range, room: _Range
) -> Iterator[tuple[int, Code]]:
    if not nodes:
        return
    free = np.array([room[0] <= a and b <= room[1] for a, b in words.target], bool)
    spans: dict[int, _Range] = {}
    pairs = [
        (n, (node.first.offset, node.last.offset)) for n, node in enumerate(nodes) if node.last
    ]
    minor = np.array([_is_minor(target[a:b]) for a, b in words.target], bool)
    shares = {n: words.inside(*span) for n, span in pairs}
    for n, (start, end) in pairs:  # "<i>bought</i>" is not translated by an article.
        if not any(map(_is_minor, source[start:end].split())):
            shares[n] = np.where(minor, shares[n] * np.float32(0.1), shares[n])
    for n, span in sorted(pairs, key=lambda pair: -float(shares[pair[0]].max(initial=0))):
        usable = np.flatnonzero(free & (shares[n] > 0))
        if not len(usable):
            continue
        covers = not (source[outer[0] : span[0]] + source[span[1] : outer[1]]).strip()
        first, last = (usable[0], usable[-1]) if covers else _best_run(shares[n], free)
        start, end = words.target[first][0], words.target[last][1]
        free &= np.array([b <= start or end <= a for a, b in words.target], bool)
        spans[n] = _widen((start, end), span, source, target, room, spans)
    latest = room[0]  # Lone codes and empty pairs stay in order, outside the others.
    for n, node in enumerate(nodes):
        if n not in spans:
            at = max(_point(node.first.offset, source, words, outer, room), latest)
            latest = next((end for start, end in spans.values() if start < at < end), at)
            spans[n] = (latest, latest)
    for n in sorted(spans, key=lambda n: (*spans[n], n)):
        node = nodes[n]
        yield spans[n][0], node.first
        if node.last:
            inner = (node.first.offset, node.last.offset)
            yield from _place(node.children, source, target, words, inner, spans[n])
            yield spans[n][1], node.last


def _is_minor(word: str) -> bool:
    return len(word) <= 3 and word.islower()


def _best_run(shares: Floats, free: np.ndarray) -> _Range:
    """The run of free words whose attention on the pair adds up to most, above a threshold."""
    gains = np.where(free, shares - min(0.4, 0.6 * shares[free].max()), -1e6)
    best, start, total = (-1e9, 0, 0), 0, 0.0
    for end, gain in enumerate(gains.tolist()):
        start, total = (end, gain) if total <= 0 else (start, total + gain)
        best = max(best, (total, start, end))
    return best[1], best[2]


def _widen(
    span: _Range, own: _Range, source: str, target: str, room: _Range, taken: dict[int, _Range]
) -> _Range:
    """Take in a space at either end if the source's pair does."""
    start, end = span
    edges = {edge for other in taken.values() for edge in other}
    if source[own[0] : own[0] + 1].isspace() and start > room[0] and start - 1 not in edges:
        start -= target[start - 1].isspace() and not any(a < start <= b for a, b in taken.values())
    if source[own[1] - 1 : own[1]].isspace() and end < room[1] and end + 1 not in edges:
        end += target[end].isspace() and not any(a <= end < b for a, b in taken.values())
    return start, end


def _point(offset: int, source: str, words: _Words, outer: _Range, room: _Range) -> int:
    """The place that best parts the translation of what precedes from that of what follows."""
    if not source[outer[0] : offset].strip():
        return room[0]
    if not source[offset : outer[1]].strip() or not words.target:
        return room[1]
    lean = words.inside(0, offset) - words.inside(offset, len(source))
    count = int(np.argmax(np.concatenate([[0], np.cumsum(lean)])))
    after_space = source[offset - 1].isspace() and count < len(words.target)
    at = words.target[count][0] if after_space or not count else words.target[count - 1][1]
    return min(max(at, room[0]), room[1])
