"""A translation that departs from a memory's own terms."""

from collections.abc import Iterator

from dejadit.guards.base import Fault, Pair


def find(pair: Pair) -> Iterator[Fault]:
    ruled = [use.source for use in pair.uses]  # A glossary outranks the memory.
    for use in pair.habits:
        if not (use.met_in(pair.target.text) or any(use.source in source for source in ruled)):
            yield Fault("wording", f"The memory has {use.targets[0]!r} for {use.source!r}.")
