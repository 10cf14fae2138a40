"""Turning a fault into a pin: the same output up to the fault, and the right tokens there.

The search is free from there on, so the model inflects them and fits the rest of the sentence.
"""

import bisect
import itertools
from collections.abc import Iterator, Sequence

import regex

from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Output, Pin, Request
from dejadit.guards.base import Fault, Remedy
from dejadit.text.stand_ins import Protected
from dejadit.text.stems import other_forms, root
from dejadit.text.words import UNSPACED, has_letters
from dejadit.translation.term_senses import Rendering, rendering

_RETHOUGHT = 1  # Tokens before a pin that may change, so that an article can agree with it.
# Two neighbouring characters. Without spaces, only a run of katakana is surely one word.
_ONE_WORD = regex.compile(rf"(?:(?!{UNSPACED})[^\W_]){{2}}|[\p{{Katakana}}ー]{{2}}")


class Pinner:
    def __init__(
        self,
        codec: Codec,
        sentence: Protected,
        request: Request,
        output: Output,
        spellings: Sequence[str],
    ) -> None:
        self._codec, self._sentence, self._request, self._output = codec, sentence, request, output
        self._pieces = [piece or "?" for piece in codec.spell(output.tokens, spellings)]
        self.text = "".join(self._pieces)
        self._settled = request.pin.end(output.tokens) if request.pin else 0
        self._renderings: dict[str, Rendering | None] = {}

    def other_senses(self, faults: Sequence[Fault]) -> list[str]:
        """The missing terms that the sentence uses in another sense than the glossary does."""
        found = {fault.source: self._rendering(fault) for fault in faults}
        return [source for source, each in found.items() if each and each.is_other_sense]

    def _rendering(self, fault: Fault) -> Rendering | None:
        if not (fault.inflects and fault.remedy is Remedy.PIN) or fault.span:
            return None
        if fault.source not in self._renderings:
            hits, free = self._hits(fault), range(self._settled, len(self._pieces))
            spans = {
                (self._spaced(self._word_start(n)), self._word_end(n + 1))
                for n in free
                if has_letters(self._pieces[n])
            }
            words = {span: any(span[0] <= n < span[1] for n in hits) for span in sorted(spans)}
            given = (self._codec, self._request, self._output.tokens, words, fault)
            self._renderings[fault.source] = rendering(*given) if words else None
        return self._renderings[fault.source]

    def _hits(self, fault: Fault) -> list[int]:
        """The output tokens that attended to its source."""
        wanted, alignment = self._source_positions(fault.source), self._output.alignment
        return [n for n in range(self._settled, len(alignment)) if alignment[n] in wanted]

    def _spaced(self, at: int) -> int:
        """A word starts at its space, which may be a token of its own."""
        return at - (at > 0 and self._pieces[at - 1] == " ")

    def next_pin(
        self, faults: Sequence[Fault], tried: Sequence[str]
    ) -> tuple[Pin, Sequence[str]] | None:
        """A pin for the first fault, and the texts that it asks for."""
        places = [
            (max(at, self._settled), fault)
            for fault in faults
            # A term that one pin did not get in would only be doubled by another.
            if fault.remedy is Remedy.PIN
            and not (fault.inflects and set(fault.wanted) & set(tried))
            if (at := self._place(fault)) >= self._settled - 1 or fault.wanted
        ]
        if not places:
            return None
        at, fault = min(places, key=lambda place: place[0])
        pin = self._pin_at(at, fault)
        return None if pin == self._request.pin else (pin, fault.wanted)

    def _pin_at(self, at: int, fault: Fault) -> Pin:
        tokens = self._output.tokens
        if not fault.wanted:
            earlier = (
                self._request.pin.avoid if self._request.pin and self._request.pin.at == at else ()
            )
            at += self._pieces[at : at + 1] == [" "]
            return Pin(tokens[:at], at, avoid=(*earlier, *tokens[at : at + 1]))
        language = self._codec.languages.target
        forms = [
            form for text in fault.wanted if fault.inflects for form in other_forms(text, language)
        ]
        spellings = [
            spelt for text in (*fault.wanted, *forms) for spelt in self._spellings(text, at, fault)
        ]
        article = at and self._pieces[at - 1][:1] == " " and self._pieces[at - 1][1:].isalpha()
        free = _RETHOUGHT if fault.inflects and article and len(self._pieces[at - 1]) <= 6 else 0
        return Pin(tokens[: max(at - free, self._settled)], at, tuple(filter(None, spellings)))

    def _place(self, fault: Fault) -> int:
        """The output token at which the fault is to be mended."""
        if fault.span:
            at = bisect.bisect_right(
                list(itertools.accumulate(map(len, self._pieces))), fault.span[0]
            )
            return self._spaced(at)
        hits, found = self._hits(fault), self._rendering(fault)
        if not found:
            wanted = self._source_positions(fault.source)
            return self._word_end(hits[0] if hits else self._after_what_precedes(wanted))
        at = next((n for n in hits if n in range(*found.span)), found.span[0])
        start = self._word_start(at)
        # The tail of a compound is mended where it starts; any other word as a whole.
        head = "".join(self._pieces[start:at]).strip()
        is_tail = len(head) > 4 and len(self._word_at(at)) - len(head) > 3
        is_tail = is_tail and min(map(len, fault.wanted)) > 3
        return at if is_tail else self._spaced(start)

    def _after_what_precedes(self, wanted: set[int]) -> int:
        """For source text that nothing attended to: after the translation of its neighbours."""
        alignment, first = self._output.alignment, min(wanted, default=len(self._request.source))
        before = [n for n, position in enumerate(alignment) if first - 2 <= position < first]
        if before:
            return before[-1] + 1
        return 0 if first <= self._request.skip + 1 else len(alignment) - 1

    def _word_start(self, n: int) -> int:
        while n and self._is_inside_word(n):
            n -= 1
        return n

    def _word_end(self, n: int) -> int:
        while 0 < n < len(self._pieces) and self._is_inside_word(n):
            n += 1
        return n

    def _is_inside_word(self, n: int) -> bool:
        return _ONE_WORD.fullmatch(self._pieces[n - 1][-1:] + self._pieces[n][:1]) is not None

    def _word_at(self, n: int) -> str:
        return "".join(self._pieces[self._word_start(n) : self._word_end(n + 1)]).strip()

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

    def _spellings(self, text: str, at: int, fault: Fault) -> Iterator[tuple[int, ...]]:
        speller, before = self._codec.tokenizer.target, "".join(self._pieces[:at])
        glued = at < len(self._pieces) and at and self._pieces[at][:1] != " "
        if fault.inflects and not before.strip() and self._sentence.text[:1].isupper():
            text = text[:1].upper() + text[1:]
        if regex.match(UNSPACED, before[-1:]):
            forms = [speller.encode_glued(text)]
        elif not glued or (before[-1].isalnum() and not fault.inflects):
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
            loose = fault.inflects and last.islower() and len(tokens) > 1 and len(piece) <= ending
            yield tuple(tokens[:-1] if loose else tokens)
