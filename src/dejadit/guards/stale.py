"""A name that a match copied from its source, where the input has another."""

from collections.abc import Iterator

import regex

from dejadit.guards.base import Fault, Pair, Remedy, Severity
from dejadit.text.words import START, whole_word

# An identifier, an acronym, or a capitalised word inside a sentence.
_NAME = regex.compile(
    rf"{START}\p{{LC}}[\p{{LC}}\d_]*[\p{{Lu}}_][\p{{LC}}\d_]*|(?<=[\w,] )\p{{Lu}}\p{{Ll}}{{2,}}"
)


def find(pair: Pair) -> Iterator[Fault]:
    source, target = pair.source.text, pair.target.text
    ours = _NAME.findall(source) if pair.matches else []
    theirs = {name for match in pair.matches if ours for name in _NAME.findall(match.source)}
    strangers = sorted(name for name in theirs.difference(ours) if name in target)
    if not strangers or all(_search(name, target) for name in ours):
        return
    for name in strangers:
        if (found := _search(name, target)) and not _search(name.lower(), source.lower()):
            # A name may have a translation, so the model chooses what stands in its place.
            message = f"{name!r} is the match's, not the input's."
            yield Fault("stale", message, Severity.MAJOR, Remedy.PIN, found.span())


def _search(name: str, text: str) -> "regex.Match[str] | None":
    return regex.search(whole_word(name), text)
