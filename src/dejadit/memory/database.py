"""Connections to the SQL store, which is migrated when it is first opened."""

import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from dejadit.errors import DejaditError
from dejadit.memory import schema

_MAX_NAME = 200
_WAIT_SECONDS = 600  # A writer queues behind another's import, which can take minutes.


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "memories.db"
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,  # Users' text stays out of error messages.
        )
        sa.event.listen(self._engine, "connect", _configure)
        if self._revision() != schema.REVISION:
            with FileLock(folder / "migration.lock"):
                self._migrate()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            raise DejaditError(
                f"Cannot use {self.path}: {error.orig}. Check the disk's free space and the "
                "file's permissions; if it is damaged, restore it from a backup."
            ) from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, committed only if the block succeeds."""
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def forget_deleted(self) -> None:
        """Empty the write-ahead log, which still holds the text of what was deleted."""
        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _revision(self) -> str | None:
        with self.read() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def _migrate(self) -> None:
        from alembic import command, config, util

        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        settings = config.Config()
        settings.set_main_option("script_location", "dejadit.memory:migrations")
        with self.write() as settings.attributes["connection"]:
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                raise DejaditError(
                    f"{self.path} was written by a newer dejadit. Upgrade dejadit to open it."
                ) from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA cache_size = -32768")
    connection.execute("PRAGMA journal_size_limit = 67108864")


def scratch_database() -> Database:
    """One that is deleted with its object."""
    database = Database(Path(tempfile.mkdtemp(prefix="dejadit-")))
    weakref.finalize(database, shutil.rmtree, database.folder, ignore_errors=True)
    return database


def check_name(name: str) -> None:
    if not name.strip() or len(name) > _MAX_NAME or not name.isprintable():
        raise DejaditError(f"A name needs 1 to {_MAX_NAME} printable characters.")
