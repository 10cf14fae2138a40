"""Making the model say what it must, and not say what it must not.

A sentence is first decoded freely, which nearly always suffices. If the output breaks a rule, it is
decoded again: as before up to the place of the fault, with the right tokens pinned there, and
freely from there on, so that the model inflects them and fits the rest of the sentence to them.
"""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from dejadit.decoding.request import Output, Pin, Request
from dejadit.memory.unit import Match
from dejadit.methods.codec import Codec
from dejadit.text import placeholders
from dejadit.text.stand_ins import Protected
from dejadit.text.stems import root
from dejadit.text.terms import Use

# A number, an identifier, an acronym, or a capitalised word inside a sentence.
_NAME = regex.compile(r"\d+|\b\p{L}\w*[\p{Lu}_]\w*|(?<=[\w,] )\p{Lu}\p{Ll}{2,}")
_RETHOUGHT = 1  # Tokens before a pin that may change, so that an article can agree with it.


class Breach(NamedTuple):
    """What must be written, for which text of the source; or where something must go; or both."""

    message: str
    texts: Sequence[str] = ()
    source: str = ""
    offset: int | None = None  # In the output.
    inflects: bool = False


def breaches(
    sentence: Protected, text: str, uses: Sequence[Use], matches: Sequence[Match]
) -> list[Breach]:
    return [
        *_placeholders(sentence, text),
        *_stale(sentence, text, matches),
        *_terms(sentence, text, uses, matches),
    ]


def _placeholders(sentence: Protected, text: str) -> Iterator[Breach]:
    names = [rf"{item.text}(?!\d)" for item in sentence.stand_ins if item.made_up]
    if not names and "%" not in sentence.text + text:
        return
    pattern = regex.compile("|".join([*names, placeholders.PRINTF.pattern]))
    missing = Counter(pattern.findall(sentence.text))
    extra = []
    for found in pattern.finditer(text):
        missing[found[0]] -= 1
        extra += [found] * (missing[found[0]] < 0)
    for item, found in itertools.zip_longest(list((+missing).elements()), extra):
        texts = [item] if item else []
        yield Breach(
            "A placeholder is lost or doubled.", texts, item or "", found.start() if found else None
        )


def _stale(sentence: Protected, text: str, matches: Sequence[Match]) -> Iterator[Breach]:
    """A number or name that a match copied from its source, where the input has another."""
    if not matches:
        return
    ours, theirs = (
        _NAME.findall(sentence.text),
        {n for m in matches for n in _NAME.findall(m.source)},
    )
    lost = [name for name in ours if name not in text]
    for name in sorted(theirs.difference(ours)) if lost else ():
        found = name in text and regex.search(rf"(?<!\w){regex.escape(name)}(?!\w)", text)
        alike = [own for own in lost if own.isdigit() == name.isdigit()]
        if found and alike and (name.isdigit() or name.lower() not in sentence.text.lower()):
            # A name may have a translation, so the model chooses what stands in its place.
            texts = alike[:1] if name.isdigit() else []
            yield Breach(f"{name!r} is the match's, not the input's.", texts, "", found.start())


def _terms(
    sentence: Protected, text: str, uses: Sequence[Use], matches: Sequence[Match]
) -> Iterator[Breach]:
    for use in uses:
        if any(use.source in item.original for item in sentence.stand_ins if use.source):
            continue
        offence, met = use.offence_in(text), use.met_in(text)
        if offence or not met:
            known = [t for t in use.targets if any(t.lower() in m.target.lower() for m in matches)]
            texts = () if met else known or use.targets
            yield Breach("", texts, use.source, offence.start() if offence else None, not use.keep)


