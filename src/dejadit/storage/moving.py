"""Moving an installation from its SQLite file to PostgreSQL."""

import sqlalchemy as sa

from dejadit import paths, progress
from dejadit.errors import DejaditError
from dejadit.storage import schema
from dejadit.storage.database import Database

_ROWS = 5000


def move_to_postgres(url: str) -> dict[str, int]:
    """Copy every row with its id, all or none, and count them. The file stays as it is."""
    if not (paths.home() / "memories.db").exists():
        raise DejaditError(f"{paths.home()} has no memories.db to move. Check DEJADIT_HOME.")
    old, new, counts = Database(paths.home()), Database(paths.home(), url or "?"), {}
    with (
        old.write() as source,
        new.write() as target,
    ):  # Writers wait, so the copy is of one moment.
        tables = schema.metadata.sorted_tables
        if any(
            target.execute(sa.select(1).select_from(table).limit(1)).first() for table in tables
        ):
            raise DejaditError(f"{new.name} already holds data. Move into an empty database.")
        for table in tables:
            counts[table.name] = source.execute(
                sa.select(sa.func.count()).select_from(table)
            ).scalar_one()
            rows = source.execute(table.select()).mappings()
            with progress.task(f"Copying {table.name}", counts[table.name]) as advance:
                while part := rows.fetchmany(1 if table is schema.uploads else _ROWS):
                    target.execute(table.insert(), [dict(row) for row in part])
                    advance(len(part))
        # From SQLite's own counters: the id of a deleted row must never be used again.
        for name, last in source.exec_driver_sql(
            "SELECT name, seq FROM sqlite_sequence WHERE seq > 0"
        ):
            target.execute(
                sa.select(sa.func.setval(sa.func.pg_get_serial_sequence(name, "id"), last))
            )
    return counts
