"""Every query on one memory's rows."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from dejadit import cancelling
from dejadit.errors import DejaditError, NotFound
from dejadit.formats.entry import Entry
from dejadit.iterables import chunks
from dejadit.memory import dating, sentences
from dejadit.memory.unit import Unit, entry_row, row_unit
from dejadit.storage.database import Database
from dejadit.storage.rows import NamedRow
from dejadit.storage.schema import imports, memories, removals, units
from dejadit.storage.times import now
from dejadit.text.languages import Languages

_ROWS_PER_QUERY, _ROWS_IN_A_STEP = 2000, 400
_u = units.c
_OURS = _u.memory_id == sa.bindparam("memory")
_PENDING = sa.select(imports.c.id).where(imports.c.is_pending).correlate(None)
_SHOWN = _u.import_id.is_(None) | _u.import_id.not_in(_PENDING)
_WHOLE = _u.parent_id.is_(None) & _SHOWN
_UNITS = (
    sa.select(_u.id, _u.source, _u.target, _u.codes, _u.context)
    .add_columns(imports.c.file, _u.added, _u.changed, _u.parent_id)
    .outerjoin(imports, imports.c.id == _u.import_id)
    .where(_OURS, imports.c.is_pending.is_not(True))
)
_BY_ID = _UNITS.where(_u.id.in_(sa.bindparam("values", expanding=True)))
_BY_KEY = _UNITS.where(_u.source_key.in_(sa.bindparam("values", expanding=True)))
_REVISION = sa.select(memories.c.revision).where(memories.c.id == sa.bindparam("memory"))


@dataclass(frozen=True)
class MemoryInfo:
    name: str
    source: str
    target: str
    units: int


def list_memories(database: Database, owner: str) -> list[MemoryInfo]:
    size = sa.select(sa.func.count()).where(_u.memory_id == memories.c.id, _WHOLE).scalar_subquery()
    query = sa.select(memories.c.name, memories.c.source, memories.c.target, size)
    with database.read() as connection:
        rows = connection.execute(query.where(memories.c.owner == owner).order_by("name"))
        return [MemoryInfo(*row) for row in rows]


@dataclass(frozen=True)
class Store:
    """Methods that take a connection are parts of the caller's transaction."""

    source_column = _u.source

    database: Database
    id: int
    uid: str
    name: str
    languages: Languages

    @classmethod
    def of(cls, database: Database, row: NamedRow | sa.Row[Any]) -> "Store":
        return cls(database, row.id, row.uid, row.name, Languages(row.source, row.target))

    @classmethod
    def find(
        cls, database: Database, connection: sa.Connection, owner: str, name: str
    ) -> "Store | None":
        query = memories.select().where(memories.c.owner == owner, memories.c.name == name)
        row = connection.execute(query).first()
        return cls.of(database, row) if row else None

    @classmethod
    def create(
        cls,
        database: Database,
        connection: sa.Connection,
        owner: str,
        name: str,
        languages: Languages,
    ) -> "Store":
        """Or the one of that name that another process has just created."""
        row = {"uid": uuid.uuid4().hex, "owner": owner, "name": name, **languages._asdict()}
        connection.execute(
            database.upsert(memories).values(revision=0, **row).on_conflict_do_nothing()
        )
        store = cls.find(database, connection, owner, name)
        assert store
        return store

    def revision(self) -> int:
        rows = self._rows(_REVISION)
        if not rows:
            raise self._gone()
        return int(rows[0][0])

    def count(self) -> int:
        return int(self._rows(sa.select(sa.func.count()).where(_OURS, _WHOLE))[0][0])

    def by_id(self, ids: Iterable[int]) -> dict[int, Unit]:
        return {unit.id: unit for unit in self._lookup(_BY_ID, ids)}

    def by_source_key(self, keys: Iterable[int]) -> list[Unit]:
        return list(self._lookup(_BY_KEY, keys))

    def units(self, after: int = 0, with_sentences: bool = False) -> Iterator[Unit]:
        query = _UNITS if with_sentences else _UNITS.where(_WHOLE)
        return map(row_unit, self._in_order(query, after))

    def entries(self, with_dates: bool = True) -> Iterator[Entry]:
        order, query = (
            dating.export_order(self.database, self.id, with_dates),
            _UNITS.add_columns(_u.details),
        )
        for page in chunks(self._in_order(query.where(_WHOLE)), _ROWS_PER_QUERY):
            moved = [order[row.id] for row in page if row.id in order]
            rows = {row.id: row for row in self._rows(query.where(_u.id.in_(moved)))}
            for row in (rows.get(order.get(row.id, 0), row) for row in page):
                unit = row_unit(row)
                yield Entry(unit.source, unit.target, unit.context, unit.changed, row.details or {})

    def find_sentences(self) -> None:
        """A memory that an earlier release stored has not been read for them yet."""
        if sentences.is_behind(self.database, self.id):
            with self.database.write() as connection:
                self._touch(connection)
                sentences.add_sentences(self.database, connection, self.id)

    def sources_after(self, unit_id: int) -> Iterator[tuple[int, int, str]]:
        """Id, time added and source text of each later unit."""
        return self._in_order(sa.select(_u.id, _u.added, self.source_column).where(_OURS), unit_id)

    def count_after(self, unit_id: int) -> int:
        return int(self._rows(sa.select(sa.func.count()).where(_OURS, _u.id > unit_id))[0][0])

    def has_had(self, unit_id: int, added: int) -> bool:
        """False if the store was put back to a backup from before that unit."""
        return bool(self._rows(sa.select(1).where(_OURS, _u.id == unit_id, _u.added == added)))

    def sentence_ids(self, after: int) -> list[int]:
        query = sa.select(_u.id).where(_OURS, _u.parent_id.is_not(None), _u.id > after)
        return [number for (number,) in self._rows(query)]

    def removed_count(self) -> int:
        return int(
            self._rows(sa.select(sa.func.count()).where(removals.c.memory_id == self.id))[0][0]
        )

    def removed_ids(self) -> list[int]:
        query = sa.select(removals.c.unit_id).where(removals.c.memory_id == self.id)
        return [row[0] for row in self._rows(query)]

    def insert(
        self, connection: sa.Connection, entries: Iterable[Entry], file: str, batch: int = 0
    ) -> int:
        """Add the entries that are new, as one import, and return how many they were."""
        number = self._begin_import(connection, file=file, batch=batch)
        groups = chunks(enumerate(entries, now()), _ROWS_PER_QUERY)
        return sum(self._insert_group(connection, number, group) for group in groups)

    def insert_in_steps(self, entries: Iterable[Entry], file: str, batch: int) -> int:
        """The same, but other writers get their turns. No unit shows until all are there."""
        self._drop_pending(batch)  # What a try that was killed has left.
        with self.database.write() as connection:
            number = self._begin_import(connection, file=file, batch=batch, is_pending=True)
        try:
            added = 0
            for group in chunks(enumerate(entries, now()), _ROWS_IN_A_STEP):
                cancelling.check()
                with self.database.write() as connection:
                    self._touch(connection)
                    added += self._insert_group(connection, number, group)
            with self.database.write() as connection:
                self._touch(connection)
                connection.execute(
                    imports.update().where(imports.c.id == number).values(is_pending=None)
                )
        except DejaditError:
            self._drop_pending(batch)
            raise
        return added

    def _drop_pending(self, batch: int) -> None:
        chosen = (
            (imports.c.memory_id == self.id) & (imports.c.batch == batch) & imports.c.is_pending
        )
        for (number,) in self.database.rows(sa.select(imports.c.id).where(chosen)):
            ids = self.database.rows(sa.select(_u.id).where(_u.import_id == number))
            for group in chunks((each for (each,) in ids), _ROWS_PER_QUERY):
                with self.database.write() as connection:
                    self._remove(connection, _u.id.in_(group) & (_u.import_id == number))
            with self.database.write() as connection:
                self._touch(connection)
                dating.undo_renewals(connection, [number])
                connection.execute(imports.delete().where(imports.c.id == number))

    def _begin_import(self, connection: sa.Connection, **values: object) -> int:
        self._touch(connection)
        record = imports.insert().values(memory_id=self.id, **values)
        return int(connection.execute(record.returning(imports.c.id)).scalar_one())

    def _insert_group(
        self, connection: sa.Connection, number: int, group: Sequence[tuple[int, Entry]]
    ) -> int:
        """Each entry has its own microsecond, so a file's last translation is its newest."""
        origin = {"memory_id": self.id, "import_id": number}
        rows = [entry_row(entry, moment) | origin for moment, entry in group]
        new = self.database.upsert(units).on_conflict_do_nothing()
        count = connection.execute(new.execution_options(preserve_rowcount=True), rows).rowcount
        if count < len(rows):
            twins = _u.source_key.in_({row["source_key"] for row in rows}) & _u.digest.in_(
                {row["digest"] for row in rows}
            )
            # Another import that is under way may yet fail, and must not take these with it.
            hidden = (
                (_u.memory_id == self.id)
                & twins
                & _u.import_id.in_(_PENDING)
                & (_u.import_id != number)
            )
            count += connection.execute(
                units.update().where(hidden).values(import_id=number)
            ).rowcount
            dating.renew(self.database, connection, rows, [bool(e.changed) for _, e in group])
        sentences.add_sentences(self.database, connection, self.id)
        return int(count)

    def insert_copies(self, copied: Sequence[Unit]) -> None:
        """Another store's units, sentences among them, with their own ids."""
        with self.database.write() as connection:
            self._touch(connection, split_until=max((unit.id for unit in copied), default=0))
            record = imports.insert().values(memory_id=self.id, file=self.name)
            imported = connection.execute(record.returning(imports.c.id)).scalar_one()
            rows = (
                entry_row(Entry(u.source, u.target, u.context, u.changed), now())
                | {"memory_id": self.id, "id": u.id, "digest": u.id.to_bytes(8)}
                | {"import_id": u.file and imported, "parent_id": u.parent}
                for u in copied
            )
            for group in chunks(rows, _ROWS_PER_QUERY):
                connection.execute(units.insert(), group)

    def confirm(self, entry: Entry, replacing: int | None = None) -> int:
        """Add the entry, or renew its twin, as the newest translation of its source."""
        row = entry_row(entry, now()) | {"memory_id": self.id}
        rivals = sa.select(sa.func.max(_u.changed)).where(_OURS, _u.source_key == row["source_key"])
        with self.database.write() as connection:
            self._touch(connection)
            if replacing is not None:
                old = sa.select(_u.details).where(_u.memory_id == self.id, _u.id == replacing)
                row["details"] = connection.execute(old).scalar()
                self._remove(connection, _u.id == replacing)
            # An imported date may lie in the future, or the clock may have been set back.
            newest = connection.execute(rivals, {"memory": self.id}).scalar() or 0
            row["changed"] = max(row["changed"], newest + 1)
            # What a person has confirmed is no longer an import's to take back.
            statement = self.database.upsert(units).on_conflict_do_update(
                index_elements=["memory_id", "source_key", "digest"],
                set_={"changed": row["changed"], "import_id": None},
            )
            number = int(connection.execute(statement.returning(_u.id), row).scalar_one())
            renewed = {"changed": row["changed"], "import_id": None}
            connection.execute(units.update().where(_u.parent_id == number).values(renewed))
            sentences.add_sentences(self.database, connection, self.id)
            return number

    def remove(self, ids: Sequence[int]) -> None:
        with self.database.write() as connection:
            self._touch(connection)
            for unit_id in dict.fromkeys(ids):
                if not 0 < unit_id < 2**63 or not self._remove(connection, _u.id == unit_id):
                    raise self.no_unit(unit_id)

    def undo_import(self) -> tuple[list[str], int]:
        """Only the latest, since a later import may rely on an earlier one's duplicates."""
        ours = (imports.c.memory_id == self.id) & imports.c.is_pending.is_not(True)
        latest = sa.select(imports.c.batch).where(ours).order_by(imports.c.id.desc()).limit(1)
        with self.database.write() as connection:
            self._touch(connection)
            chosen = ours & (imports.c.batch == connection.execute(latest).scalar())
            query = sa.select(imports.c.id, imports.c.file).where(chosen).order_by(imports.c.id)
            if not (files := dict(connection.execute(query).all())):
                raise DejaditError(f"Memory {self.name!r} has no import to undo.")
            count = self._remove(connection, _u.import_id.in_(files) & _u.parent_id.is_(None))
            dating.undo_renewals(connection, files)
            connection.execute(imports.delete().where(chosen))
        return list(files.values()), count

    def confirmed_ids(self, limit: int) -> list[int]:
        """The units that a person added or confirmed one by one, the newest first."""
        query = sa.select(_u.id).where(_OURS, _u.import_id.is_(None))
        return [number for (number,) in self._rows(query.order_by(_u.changed.desc()).limit(limit))]

    def texts(self) -> Iterator[tuple[int, str, str]]:
        return self._in_order(sa.select(_u.id, _u.source, _u.target).where(_OURS, _WHOLE))

    def no_unit(self, unit_id: int) -> DejaditError:
        return NotFound(f"Memory {self.name!r} has no unit {unit_id}. `memory search` shows ids.")

    def _remove(self, connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
        """With their sentences, which the count leaves out."""
        chosen = (_u.memory_id == self.id) & which
        for each in (_u.parent_id.in_(sa.select(_u.id).where(chosen).correlate(None)), chosen):
            gone = sa.select(_u.memory_id, _u.id).where(each)
            connection.execute(removals.insert().from_select(["memory_id", "unit_id"], gone))
            count = connection.execute(units.delete().where(each)).rowcount
        return count

    def delete(self) -> None:
        with self.database.write() as connection:
            connection.execute(units.delete().where(_u.memory_id == self.id))
            connection.execute(memories.delete().where(memories.c.id == self.id))
        self.database.forget_deleted()

    def _touch(self, connection: sa.Connection, **values: int) -> None:
        bump = memories.update().values(revision=memories.c.revision + 1, **values)
        if not connection.execute(bump.where(memories.c.id == self.id)).rowcount:
            raise self._gone()

    def _gone(self) -> DejaditError:
        return NotFound(f"Memory {self.name!r} has been deleted. Open or import it again.")

    def _rows(self, query: sa.Executable, **values: object) -> Sequence[Any]:
        return self.database.rows(query, memory=self.id, **values)

    def _lookup(self, query: sa.Executable, values: Iterable[int]) -> Iterator[Unit]:
        for batch in chunks(set(values), _ROWS_PER_QUERY):
            yield from map(row_unit, self._rows(query, values=batch))

    def _in_order(self, query: Any, after: int = 0) -> Iterator[Any]:
        page = query.where(_u.id > sa.bindparam("after")).order_by(_u.id).limit(_ROWS_PER_QUERY)
        while rows := self._rows(page, after=after):
            yield from rows
            after = rows[-1][0]
