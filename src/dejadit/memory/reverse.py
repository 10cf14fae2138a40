"""A memory read from its target language to its source language."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sqlalchemy as sa

from dejadit.errors import DejaditError
from dejadit.formats.entry import Entry
from dejadit.memory.store import Store
from dejadit.memory.unit import Unit, source_key
from dejadit.storage.schema import units


class ReversedStore(Store):
    """The same rows. It has an index of its own, and adds units the right way round."""

    source_column = units.c.target

    def by_id(self, ids: Iterable[int]) -> dict[int, Unit]:
        """Never one that a later translation of its source has superseded."""
        found = super().by_id(ids)
        rivals = self.by_source_key(source_key(unit.source.text) for unit in found.values())
        in_order = sorted(rivals, key=lambda unit: (unit.changed, unit.id))
        newest = {(unit.source.text, unit.context): unit.target.text for unit in in_order}
        return {
            number: _turned(unit)
            for number, unit in found.items()
            if newest.get((unit.source.text, unit.context)) == unit.target.text
        }

    def units(self, after: int = 0, with_sentences: bool = False) -> Iterator[Unit]:
        return map(_turned, super().units(after, with_sentences))

    def entries(self, with_dates: bool = True) -> Iterator[Entry]:
        for entry in super().entries(with_dates):
            sides = {"source": "target", "target": "source"}
            details = {sides.get(key, key): value for key, value in entry.details.items()}
            yield replace(entry, source=entry.target, target=entry.source, details=details)

    def confirm(self, entry: Entry, replacing: int | None = None) -> int:
        return super().confirm(replace(entry, source=entry.target, target=entry.source), replacing)

    def insert(
        self, connection: sa.Connection, entries: Iterable[Entry], file: str, batch: int = 0
    ) -> int:
        raise DejaditError("A memory imports in its own direction only.")


def _turned(unit: Unit) -> Unit:
    return replace(unit, source=unit.target, target=unit.source)
