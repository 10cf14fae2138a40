"""What a memory does as a whole, at one revision. Each is worked out when it is first needed."""

import functools
from typing import TYPE_CHECKING

from dejadit.memory.store import Store
from dejadit.memory.unit import Unit
from dejadit.text.address import Form, usual_form
from dejadit.text.stems import content_stems

if TYPE_CHECKING:
    from dejadit.memory.search.index import Snapshot

_SAMPLED, _RECENT = 2000, 500  # Units.


class Habits:
    def __init__(self, store: Store, index: "Snapshot") -> None:
        self._store, self.index = store, index

    @functools.cached_property
    def form_of_address(self) -> Form | None:
        units = self._store.by_id(self.index.sample(_SAMPLED)).values()
        return usual_form(((u.source.text, u.target.text) for u in units), self._store.languages)

    @functools.cached_property
    def last_confirmed(self) -> dict[str, Unit]:
        """For each source stem, the newest unit with it that a person has confirmed."""
        units = self._store.by_id(self._store.confirmed_ids(_RECENT)).values()
        return {
            stem: unit
            for unit in sorted(units, key=lambda unit: unit.changed)
            for stem in content_stems(unit.source.text, self._store.languages.source)
        }
