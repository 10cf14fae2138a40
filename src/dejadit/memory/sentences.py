"""The sentences inside paragraph-long units. Each is a row of its own, which names its parent.

Searches and exact matches see those rows. Counts, lists and exports do not.
"""

import hashlib
from typing import Any

import sqlalchemy as sa

from dejadit.formats.entry import Entry
from dejadit.memory.unit import entry_row, segments_from
from dejadit.storage.database import Database
from dejadit.storage.schema import memories, units
from dejadit.text.aligning.aligner import sentence_pairs
from dejadit.text.languages import Languages

_PAGE = 2000
_u = units.c


def is_behind(database: Database, memory: int) -> bool:
    later = sa.select(1).where(
        memories.c.id == memory, _u.memory_id == memory, _u.id > memories.c.split_until
    )
    return bool(database.rows(later.limit(1)))


def add_sentences(database: Database, connection: sa.Connection, memory: int) -> None:
    """For the units that have come since the last time."""
    row = connection.execute(memories.select().where(memories.c.id == memory)).one()
    languages, last = Languages(row.source, row.target), row.split_until
    later = units.select().where(_u.memory_id == memory).order_by(_u.id).limit(_PAGE)
    while page := connection.execute(later.where(_u.id > last)).all():
        rows = [
            _row(Entry(source, target, unit.context), unit)
            for unit in page
            if unit.parent_id is None
            for source, target in sentence_pairs(
                *segments_from(unit.source, unit.target, unit.codes), languages
            )
        ]
        if rows:
            connection.execute(database.upsert(units).on_conflict_do_nothing(), rows)
        last = page[-1].id
    connection.execute(memories.update().where(memories.c.id == memory).values(split_until=last))


def _row(entry: Entry, parent: sa.Row[Any]) -> dict[str, object]:
    row = entry_row(entry, parent.added)
    # Its own digest would make a later unit with the same text a duplicate of it.
    digest = hashlib.blake2b(row["digest"] + bytes(parent.digest), digest_size=16).digest()
    inherited = {name: getattr(parent, name) for name in ("memory_id", "import_id", "changed")}
    return row | inherited | {"digest": digest, "parent_id": parent.id}
