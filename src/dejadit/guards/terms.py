"""A glossary's term that is missing, or a forbidden one that is used."""

from collections.abc import Iterator

from dejadit.guards.base import Fault, Pair, Remedy


def find(pair: Pair) -> Iterator[Fault]:
    text = pair.target.text
    for use in pair.uses:
        offence = use.offence_in(text)
        span = offence.span() if offence else None
        if not use.met_in(text):
            known = [
                t for t in use.targets if any(t.lower() in m.target.lower() for m in pair.matches)
            ]
            yield Fault(
                "terms",
                f"The glossary has {' or '.join(map(repr, use.targets))} for {use.source!r}.",
                remedy=Remedy.WARN if use.is_other_word_in(text) else Remedy.PIN,
                span=span,
                wanted=known or use.targets,
                source=use.source,
                inflects=not use.keep,
            )
        if span:
            message = f"The glossary forbids {text[slice(*span)]!r}."
            yield Fault("terms", message, remedy=Remedy.PIN, span=span)
