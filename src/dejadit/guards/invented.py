"""A label that the model has made into something else."""

from collections.abc import Iterator

from dejadit.guards.base import Fault, Pair, Remedy, Severity
from dejadit.text.words import weight


def find(pair: Pair) -> Iterator[Fault]:
    """A person may need many words for one, so this judges only the model on its own."""
    trace, source, target = pair.trace, pair.source.text, pair.target.text
    if trace and not pair.matches and weight(target) > 3 * weight(source) + 12:
        message = "The translation is much longer than the source."
        yield Fault("invented", message, Severity.MAJOR, Remedy.RETRY)
