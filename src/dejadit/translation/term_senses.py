"""Which word of an output translates a glossary's term, and whether it has the term's sense.

Given the term alone, the model prefers its own word to the glossary's by some margin. A sentence
that uses the term in its usual sense leaves that margin much as it is. "File a complaint" makes it
far wider.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dejadit.arrays import starts_of
from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Request
from dejadit.decoding.scoring import along, scores_of
from dejadit.guards.base import Fault
from dejadit.models.runtime.interface import Tokens
from dejadit.text.stand_ins import Protected
from dejadit.text.stems import common_words

# In log-probability. Where one word has a capital and the other has none, less will do.
_WIDER, _WIDER_IN_OTHER_CASE = 8.5, 3.5
_ATTENDED, _MINOR, _SHORTEST_PART = 3, 8, 4
_ENDINGS = (1, 2)  # In letters.

Span = tuple[int, int]  # Of output tokens.


class Rendering(NamedTuple):
    span: Span
    is_other_sense: bool


def rendering(
    codec: Codec, request: Request, tokens: Tokens, words: Mapping[Span, bool], term: Fault
) -> Rendering:
    """The likeliest word for the term alone. `words` says of each whether it attended to it."""
    spelt = {span: codec.spell(tokens[slice(*span)]) for span in words}
    parts = [
        (span, part)
        for span, pieces in spelt.items()
        for part in (_parts(pieces) if words[span] else ["".join(pieces).strip()])
    ]
    alone = codec.request(term.source, codec.lead_for(Protected(term.source, term.source)))
    scores = _scores(codec, alone, (), [*(part for _, part in parts), *term.wanted])
    ranked = zip(scores, (span for span, _ in parts), strict=False)
    priors = {
        span: _ATTENDED * words[span] - _MINOR * _is_minor(codec, "".join(pieces), span)
        for span, pieces in spelt.items()
    }
    own, (start, end) = max(ranked, key=lambda each: each[0] + priors[each[1]])
    if " " in term.source:  # Two words leave little doubt.
        return Rendering((start, end), False)
    said, *wanted = _scores(
        codec, request, tokens[:start], [codec.text(tokens[start:end]), *term.wanted]
    )
    widening = (said - max(wanted)) - (own - max(scores[len(parts) :]))
    word = codec.text(tokens[start:end])
    other_case = start > 0 and all(word[:1].islower() != text[:1].islower() for text in term.wanted)
    return Rendering((start, end), widening > (_WIDER_IN_OTHER_CASE if other_case else _WIDER))


def _is_minor(codec: Codec, word: str, span: Span) -> bool:
    """An article is likely whatever the source, and looks at its noun as much as that does."""
    word = word.strip() if span[0] else word.strip().lower()
    return len(word) < _SHORTEST_PART and word in common_words(codec.languages.target)


def _parts(pieces: Sequence[str]) -> list[str]:
    """The word, itself without an ending, and the heads and tails that it may be a compound of."""
    cuts = [("".join(pieces[:n]).strip(), "".join(pieces[n:]).strip()) for n in range(len(pieces))]
    whole = cuts[0][1]
    halves = (half for cut in cuts if min(map(len, cut)) >= _SHORTEST_PART for half in cut)
    bare = (whole[:-n] for n in _ENDINGS if len(whole) - n >= _SHORTEST_PART)
    return [whole, *bare, *(half.capitalize() if whole.istitle() else half for half in halves)]


def _scores(codec: Codec, request: Request, before: Tokens, texts: Sequence[str]) -> list[float]:
    given = [[*before, *codec.tokenizer.target.encode(text)] for text in texts]
    view = along(codec, [request] * len(given), given)
    scores, starts = (
        scores_of(view, [t for each in given for t in each]),
        starts_of(list(map(len, given))),
    )
    return [float(scores[a + len(before) : b].sum()) for a, b in itertools.pairwise(starts)]
