"""A shard: the inverted index of a run of units. It never changes once it is built."""

import array
import functools
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Ints, ints, starts_of

_DENSE_SHARE = 48  # A word in over 1/48 of the units is quicker to add as a row than as a list.
_LARGEST_UNMAPPED = 2_000_000


class Shard(NamedTuple):
    """Terms are words, then pairs of neighbouring words. A place is a unit's number here."""

    ids: Ints  # [place], rising
    text_starts: Ints  # [place + 1], into `text`
    lengths: Array  # [place] words
    text: Array  # The words of every unit, end to end.
    word_hashes: Ints  # [word], sorted
    pair_keys: Ints  # [pair], sorted: first word × number of words + second word
    posting_starts: Ints  # [term + 1], into `postings`
    postings: Array  # Places, rising, once for each time that the term occurs there.
    dense_rows: Array  # [word]: its row in `dense`, or -1
    dense: Array  # [row, place]: occurrences, up to 255


@functools.lru_cache(maxsize=1 << 16)
def _hash(word: str) -> int:
    digest = hashlib.blake2b(word.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def hash_words(words: Iterable[str]) -> Ints:
    return ints(list(map(_hash, words)))


def build(units: Iterable[tuple[int, Sequence[str]]]) -> Shard:
    """Index pairs of id and words."""
    numbering: dict[str, int] = defaultdict(itertools.count().__next__)
    ids, counts, numbers = array.array("q"), array.array("i"), array.array("i")
    for unit_id, words in units:
        ids.append(unit_id)
        counts.append(len(words))
        numbers.extend(map(numbering.__getitem__, words))
    word_hashes, ranks = np.unique(hash_words(numbering), return_inverse=True)
    text = ranks.astype(np.int32)[np.asarray(numbers)]
    lengths = np.array(counts, np.int32)
    places = np.repeat(np.arange(len(ids), dtype=np.int32), lengths)

    inside = places[:-1] == places[1:]
    pairs = text[:-1][inside].astype(np.int64) * len(word_hashes) + text[1:][inside]
    _, word_counts, word_postings = _invert(text, places)
    pair_keys, pair_counts, pair_postings = _invert(pairs, places[1:][inside])
    posting_starts = starts_of(np.concatenate([word_counts, pair_counts]))

    frequent = np.flatnonzero(word_counts > max(len(ids) // _DENSE_SHARE, 16))
    dense_rows = np.full(len(word_hashes), -1, np.int32)
    dense_rows[frequent] = np.arange(len(frequent))
    dense = np.zeros((len(frequent), len(ids)), np.uint8)
    for row, word in enumerate(frequent):
        found = word_postings[posting_starts[word] : posting_starts[word + 1]]
        dense[row] = np.bincount(found, minlength=len(ids)).clip(max=255)

    postings = np.concatenate([word_postings, pair_postings])
    parts = (ints(ids), starts_of(lengths), lengths, text, word_hashes, pair_keys, posting_starts)
    shard = Shard(*parts, postings, dense_rows, dense)
    for part in shard:  # As mapped files are, so that one compiled kernel serves both.
        part.flags.writeable = False
    return shard


def _invert(terms: Array, places: Array) -> tuple[Array, Array, Array]:
    distinct, counts = np.unique(terms, return_counts=True)
    return distinct, counts, places[np.argsort(terms, kind="stable")]


def save(shard: Shard, folder: Path) -> None:
    folder.mkdir()
    for name, part in shard._asdict().items():
        np.save(folder / f"{name}.npy", part)


def load(folder: Path) -> Shard:
    """Map a saved shard. Raises OSError, ValueError or EOFError if it is missing or cut off."""
    return Shard(*(_read(folder / f"{name}.npy") for name in Shard._fields))


def _read(path: Path) -> Array:
    """A mapping holds a file open, and a server has thousands of small memories."""
    part = np.asarray(np.load(path, "r" if path.stat().st_size > _LARGEST_UNMAPPED else None))
    part.flags.writeable = False
    return part
