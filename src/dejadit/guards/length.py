"""A translation that is longer than its file allows."""

from collections.abc import Iterator

from dejadit.guards.base import Fault, Pair


def find(pair: Pair) -> Iterator[Fault]:
    if pair.limit is not None and (size := len(pair.target.text)) > pair.limit:
        yield Fault("length", f"It has {size} characters, and the limit is {pair.limit}.")
