"""The server's API keys. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from dejadit.errors import DejaditError, NotFound
from dejadit.storage import schema
from dejadit.storage.database import Database, check_name
from dejadit.storage.schema import keys
from dejadit.storage.times import now

_BY_DIGEST = keys.select().where(keys.c.digest == sa.bindparam("digest"), ~keys.c.revoked)
_ANY = sa.select(keys.c.id).limit(1)


@dataclass(frozen=True)
class Grant:
    """What a key allows: its tenant's own memories and glossaries, and those that it names."""

    tenant: str
    read_only: bool = False
    memories: Sequence[int] = ()
    glossaries: Sequence[int] = ()


@dataclass(frozen=True)
class KeyInfo:
    id: int
    tenant: str
    access: str
    memories: str


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        tenant: str,
        memories: Sequence[str] = (),
        glossaries: Sequence[str] = (),
        read_only: bool = False,
    ) -> str:
        check_name(tenant)
        key = "dj_" + secrets.token_hex(24)
        row = {"digest": _digest(key), "owner": tenant, "read_only": read_only, "revoked": False}
        with self._database.write() as connection:
            named = {
                table.name: [_id_for(connection, table, tenant, name, read_only) for name in names]
                for table, names in ((schema.memories, memories), (schema.glossaries, glossaries))
            }
            connection.execute(keys.insert().values(created=now(), **row, **named))
        return key

    def grant(self, key: str) -> Grant | None:
        rows = self._database.rows(_BY_DIGEST, digest=_digest(key))
        return next((Grant(r.owner, r.read_only, r.memories, r.glossaries) for r in rows), None)

    def exist(self) -> bool:
        """Revoked ones count, so that revoking the last key does not open the server to all."""
        return bool(self._database.rows(_ANY))

    def all(self) -> list[KeyInfo]:
        names = dict(self._database.rows(sa.select(schema.memories.c.id, schema.memories.c.name)))
        return [
            KeyInfo(
                row.id,
                row.owner,
                "revoked" if row.revoked else "read-only" if row.read_only else "read-write",
                ", ".join(names.get(number, "(deleted)") for number in row.memories),
            )
            for row in self._database.rows(keys.select().order_by(keys.c.id))
        ]

    def revoke(self, key_or_id: str) -> None:
        is_id = key_or_id.isdecimal() and len(key_or_id) < 18
        chosen = keys.c.id == int(key_or_id) if is_id else keys.c.digest == _digest(key_or_id)
        with self._database.write() as connection:
            if not connection.execute(keys.update().where(chosen).values(revoked=True)).rowcount:
                raise NotFound("There is no such key. `dejadit keys list` shows their ids.")


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _id_for(
    connection: sa.Connection, table: sa.Table, tenant: str, name: str, read_only: bool
) -> int:
    """The tenant's own of that name, or else the installation's."""
    check_name(name)
    query = sa.select(table.c.id, table.c.owner).where(table.c.owner.in_([tenant, ""]))
    found = connection.execute(query.where(table.c.name == name)).all()
    if not found:
        raise NotFound(f"None of the {table.name} is called {name!r}. Import it first.")
    number, owner = max(found, key=lambda row: row.owner)
    others = sa.select(keys.c.owner, keys.c.read_only, keys.c[table.name]).where(
        keys.c.owner != tenant
    )
    for other, only_reads, ids in () if owner else connection.execute(others):
        if number in ids and not (only_reads and read_only):
            raise DejaditError(
                f"Tenant {other!r} has had a key for {name!r}, so one tenant's text could reach "
                "another. Give each a copy, or share it only among read-only keys."
            )
    return int(number)
