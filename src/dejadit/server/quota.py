"""How much each tenant may store."""

import threading
import time
from collections.abc import Iterable

import sqlalchemy as sa

from dejadit.errors import TooLarge
from dejadit.server.settings import MAX_COLLECTIONS
from dejadit.storage.database import Database
from dejadit.storage.schema import glossaries, jobs, memories, segments, terms, units, uploads

_ROW_BYTES = 150  # What a row takes besides its text.
_FRESH_SECONDS, _RECOUNT_SECONDS = 600, 1
_size = sa.func.length


def _stored(rows: sa.Table, owners: sa.Table, size: sa.ColumnElement[int]) -> sa.Executable:
    total = sa.select(sa.func.coalesce(sa.func.sum(size + _ROW_BYTES), 0))
    return total.select_from(rows.join(owners)).where(owners.c.owner == sa.bindparam("owner"))


_SIZES = (
    _stored(
        units, memories, _size(units.c.source) + _size(units.c.target) + _size(units.c.context)
    ),
    _stored(terms, glossaries, _size(terms.c.source) + _size(terms.c.target)),
    _stored(uploads, jobs, _size(uploads.c.content)),
    _stored(segments, jobs, sa.func.coalesce(_size(sa.cast(segments.c.result, sa.Text)), 0)),
)
_COUNTS = [
    sa.select(sa.func.count()).where(table.c.owner == sa.bindparam("owner"))
    for table in (memories, glossaries)
]


class Quota:
    """Counting reads all of a tenant's rows, so between counts it adds up what is sent."""

    def __init__(self, database: Database, megabytes: int) -> None:
        self._database, self._limit = database, megabytes * 10**6
        self._used: dict[str, tuple[int, float]] = {}
        self._lock = threading.Lock()

    def charge(self, tenant: str, size: int) -> None:
        """The installation's own data has no limit."""
        if not tenant:
            return
        used, counted = self._used.get(tenant, (0, -float("inf")))
        if time.monotonic() - counted > (
            _RECOUNT_SECONDS if used + size > self._limit else _FRESH_SECONDS
        ):
            used = self._total(_SIZES, tenant)
            with self._lock:
                self._used[tenant] = used, time.monotonic()
        if used + size > self._limit or self._total(_COUNTS, tenant) > MAX_COLLECTIONS:
            raise TooLarge(
                f"You may store {self._limit // 10**6:,} MB, in {MAX_COLLECTIONS:,} memories and "
                "glossaries. Delete some files or memories."
            )
        with self._lock:
            used, counted = self._used[tenant]
            self._used[tenant] = used + size, counted

    def _total(self, queries: Iterable[sa.Executable], tenant: str) -> int:
        return sum(int(self._database.rows(query, owner=tenant)[0][0]) for query in queries)
