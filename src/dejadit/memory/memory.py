"""A translation memory: the public face of the store, the index and the state cache."""

import hashlib
import itertools
import shutil
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dejadit import formats, paths
from dejadit.errors import DejaditError
from dejadit.formats.entry import Entry, OtherRegion, check_input, checked_entry
from dejadit.memory import opening
from dejadit.memory.habits import Habits
from dejadit.memory.importing import ImportReport, import_files
from dejadit.memory.reverse import ReversedStore
from dejadit.memory.state_cache import StateCache
from dejadit.memory.store import MemoryInfo, Store, list_memories
from dejadit.memory.terms import find_terms
from dejadit.memory.unit import Match, Unit, source_key
from dejadit.options import Formality
from dejadit.paths import StrPath
from dejadit.storage.database import Database, home_database, owner_for, scratch_database
from dejadit.text.address import Form
from dejadit.text.languages import Languages, is_other_region, remoteness
from dejadit.text.markup import untagged_words
from dejadit.text.segment import Segment
from dejadit.text.terms import Term
from dejadit.text.words import fold

if TYPE_CHECKING:
    from dejadit.memory.search.index import Index, Snapshot, Tokenise
    from dejadit.text.aligning.aligner import Scorer


_MOST_TWINS = 50


class Memory:
    """Units in one direction between two languages. Threads and processes may share one."""

    def __init__(self, store: Store, cache_scope: str | None = None) -> None:
        self.store = store
        self.name = store.name
        self.source, self.target = store.languages
        self.states = StateCache(paths.home(), cache_scope or store.uid)
        self.derived = store.database.folder / "indexes" / store.uid
        self._digest = (-1, "")  # Of the units, at a revision.
        self._habits: Habits | None = None
        self._is_reversed = isinstance(store, ReversedStore)
        self._indexes: dict[Tokenise, Index] = {}
        self._backwards: Memory | None = None
        store.find_sentences()

    @classmethod
    def open(
        cls,
        name: str,
        source: str | None = None,
        target: str | None = None,
        *,
        tenant: str | None = None,
    ) -> "Memory":
        """Open a memory of the data folder. Given both languages, create it if it is new."""
        database, owner = home_database(), owner_for(tenant)
        with database.read() as connection:
            store = opening.find(database, connection, owner, name, source, target)
        if store is None:
            if not (source and target):
                raise opening.unknown(database, owner, name)
            with database.write() as connection:
                store = opening.find_or_create(
                    database, connection, owner, name, source, target, []
                )
        return cls(store)

    @classmethod
    def import_into(
        cls,
        name: str,
        files: Sequence[StrPath],
        source: str | None,
        target: str | None,
        *,
        tenant: str | None = None,
        scorer: "Scorer | None" = None,
    ) -> tuple["Memory", ImportReport]:
        """Import every file or none. A new memory exists only if that succeeds."""
        database, owner = home_database(), owner_for(tenant)
        return cls._imported(database, name, files, source, target, owner=owner, scorer=scorer)

    @classmethod
    def from_file(
        cls, file: StrPath, source: str | None = None, target: str | None = None
    ) -> "Memory":
        """A memory that lasts as long as this object. The file is only read."""
        scope = f"file:{Path(file).resolve()!a}"
        try:
            return cls._imported(scratch_database(), "file", [file], source, target, scope)[0]
        except OtherRegion as error:  # It still gives matches, but none that counts as exact.
            return cls.from_file(file, source, error.tag)

    @classmethod
    def from_files(
        cls, files: Sequence[StrPath], source: str | None, target: str | None
    ) -> tuple["Memory", ImportReport]:
        return cls._imported(scratch_database(), "files", files, source, target)

    @classmethod
    def from_entries(
        cls,
        name: str,
        languages: Languages,
        entries: Iterable[Entry],
        cache_scope: str | None = None,
    ) -> "Memory":
        """A memory that lasts as long as this object."""
        database = scratch_database()
        with database.write() as connection:
            store = Store.create(database, connection, "", name, languages)
            store.insert(connection, entries, name)
        return cls(store, cache_scope)

    @classmethod
    def from_units(cls, languages: Languages, units: Sequence[Unit], cache_scope: str) -> "Memory":
        """A short-lived copy of another machine's memory, with its units' own ids."""
        memory = cls.from_entries("copy", languages, [], cache_scope)
        memory.store.insert_copies(units)
        return memory

    def version(self) -> object:
        """Equal for as long as the units are. A file's memory is a new one in each run."""
        if not self.states.scope.startswith("file:"):
            return self.store.uid, self.store.revision()
        revision = self.store.revision()
        if self._digest[0] != revision:  # A run asks once for each of its files.
            digest = hashlib.blake2b(digest_size=16)
            for unit in self:
                digest.update(ascii((unit.source, unit.target, unit.context)).encode())
            self._digest = (revision, digest.hexdigest())
        return self._digest[1]

    def without(self, ids: Container[int]) -> "Memory":
        """A short-lived copy that lacks these units, and shares this memory's cached states."""
        kept = (Entry(u.source, u.target, u.context, u.changed) for u in self if u.id not in ids)
        return Memory.from_entries(self.name, self.store.languages, kept, self.states.scope)

    @classmethod
    def _imported(
        cls,
        database: Database,
        name: str,
        files: Sequence[StrPath],
        source: str | None,
        target: str | None,
        cache_scope: str | None = None,
        owner: str = "",
        scorer: "Scorer | None" = None,
    ) -> tuple["Memory", ImportReport]:
        sources = [Path(file) for file in files]
        with database.write() as connection:
            store = opening.find_or_create(
                database, connection, owner, name, source, target, sources
            )
            report = import_files(store, connection, sources, scorer)
        memory = cls(store, cache_scope)
        memory.index()
        return memory, report

    @staticmethod
    def all(*, tenant: str | None = None) -> list[MemoryInfo]:
        return list_memories(home_database(), owner_for(tenant))

    def import_file(self, file: StrPath, translation: StrPath | None = None) -> ImportReport:
        """Add a file's units: all of them, or on an error none. Repeating it adds nothing.

        `translation` is the target language's file, for a format of one language.
        """
        files = [Path(name) for name in (file, translation) if name]
        with self.store.database.write() as connection:
            report = import_files(self.store, connection, files)
        self.index()
        return report

    def export(self, file: StrPath) -> None:
        """Write TMX or TSV, as the name's ending says."""
        writer = formats.memory_writer(Path(file))
        with paths.staged(Path(file)) as scratch:
            writer.write(
                scratch, self.store.languages, lambda: self.store.entries(writer.HAS_DATES)
            )

    def add(self, source: str | Segment, target: str | Segment, context: str = "") -> int:
        """Make this the newest translation of its source, and return the unit's id."""
        return self.store.confirm(checked_entry(source, target, context))

    def edit(
        self,
        unit_id: int,
        source: str | None = None,
        target: str | None = None,
        context: str | None = None,
    ) -> int:
        """Replace a unit with a changed one, and return its new id. New text has no codes."""
        unit = self.store.by_id([unit_id] if 0 < unit_id < 2**63 else []).get(unit_id)
        if unit is None:
            raise self.store.no_unit(unit_id)
        given = (source, target, context)
        old = (unit.source.text, unit.target.text, unit.context)
        entry = checked_entry(
            *(was if new is None else new for new, was in zip(given, old, strict=True))
        )
        if source is None and target is None:
            entry = Entry(unit.source, unit.target, entry.context)
        return self.store.confirm(entry, replacing=unit_id)

    def undo(self) -> tuple[list[str], int]:
        """Take back the latest import. Returns its files, and how many units were removed."""
        return self.store.undo_import()

    def concordance(
        self,
        text: str,
        side: Literal["both", "source", "target"] = "both",
        limit: int = 20,
        latest: bool = False,
    ) -> list[Unit]:
        """The first units that hold the text, in any case; or else the latest."""
        wanted = " ".join(fold(text).split())
        if not wanted or limit < 1:
            raise DejaditError("Give some text to look for, and a limit of at least 1.")
        places = (1, 2) if side == "both" else (1 + ((side == "target") != self._is_reversed),)
        hits = (
            row[0] for row in self.store.texts() if any(wanted in fold(str(row[n])) for n in places)
        )
        chosen = deque(hits, limit) if latest else itertools.islice(hits, limit)
        return sorted(self.store.by_id(chosen).values(), key=lambda unit: unit.id)

    def habits(self) -> Habits:
        index = self.index()
        if self._habits is None or self._habits.index is not index:
            self._habits = Habits(self.store, index)
        return self._habits

    def terms(self) -> list[Term]:
        """The words that it translates consistently, the commonest first."""
        return find_terms(self, self.store.languages)

    def remove(self, *ids: int) -> None:
        self.store.remove(ids)

    def delete(self) -> None:
        """Delete the memory and all that was derived from it."""
        self.store.delete()
        self.states.clear()
        self._indexes, self._backwards = {}, None
        shutil.rmtree(self.derived, ignore_errors=True)

    def __len__(self) -> int:
        return self.store.count()

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Unit]:
        return self.store.units()

    def search(self, text: str, limit: int = 5, min_score: float = 0.5) -> list[Match]:
        """The units with the highest fuzzy scores, best first."""
        return self.search_batch([text], limit, min_score)[0]

    def search_batch(
        self, texts: Sequence[str], limit: int = 5, min_score: float = 0.5
    ) -> list[list[Match]]:
        if limit < 1 or not 0 <= min_score <= 1:
            raise DejaditError("The limit must be at least 1, and the score from 0 to 1.")
        for text in texts:
            check_input(text)
        index = self.index()
        rankings = [index.top(text, limit, min_score) for text in texts]
        units = self.store.by_id(unit_id for ranking in rankings for unit_id, _ in ranking)
        # The index cannot tell the very same text from one in another case.
        twins = self.same_source(
            [t for t, r in zip(texts, rankings, strict=True) if r and r[0][1] == 1]
        )
        results = []
        for text, ranking in zip(texts, rankings, strict=True):
            scored = [(unit, 1.0) for unit in twins.get(text, ())]
            scored += [(units[number], score) for number, score in ranking if number in units]
            matches = {unit.id: Match.of(unit, text, score) for unit, score in scored}.values()
            best = sorted(matches, key=lambda match: -match.score)[:limit]
            results.append([match for match in best if match.score >= min_score])
        return results

    def same_source(self, texts: Sequence[str]) -> dict[str, list[Unit]]:
        """The units whose source differs from each text only in case or spacing, newest first."""
        keys = {text: source_key(text) for text in texts}
        found = defaultdict(list)
        if self._is_reversed:  # The store has a key for its sources only.
            index = self.index()
            twins = (number for text in texts for number, _ in index.top(text, _MOST_TWINS, 1))
            units = list(self.store.by_id(twins).values())
        else:
            units = self.store.by_source_key(keys.values())
        for unit in sorted(units, key=lambda unit: (unit.changed, unit.id), reverse=True):
            found[source_key(unit.source.text)].append(unit)
        return {text: found[key] for text, key in keys.items()}

    def index(self, tokenise: "Tokenise" = untagged_words) -> "Snapshot":
        from dejadit.memory.search.index import Index  # Numba takes long to load.

        if (index := self._indexes.get(tokenise)) is None:
            fresh = Index(self.store, self.derived / ("reversed" * self._is_reversed), tokenise)
            index = self._indexes.setdefault(tokenise, fresh)
        return index.current()

    def loaded_bytes(self) -> int:
        own = sum(index.loaded_bytes() for index in list(self._indexes.values()))
        return own + (self._backwards.loaded_bytes() if self._backwards else 0)

    def facing(self, source: str | None, target: str | None) -> "Memory":
        """This memory, read backwards if that is the direction asked for."""
        store, backwards = self.store, Languages(self.target, self.source)
        if not opening.serves(store.languages, source, target) and opening.serves(
            backwards, source, target
        ):
            if self._backwards is None:
                kind = Store if self._is_reversed else ReversedStore
                turned = kind(store.database, store.id, store.uid, store.name, backwards)
                self._backwards = Memory(turned, self.states.scope)
            return self._backwards
        opening.check_languages(store, source, target)
        return self


def form_in_use(asked: Formality, memories: Sequence[Memory]) -> Form | None:
    """Unless one is asked for, the first memory that has a clear form of address decides."""
    if asked != "auto":
        return asked
    return next(filter(None, (memory.habits().form_of_address for memory in memories)), None)


def nearest_first(memories: Iterable[Memory], languages: Languages) -> list[Memory]:
    """In the direction asked for, and with the wanted region's first."""
    facing = [memory.facing(*languages) for memory in memories]
    return sorted(facing, key=lambda memory: remoteness(languages.target, memory.target))


def to_learn_in(memories: Iterable[Memory], languages: Languages) -> Memory | None:
    """The one that takes a person's translation. Another region's never does."""
    nearest = nearest_first(memories, languages)[:1]
    return next((m for m in nearest if not is_other_region(m.target, languages.target)), None)
