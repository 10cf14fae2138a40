"""A word that one of the user's rules requires or forbids."""

from collections.abc import Iterator

from dejadit.formats.sensitive import contains
from dejadit.guards.base import Fault, Pair


def find(pair: Pair) -> Iterator[Fault]:
    for rule in pair.sensitive:
        for breach in (
            rule.faults(pair.target.text) if contains(pair.source.text, rule.source) else ()
        ):
            yield Fault("sensitive", f"For {rule.source!r}, {breach}.")
