"""The disk cache of what models have computed for units. All memories share one size limit."""

import logging
import os
import sqlite3
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.iterables import chunks

_DEFAULT_LIMIT_MB = 2000
_SETUP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS states (scope TEXT, key BLOB, value BLOB, UNIQUE (scope, key));
"""
_USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DROP_OLDEST = "DELETE FROM states WHERE rowid IN (SELECT rowid FROM states ORDER BY 1 LIMIT 16)"
_log = logging.getLogger(__name__)


class _Connections(list[sqlite3.Connection]):
    """The idle ones, which all memories of a data folder share."""


_pools: weakref.WeakValueDictionary[Path, _Connections] = weakref.WeakValueDictionary()


def limit_bytes() -> int:
    setting = os.environ.get("DEJADIT_CACHE_MB") or str(_DEFAULT_LIMIT_MB)
    if not setting.isdecimal():
        raise DejaditError(f"DEJADIT_CACHE_MB is {setting!r}. Set it to a number of megabytes.")
    return int(setting) * 1_000_000


class StateCache:
    """One memory's part of the cache. A failing cache costs time, never a translation."""

    def __init__(self, folder: Path, scope: str) -> None:
        self._path = folder / "states.db"
        self.scope = scope
        self._idle = _pools.setdefault(self._path, _Connections())
        self.failure: sqlite3.Error | None = None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}

        def read(connection: sqlite3.Connection) -> None:
            for batch in chunks(keys, 900):
                marks = ",".join("?" * len(batch))
                query = f"SELECT key, value FROM states WHERE scope = ? AND key IN ({marks})"
                found.update(connection.execute(query, [self.scope, *batch]))

        self._attempt(read)
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """Store the values, and drop the oldest entries that no longer fit."""
        limit = limit_bytes()

        def write(connection: sqlite3.Connection) -> None:
            rows = [(self.scope, key, value) for key, value in values.items()]
            connection.executemany("INSERT OR REPLACE INTO states VALUES (?, ?, ?)", rows)
            while connection.execute(_USED_BYTES).fetchone()[0] > limit:
                if not connection.execute(_DROP_OLDEST).rowcount:
                    break
            connection.commit()

        self._attempt(write)

    def used_share(self) -> float:
        """Of the limit, by all memories together. A failing cache counts as full."""
        sizes: list[int] = []
        self._attempt(lambda connection: sizes.extend(connection.execute(_USED_BYTES).fetchone()))
        return sizes[0] / max(limit_bytes(), 1) if sizes and not self.failure else 1

    def clear(self) -> None:
        def delete(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM states WHERE scope = ?", [self.scope])
            connection.commit()
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        self._attempt(delete)

    def scopes(self) -> list[str]:
        """Of the whole cache."""
        rows: list[tuple[str]] = []
        self._attempt(lambda c: rows.extend(c.execute("SELECT DISTINCT scope FROM states")))
        return [scope for (scope,) in rows]

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> None:
        try:
            connection = self._connect()
            work(connection)
            self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            self._idle.clear()
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                for ending in ("", "-wal", "-shm"):
                    with suppress(OSError):
                        Path(f"{self._path}{ending}").unlink()
            elif not self.failure:
                self.failure = error
                _log.warning(
                    "Cannot use the cache %s (%s); going on without it.", self._path, error
                )

    def _connect(self) -> sqlite3.Connection:
        with suppress(IndexError):
            return self._idle.pop()
        connection = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
        connection.executescript(_SETUP)
        return connection
