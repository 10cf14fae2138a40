"""Numbers that are missing or changed, or that come from a match."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from dejadit.guards.base import Fault, Pair, Remedy, Severity
from dejadit.memory.unit import Match
from dejadit.text import placeholders

_NUMBER = regex.compile(r"\d+(?:(?P<separator>[.,'’\xa0\u202f ])\d{3}(?!\d))*")
_SPELT_OUT = frozenset(map(str, range(13)))  # A translation may write these as words.


class _Number(NamedTuple):
    value: str  # In ASCII digits, without the separators of any locale.
    found: "regex.Match[str]"


def find(pair: Pair) -> Iterator[Fault]:
    if not (ours := _numbers(pair.source.text)) + (written := _numbers(pair.target.text)):
        return
    stale = [*_stale(ours, written, pair.matches), *_swapped(ours, written, pair.matches)]
    yield from stale or _changed(_values(ours), _values(written), pair.matches)


def _numbers(text: str) -> list[_Number]:
    codes = [found.span() for found in placeholders.locate(text)]
    return [
        _Number("".join(str(int(c)) for c in found[0] if c.isdecimal()).lstrip("0") or "0", found)
        for found in _NUMBER.finditer(text, concurrent=False)
        if not any(start <= found.start() < end for start, end in codes)
    ]


def _values(numbers: Sequence[_Number]) -> list[str]:
    return [number.value for number in numbers]


def _changed(ours: list[str], written: list[str], matches: Sequence[Match]) -> Iterator[Fault]:
    missing, added = set(ours).difference(written), set(written).difference(ours)
    spelt = missing & _SPELT_OUT
    if added <= {"0", *(str(int(hour) + 12) for hour in spelt)}:  # The 24-hour clock.
        missing -= spelt
    for match in matches if missing else ():  # It may spell out larger ones, too.
        missing -= {*_values(_numbers(match.source))} - {*_values(_numbers(match.target))}
    for number in sorted(missing):
        remedy = Remedy.RETRY if matches and number not in _SPELT_OUT else Remedy.WARN
        yield Fault("numbers", f"The number {number} is missing.", remedy=remedy)
    for number in sorted(added):
        if missing or (len(number) > 2 and number.rstrip("0") != "1"):
            yield Fault("numbers", f"The number {number} is not in the source.")


def _stale(ours: list[_Number], written: list[_Number], matches: Sequence[Match]) -> list[Fault]:
    """A number that only a match has, while one of the input's is missing."""
    lost = [number for number in ours if number.value not in _values(written)]
    theirs = {n.value for match in matches if lost for n in _numbers(match.source)}
    strangers = theirs.difference(_values(ours))
    return [_replacing(number, lost[0]) for number in written if number.value in strangers]


def _swapped(ours: list[_Number], written: list[_Number], matches: Sequence[Match]) -> list[Fault]:
    """The best match's numbers in its own order, where the input has the same ones in another."""
    own, said = _values(ours), _values(written)
    theirs = _values(_numbers(matches[0].source)) if matches and len(own) > 1 else own
    if own == theirs or not sorted(set(own)) == sorted(own) == sorted(theirs):
        return []
    if said == _values(_numbers(matches[0].target)):
        right = dict(zip(theirs, ours, strict=True))
        return [
            _replacing(n, right[n.value]) for n in written if right.get(n.value, n).value != n.value
        ]
    # One has been put right, and now stands twice.
    twice = (number for n, number in enumerate(written) if number.value in said[:n])
    return list(map(_replacing, twice, (number for number in ours if number.value not in said)))


def _replacing(wrong: _Number, right: _Number) -> Fault:
    """The wrong number shows how the target's language groups digits."""
    wanted = regex.sub(r"\D", wrong.found["separator"] or "", right.found[0])
    message = f"The number {wrong.value} is the match's, where the input has {right.value}."
    return Fault("numbers", message, Severity.MAJOR, Remedy.PIN, wrong.found.span(), [wanted])
