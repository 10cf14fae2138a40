"""Inline codes as the words that OPUS-CAT's plug-ins send, with a space on each side."""

import itertools
from dataclasses import replace

import regex

from dejadit.text.segment import Code, CodeKind, Segment, build

_KINDS = {
    "TAGPAIRSTART": CodeKind.OPEN,
    "TAGPAIREND": CodeKind.CLOSE,
    "PLACEHOLDER": CodeKind.STANDALONE,
}
_WORD = regex.compile(rf" ?\b({'|'.join(_KINDS)})\b ?")
_JOINED = regex.compile(r"\w\w")


def read(text: str) -> Segment:
    """A half of a pair that has no other half is a code on its own."""
    parts: list[str | Code] = []
    opened, ids = list[int](), itertools.count(1)
    for n, piece in enumerate(_WORD.split(text)):
        kind = _KINDS[piece] if n % 2 else None
        if kind is CodeKind.CLOSE and opened:
            first = parts[at := opened.pop()]
            assert isinstance(first, Code)
            parts[at] = replace(first, kind=CodeKind.OPEN)
            parts.append(replace(first, kind=kind, data=piece))
        else:
            opened += [n] * (kind is CodeKind.OPEN)
            parts.append(Code(0, CodeKind.STANDALONE, next(ids), "", piece) if kind else piece)
    return build(parts)


def write(segment: Segment) -> str:
    """The plug-in finds only whole words, and keeps most spaces. So few are added."""
    texts = [text for p in segment.parts() if (text := p if isinstance(p, str) else p.data)]
    return "".join(
        " " * bool(_JOINED.match(before[-1:] + text[0])) + text
        for before, text in itertools.pairwise(["", *texts])
    )
