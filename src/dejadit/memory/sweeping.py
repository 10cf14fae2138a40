"""Deleting this machine's derived data for memories that were deleted on another."""

import re
import shutil

import sqlalchemy as sa

from dejadit.memory.state_cache import StateCache
from dejadit.storage.database import Database
from dejadit.storage.schema import memories


def sweep(database: Database) -> None:
    indexes = database.folder / "indexes"
    here = {*(path.name for path in indexes.glob("*")), *StateCache(database.folder, "").scopes()}
    alive = {uid for (uid,) in database.rows(sa.select(memories.c.uid))}
    for uid in filter(re.compile("[0-9a-f]{32}").fullmatch, here - alive):
        shutil.rmtree(indexes / uid, ignore_errors=True)
        StateCache(database.folder, uid).clear()
