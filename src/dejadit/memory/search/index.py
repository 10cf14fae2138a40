"""A memory's search index: shards on disk, and the newest units in a small shard in memory.

It is derived from the store, and follows it: whatever is missing, damaged or stale is built again.
"""

import functools
import itertools
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from filelock import FileLock

from dejadit import progress
from dejadit.arrays import Ints, ints
from dejadit.memory.search import shard as shards
from dejadit.memory.search.bm25 import top_bm25
from dejadit.memory.search.cover import cover
from dejadit.memory.search.fuzzy import improve_top, score_units
from dejadit.memory.store import Store
from dejadit.paths import staged

Tokenise = Callable[[str], list[str]]
Scored = list[tuple[int, float]]  # Unit ids with their fuzzy scores.

TAIL_UNITS = 512  # This many new units are written to disk.
SHARD_UNITS = 200_000  # Bounds the memory that building one takes.
_CLOSE, _FAR_CLOSER = 0.6, 0.2  # Fuzzy scores.
_LAYOUT = "v1"  # Change it with the arrays or the tokens, and old shards are left unread.


@dataclass(frozen=True)
class Snapshot:
    """The index at one revision of the memory. Any thread may search it."""

    shards: Sequence[shards.Shard]
    removed: Ints
    tokenise: Tokenise
    inner: Ints = field(default_factory=lambda: ints([]))  # Sentences found inside other units.

    @functools.cached_property
    def _not_whole(self) -> Ints:
        return np.union1d(self.removed, self.inner)

    def top(self, text: str, limit: int, min_score: float) -> Scored:
        """The best units, best first, exactly as a full scan would rank them."""
        ids, scores = self._top(
            shards.hash_words(self.tokenise(text)), limit, min_score, self.removed
        )
        return list(zip(ids.tolist(), scores.tolist(), strict=True))

    def top_and_cover(self, text: str, best: int, min_score: float, total: int) -> Scored:
        """The `best` units by score, then those that cover the most of what they leave.

        Sentences would crowd out the units that they are in, so one comes only if it is far closer.
        """
        hashes = shards.hash_words(self.tokenise(text))
        if not self.shards or not len(hashes):
            return []
        seeds, scores = self._top(hashes, best, min_score, self._not_whole)
        if len(self.inner):
            least = max(scores.max(initial=0) + _FAR_CLOSER, _CLOSE)
            seeds = np.concatenate([self._top(hashes, 1, least, self.removed)[0], seeds])[:best]
        more = cover(self.shards, self._not_whole, hashes, seeds, total - len(seeds))
        return self._scored(hashes, np.concatenate([seeds, more]))

    def top_bm25(self, text: str, limit: int) -> Scored:
        """The best units by BM25, best first, each with its fuzzy score."""
        hashes = shards.hash_words(self.tokenise(text))
        if not self.shards or not len(hashes):
            return []
        return self._scored(hashes, top_bm25(self.shards, self.removed, hashes, limit))

    def sample(self, count: int) -> list[int]:
        """About this many unit ids, evenly spread."""
        step = max(sum(len(shard.ids) for shard in self.shards) // count, 1)
        return [number for shard in self.shards for number in shard.ids[::step].tolist()]

    def _scored(self, hashes: Ints, ids: Ints) -> Scored:
        scores = np.zeros(len(ids))
        for shard in self.shards:
            score_units(shard, hashes, ids, scores)
        return list(zip(ids.tolist(), scores.tolist(), strict=True))

    def _top(
        self, hashes: Ints, limit: int, min_score: float, hidden: Ints
    ) -> tuple[Ints, np.ndarray]:
        limit = min(limit, sum(len(shard.ids) for shard in self.shards))
        ids, scores = np.zeros(limit, np.int64), np.full(limit, max(min_score, 1e-9), np.float64)
        for shard in reversed(self.shards) if len(hashes) else ():
            improve_top(shard, hidden, hashes, scores, ids)
        return ids[ids > 0], scores[ids > 0]


class Index:
    def __init__(self, store: Store, folder: Path, tokenise: Tokenise) -> None:
        self._store = store
        self._folder = folder / f"{tokenise.__name__}-{_LAYOUT}"
        self._tokenise = tokenise
        self._lock = threading.Lock()
        self._revision = -1
        self._saved: dict[Path, shards.Shard] | None = None
        self._tail: list[tuple[int, list[str]]] = []
        self._snapshot = Snapshot([], ints([]), tokenise)

    def current(self) -> Snapshot:
        """The index with every change so far, whichever process made it."""
        with self._lock:
            revision = self._store.revision()
            if revision != self._revision:
                self._snapshot = self._catch_up()
                self._revision = revision
            return self._snapshot

    def loaded_bytes(self) -> int:
        return sum(part.nbytes for shard in self._snapshot.shards for part in shard)

    def _catch_up(self) -> Snapshot:
        if self._saved is None or self._store.count_after(_last_id(self._saved)) >= TAIL_UNITS:
            self._saved, self._tail = self._open_saved(), []
            if self._store.count_after(_last_id(self._saved)) >= TAIL_UNITS:
                self._saved = self._save_new_units()
        known = self._tail[-1][0] if self._tail else _last_id(self._saved)
        self._tail += [(n, self._tokenise(text)) for n, _, text in self._store.sources_after(known)]
        parts = [*self._saved.values(), *([shards.build(self._tail)] if self._tail else [])]
        removed = self._snapshot.removed
        if self._store.removed_count() != len(removed):
            removed = ints(sorted(self._store.removed_ids()))
        inner = self._snapshot.inner
        inner = np.append(inner, ints(self._store.sentence_ids(after=int(inner.max(initial=0)))))
        return Snapshot(parts, removed, self._tokenise, inner)

    def _open_saved(self) -> dict[Path, shards.Shard]:
        """The unbroken run of whole shards. One is named "id before it_last id_when added"."""
        saved: dict[Path, shards.Shard] = {}
        while folder := max(self._folder.glob(f"{_last_id(saved)}_*_*"), key=_end, default=None):
            last, added = _end(folder)
            if not (self._store.has_had(last, added) or last in self._store.removed_ids()):
                break
            try:
                saved[folder] = shards.load(folder)
            except (OSError, ValueError, EOFError):
                break
        return saved

    def _save_new_units(self) -> dict[Path, shards.Shard]:
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._folder}.lock"):
            saved = self._open_saved()  # Another process may just have done the work.
            pending = self._store.count_after(_last_id(saved))
            # Merging with smaller neighbours keeps the number of shards logarithmic.
            while saved and len([*saved.values()][-1].ids) <= min(pending, SHARD_UNITS - pending):
                pending += len(saved.popitem()[1].ids)
            for stale in set(self._folder.iterdir()) - set(saved):
                shutil.rmtree(stale, ignore_errors=True)
            with progress.task("Indexing", pending) as advance, suppress(StopIteration):
                for _ in range(0, pending, SHARD_UNITS):
                    folder = self._write_shard(_last_id(saved), advance)
                    saved[folder] = shards.load(folder)
            return saved

    def _write_shard(self, after: int, advance: progress.Advance) -> Path:
        """Raises StopIteration if the units have been removed meanwhile."""
        rows = itertools.islice(self._store.sources_after(after), SHARD_UNITS)
        last = next(rows)

        def tokenised() -> Iterator[tuple[int, list[str]]]:
            nonlocal last
            for last in itertools.chain([last], rows):  # noqa: B020
                advance(1)
                yield last[0], self._tokenise(last[2])

        shard = shards.build(tokenised())
        folder = self._folder / f"{after}_{last[0]}_{last[1]}"
        with staged(folder) as scratch:
            shards.save(shard, scratch)
        return folder


def _end(folder: Path) -> tuple[int, int]:
    _, last, added = folder.name.split("_")
    return int(last), int(added)


def _last_id(saved: dict[Path, shards.Shard]) -> int:
    return _end([*saved][-1])[0] if saved else 0
