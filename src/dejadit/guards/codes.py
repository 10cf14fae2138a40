"""Tags, placeholders and accelerators that are missing, added or out of order."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from dejadit.guards.base import Fault, Pair, Remedy, Severity
from dejadit.text import markup, placeholders
from dejadit.text.segment import Segment

_HARMLESS = regex.compile(rf"{placeholders.ADDRESS}|&#?\w+;|%%|`.*`")
_LONE_PERCENT = regex.compile(
    rf"(?:{placeholders.OPAQUE}|{placeholders.PRINTF.pattern})(*SKIP)(*FAIL)|(?<!\d ?)%"
)
_VARIABLE = regex.compile(rf"{placeholders.BRACKETED}|{placeholders.PRINTF.pattern}")
_Item = tuple[str, tuple[int, int] | None]  # Its name, and its place in the text.


def find(pair: Pair) -> Iterator[Fault]:
    source, target = pair.source, pair.target
    yield from _differences(_tags(source), _tags(target))
    ours, theirs = _placeholders(source.text, pair), _placeholders(target.text, pair)
    if pair.is_draft and ours and not _LONE_PERCENT.search(source.text):
        theirs += [("%", found.span()) for found in _LONE_PERCENT.finditer(target.text)]
    yield from _differences(ours, theirs)
    wanted, given = (placeholders.in_argument_order(side.text) for side in (source, target))
    if wanted != given and sorted(wanted) == sorted(given):
        yield Fault(
            "codes", "The placeholders are in another order, and have no numbers.", breaks=True
        )
    if _is_partly_numbered(target.text) and not _is_partly_numbered(source.text):
        yield Fault("codes", "Only some of the placeholders have numbers.", breaks=True)
    if source.is_nested() and not target.is_nested():
        yield Fault("codes", "The tags are not well nested.", breaks=True)
    key = markup.take_accelerator(source.text)[1]
    if key and key[0] not in target.text:
        yield Fault("codes", f"The accelerator {key} is missing.")


def _is_partly_numbered(text: str) -> bool:
    if not placeholders.has_positions(text):
        return False
    return not all(map(placeholders.has_positions, placeholders.PRINTF.findall(text)))


def _tags(segment: Segment) -> list[_Item]:
    return [(c.data if c.id < 0 else f"The {c.kind} code {c.id}", None) for c in segment.codes]


def _placeholders(text: str, pair: Pair) -> list[_Item]:
    """A finished text may number its arguments, as in "%2$s". A model must copy them."""
    return [
        (found[0] if pair.is_draft else placeholders.unnumbered(found[0]), found.span())
        for found in placeholders.locate(text, pair.stand_ins)
    ]


def _differences(source: Sequence[_Item], target: Sequence[_Item]) -> Iterator[Fault]:
    """A missing one belongs in the place of an added one, where there is one."""
    missing, added = Counter(name for name, _ in source), []
    for item in target:
        missing[item[0]] -= 1
        if missing[item[0]] < 0:
            added.append(item)
    for name, stranger in itertools.zip_longest(missing.elements(), added):
        other, span = stranger or ("", None)
        clauses = [name and f"{name} is missing.", other and f"{other} is not in the source."]
        message, wanted = " ".join(filter(None, clauses)), [name] if name else []
        breaks = not _is_harmless(name or "", other)
        yield Fault(
            "codes", message, Severity.MAJOR, Remedy.PIN, span, wanted, name or "", breaks=breaks
        )


def _is_harmless(missing: str, added: str) -> bool:
    """A count may be spelt out, and an address or a tag's attributes may be the language's own."""
    if not added and placeholders.COUNT.fullmatch(missing):
        return True
    if missing.startswith("<") and missing.split()[:1] == added.split()[:1]:
        return _variables(missing) == _variables(added)
    return all(map(_HARMLESS.fullmatch, filter(None, (missing, added))))


def _variables(tag: str) -> list[str]:
    return sorted(_VARIABLE.findall(tag))
