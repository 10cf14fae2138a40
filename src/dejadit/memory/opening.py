"""Finding a memory by name, or creating it, and checking its languages."""

from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa

from dejadit.errors import DejaditError, NotFound
from dejadit.memory.importing import declared_languages
from dejadit.memory.store import Store, list_memories
from dejadit.storage.database import Database, check_name
from dejadit.text import languages
from dejadit.text.languages import Languages


def find(
    database: Database,
    connection: sa.Connection,
    owner: str,
    name: str,
    source: str | None,
    target: str | None,
) -> Store | None:
    check_name(name)
    store = Store.find(database, connection, owner, name)
    if store:
        check_languages(store, source, target)
    return store


def find_or_create(
    database: Database,
    connection: sa.Connection,
    owner: str,
    name: str,
    source: str | None,
    target: str | None,
    files: Sequence[Path],
) -> Store:
    if store := find(database, connection, owner, name, source, target):
        return store
    source, target = declared_languages(files, source, target)
    if not (source and target):
        raise DejaditError(f"{files[0]} does not settle the languages. Give --from and --to.")
    pair = Languages(languages.normalise(source), languages.normalise(target))
    if pair.source == pair.target:
        raise DejaditError(f"Source and target are both {pair.source}. Give two languages.")
    store = Store.create(database, connection, owner, name, pair)
    check_languages(store, *pair)
    return store


def serves(pair: Languages, source: str | None, target: str | None) -> bool:
    return all(map(languages.compatible, (source or pair.source, target or pair.target), pair))


def check_languages(store: Store, source: str | None, target: str | None) -> None:
    if not serves(store.languages, source, target):
        wanted = Languages(source or store.languages.source, target or store.languages.target)
        raise DejaditError(
            f"Memory {store.name!r} goes from {store.languages}, not {wanted}. "
            "Use those languages, or another memory."
        )


def unknown(database: Database, owner: str, name: str) -> DejaditError:
    names = ", ".join(info.name for info in list_memories(database, owner)[:20])
    return NotFound(
        f"There is no memory {name!r}{f' (there are: {names})' if names else ''}. Create it with "
        "`dejadit memory import`, or with `dejadit memory add` and --from and --to."
    )