class Pinner:
    """Turns the first breach of an output into a pin."""

    def __init__(self, codec: Codec, sentence: Protected, request: Request, output: Output) -> None:
        self._codec, self._sentence, self._request, self._output = codec, sentence, request, output
        self._pieces = [codec.tokenizer.pieces[token] or "?" for token in output.tokens]
        self.text = "".join(self._pieces)
        self._settled = request.pin.end(output.tokens) if request.pin else 0

    def pin(self, found: Sequence[Breach]) -> Pin | None:
        places = [(self._place(breach), breach) for breach in found]
        places = [
            (max(at, self._settled), b) for at, b in places if b.texts or at >= self._settled - 1
        ]
        if not places:
            return None
        at, breach = min(places, key=lambda place: place[0])
        tokens = self._output.tokens
        if not breach.texts:
            earlier = (
                self._request.pin.avoid if self._request.pin and self._request.pin.at == at else ()
            )
            at += self._pieces[at : at + 1] == [" "]
            return Pin(tokens[:at], at, avoid=(*earlier, *tokens[at : at + 1]))
        spellings = [spelt for text in breach.texts for spelt in self._spellings(text, at, breach)]
        article = at and self._pieces[at - 1][:1] == " " and self._pieces[at - 1][1:].isalpha()
        free = _RETHOUGHT if breach.inflects and article and len(self._pieces[at - 1]) <= 6 else 0
        return Pin(tokens[: max(at - free, self._settled)], at, tuple(filter(None, spellings)))

    def _place(self, breach: Breach) -> int:
        """The output token at which the breach is to be mended."""
        if breach.offset is not None:
            at = bisect.bisect_right(
                list(itertools.accumulate(map(len, self._pieces))), breach.offset
            )
            return at - (at > 0 and self._pieces[at - 1] == " ")
        wanted, alignment = self._source_positions(breach.source), self._output.alignment
        hits = [n for n in range(self._settled, len(alignment)) if alignment[n] in wanted]
        solid = [n for n in hits if len(self._word_at(n)) > 3 or not self._word_at(n).islower()]
        if not breach.inflects or not hits:  # Put it in after the translation of what precedes it.
            first = min(wanted, default=len(self._request.source))
            before = [n for n, position in enumerate(alignment) if first - 2 <= position < first]
            at = (
                hits[0]
                if hits
                else before[-1] + 1
                if before
                else 0
                if first <= self._request.skip + 1
                else len(alignment) - 1
            )
            while 0 < at < len(alignment) and self._is_inside_word(at):
                at += 1
            return at
        at = (solid or hits)[0]
        start = at
        while start and self._is_inside_word(start):
            start -= 1
        # The tail of a compound is mended where it starts; any other word as a whole.
        head = "".join(self._pieces[start:at]).strip()
        is_tail = len(head) > 4 and len(self._word_at(at)) - len(head) > 3
        is_tail = is_tail and min(map(len, breach.texts)) > 3
        return at if is_tail else start - (start > 0 and self._pieces[start - 1] == " ")

    def _is_inside_word(self, n: int) -> bool:
        return self._pieces[n][:1].isalnum() and self._pieces[n - 1][-1:].isalnum()

    def _word_at(self, n: int) -> str:
        start, end = n, n + 1
        while start and self._is_inside_word(start):
            start -= 1
        while end < len(self._pieces) and self._is_inside_word(end):
            end += 1
        return "".join(self._pieces[start:end]).strip()

    def _source_positions(self, text: str) -> set[int]:
        """The tokens of the text's first place in the source that the output has not passed."""
        tokenizer = self._codec.tokenizer
        source = tokenizer.normalise(self._sentence.text)
        spans, passed = tokenizer.source.spans(source), set(self._output.alignment)
        places = [
            {
                self._request.skip + n
                for n, (a, b) in enumerate(spans)
                if a < m.end() and m.start() < b
            }
            for m in regex.finditer(regex.escape(text), source, regex.IGNORECASE)
        ]
        unmet = [place for place in places if not place & passed and "%" in text]
        return next(iter(unmet or places), set())

    def _spellings(self, text: str, at: int, breach: Breach) -> Iterator[tuple[int, ...]]:
        speller, before = self._codec.tokenizer.target, "".join(self._pieces[:at])
        glued = at < len(self._pieces) and at and self._pieces[at][:1] != " "
        if breach.inflects and not before.strip() and self._sentence.text[:1].isupper():
            text = text[:1].upper() + text[1:]
        if not glued or (before[-1].isalnum() and not breach.inflects):
            forms = [speller.encode(text)]
        elif before[-1].isalnum():
            forms = [
                speller.encode_glued(form) for form in (text[:1].lower() + text[1:], "-" + text)
            ]
        else:
            forms = [speller.encode_glued(text)]
        for tokens in forms:
            # A word in lower case is a verb or an adjective, whose ending the model should choose.
            last = text.split()[-1]
            ending = len(last) - len(root(last, self._codec.languages.target))
            piece = self._codec.tokenizer.pieces[tokens[-1]] if tokens else ""
            loose = breach.inflects and last.islower() and len(tokens) > 1 and len(piece) <= ending
            yield tuple(tokens[:-1] if loose else tokens)
