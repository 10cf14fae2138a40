"""A translation that leaves out much of its source."""

from collections.abc import Iterator

from dejadit.guards.base import LAST_RESORT, Fault, Pair, Remedy, Severity, Trace
from dejadit.text.words import has_letters, weight

_GAP_TOKENS, _GAP_SHARE, _LONG = 12, 0.25, 60


def find(pair: Pair) -> Iterator[Fault]:
    source, target = pair.source.text, pair.target.text
    if pair.trace and not has_letters(target):
        message = f"{LAST_RESORT} the model gave no translation, so the source was kept."
        yield Fault("dropped", message, Severity.FATAL, Remedy.RETRY)
    elif pair.trace and _skips(pair.trace):
        yield Fault("dropped", "Part of the source was passed over.", remedy=Remedy.HALVE)
    elif weight(target) < 0.5 * weight(source) - 5 or (source.strip() and not target.strip()):
        message = "The translation is much shorter than the source."
        yield Fault("dropped", message, remedy=Remedy.RETRY)


def _skips(trace: Trace) -> bool:
    length = trace.source_length
    # In a long list, attention is too unsure of its place to show a gap.
    shrunk = length >= _LONG and trace.target_length < (1 - _GAP_SHARE) * length
    return shrunk or trace.longest_gap >= max(_GAP_TOKENS, _GAP_SHARE * length)
