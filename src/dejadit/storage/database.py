"""Connections to the SQL store, SQLite or PostgreSQL, which is migrated when it is first opened."""

import os
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock

from dejadit import paths
from dejadit.errors import DejaditError, Unavailable, needs_extra
from dejadit.storage import schema

_MAX_NAME = 200
_WAIT_SECONDS = 600  # A writer queues behind another's import, which can take minutes.
_MIGRATION_LOCK = 0x64656A61
_shared: weakref.WeakValueDictionary[tuple[Path, str], "Database"] = weakref.WeakValueDictionary()
_opening = threading.Lock()

_Row = TypeVar("_Row")


class Database:
    def __init__(self, folder: Path, url: str = "") -> None:
        """Derived data goes to `folder`, as does the SQLite file when there is no `url`."""
        self.folder = folder
        self.path = folder / "memories.db"
        self.is_sqlite = not url
        # SQLite's own waiting is by polling, which lets a busy writer starve the others.
        self._writing: AbstractContextManager[object] = nullcontext() if url else threading.Lock()
        self._engine = _postgres_engine(url) if url else _sqlite_engine(self.path)
        weakref.finalize(self, self._engine.dispose)
        self.name = self._engine.url.set(query={}).render_as_string() if url else str(self.path)
        if self._revision() != schema.REVISION:
            with FileLock(folder / "migration.lock"):
                self._migrate()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            # Only the first line: PostgreSQL quotes a failing row in the others.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            advice = (
                "Check the disk's free space and the file's permissions; if it is damaged, "
                "restore it from a backup."
                if self.is_sqlite
                else "Check that the server is up, and DEJADIT_DATABASE."
            )
            raise Unavailable(f"Cannot use {self.name}: {cause}. {advice}") from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, committed only if the block succeeds."""
        with self._writing, self.read() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def rows(self, query: sa.Executable, **values: object) -> list[Any]:
        with self.read() as connection:
            return list(connection.execute(query, values))

    def typed(
        self, kind: Callable[..., _Row], query: sa.Executable, **values: object
    ) -> list[_Row]:
        return [kind(**row._mapping) for row in self.rows(query, **values)]

    def upsert(self, table: sa.Table) -> Any:
        """An INSERT that takes an ON CONFLICT clause."""
        if self.is_sqlite:
            from sqlalchemy.dialects import sqlite

            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def forget_deleted(self) -> None:
        """Empty the write-ahead log, which still holds the text of what was deleted."""
        if self.is_sqlite:
            with self._writing, self.read() as connection:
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

        if self.is_sqlite:
            with self.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        settings = config.Config()
        settings.set_main_option("script_location", "dejadit.storage:migrations")
        with self.write() as connection, _opening:  # Alembic's context is global.
            if not self.is_sqlite:  # Replicas on other machines may start at the same time.
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                raise DejaditError(
                    f"{self.name} was written by a newer dejadit. Upgrade dejadit to open it."
                ) from error


def _sqlite_engine(path: Path) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
        pool_size=8,
        max_overflow=-1,
        hide_parameters=True,  # Users' text stays out of error messages.
    )
    sa.event.listen(engine, "connect", _configure)
    return engine


def _postgres_engine(url: str) -> sa.Engine:
    if not url.startswith(("postgresql://", "postgres://")):
        raise DejaditError("A database's address looks like postgresql://user:password@host/name.")
    try:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
    except (sa.exc.ArgumentError, ValueError) as error:
        raise DejaditError("The database's address cannot be read. Check its port.") from error
    with needs_extra("postgres", "PostgreSQL"):
        return sa.create_engine(
            address,
            connect_args={"connect_timeout": 10},
            pool_size=8,
            max_overflow=8,
            pool_pre_ping=True,  # A restart of the server then costs no request.
            hide_parameters=True,
        )


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA cache_size = -16384")
    connection.execute("PRAGMA journal_size_limit = 67108864")


def home_database() -> Database:
    """The installation's store. All who use it at one time share its connections."""
    key = (paths.home(), os.environ.get("DEJADIT_DATABASE", ""))
    return _shared.get(key) or _shared.setdefault(key, Database(*key))


def scratch_database() -> Database:
    """One that is deleted with its object."""
    database = Database(Path(tempfile.mkdtemp(prefix="dejadit-")))
    weakref.finalize(database, shutil.rmtree, database.folder, ignore_errors=True)
    return database


def owner_for(tenant: str | None) -> str:
    """Whose memories and glossaries are meant. The installation's own have the empty name."""
    return os.environ.get("DEJADIT_TENANT", "") if tenant is None else tenant


def check_name(name: str) -> None:
    if not name.strip() or len(name) > _MAX_NAME or not name.isprintable():
        raise DejaditError(f"A name needs 1 to {_MAX_NAME} printable characters.")
