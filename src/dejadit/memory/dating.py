"""Keeping the newest translation of a source the newest, through imports, undoing and exports."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from dejadit.storage.database import Database
from dejadit.storage.schema import renewals, units

_u, _r = units.c, renewals.c
_WITH_ITS_SENTENCES = (_u.id == sa.bindparam("unit")) | (_u.parent_id == sa.bindparam("unit"))
_REDATE = units.update().where(_WITH_ITS_SENTENCES).values(changed=sa.bindparam("date"))


def redate(connection: sa.Connection, dates: Mapping[int, int]) -> None:
    if dates:
        connection.execute(_REDATE, [{"unit": unit, "date": date} for unit, date in dates.items()])


def renew(
    database: Database,
    connection: sa.Connection,
    rows: Sequence[dict[str, Any]],
    dated: Sequence[bool],
) -> None:
    """A duplicate takes a later date that its file states, or a later place in the same file."""
    memory, number = rows[0]["memory_id"], rows[0]["import_id"]
    query = sa.select(_u.digest, _u.id, _u.changed, _u.import_id).where(
        _u.memory_id == memory, _u.source_key.in_({row["source_key"] for row in rows})
    )
    known = {bytes(unit.digest): unit for unit in connection.execute(query)}
    dates: dict[int, int] = {}
    earlier = {}
    for row, is_dated in zip(rows, dated, strict=True):
        unit = known[row["digest"]]
        if (is_dated or unit.import_id == number) and row["changed"] > dates.get(
            unit.id, unit.changed
        ):
            dates[unit.id] = row["changed"]
            if unit.import_id != number:
                earlier[unit.id] = {"before": unit.changed, "after": row["changed"]}
    redate(connection, dates)
    if earlier:
        insert = database.upsert(renewals)
        connection.execute(
            insert.on_conflict_do_update(
                index_elements=["import_id", "unit_id"], set_={"after": insert.excluded.after}
            ),
            [{"import_id": number, "unit_id": unit, **each} for unit, each in earlier.items()],
        )


def undo_renewals(connection: sa.Connection, imports: Iterable[int]) -> None:
    """The latest first, and not for a unit that has been confirmed since."""
    for number in sorted(imports, reverse=True):
        query = sa.select(_r.unit_id, _r.before).where(
            _r.import_id == number, _u.id == _r.unit_id, _u.changed == _r.after
        )
        redate(connection, dict(connection.execute(query).all()))


def export_order(database: Database, memory: int, with_dates: bool) -> dict[int, int]:
    """For a unit's place, the unit to write there, so that a source's newest comes last.

    A file's dates say which that is, unless they lie within one second.
    """
    ours = (_u.memory_id == memory) & _u.parent_id.is_(None)
    shared = (
        sa.select(_u.source_key).where(ours).group_by(_u.source_key).having(sa.func.count() > 1)
    )
    query = sa.select(_u.id, _u.source_key, _u.changed).where(ours, _u.source_key.in_(shared))
    rivals = defaultdict(list)
    for unit, key, changed in database.rows(query.order_by(_u.changed, _u.id)):
        rivals[key, with_dates and changed // 10**6].append(unit)
    places = (zip(sorted(ids), ids, strict=True) for ids in rivals.values())
    return {place: unit for each in places for place, unit in each if place != unit}
