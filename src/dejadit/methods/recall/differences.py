"""Whether an output shows each way in which the input differs from its nearest unit.

The gate decides token by token, and may follow a unit past a word that the input has changed. Most
differences plainly show, as a new word that attends to the changed one. For the rest, the model
translates the input alone. Its words that depend on the change must then be in the output too.
"""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from dejadit.arrays import starts_of
from dejadit.decoding.codec import Codec
from dejadit.decoding.request import Output, Request
from dejadit.decoding.scoring import along, scores_of
from dejadit.methods.recall.source_words import word_id
from dejadit.methods.recall.states import Stored, UnitStates
from dejadit.methods.recall.unit_words import SURE, UnitWord, Word, are_alike, translating, words_of
from dejadit.text.stems import bare, content_stems, root, stem
from dejadit.text.words import WORD, whole_word

_WORD = regex.compile(rf"%[a-zA-Z]{{1,3}}\b|{WORD.pattern}", regex.V1)
_IDENTIFIER = regex.compile(r"\w+[\p{Lu}_]\w*")
_MOST_SCORED, _MOST_PLACES = 3, 30
_SHORTEST = 4  # Letters. A shorter word cannot just take another's place.
# A word's log-probability for the input, less that with the change undone.
_DEPENDENT, _STALE = 2.0, -0.1


class Difference(NamedTuple):
    new: str  # The input's word, if it has one here.
    old: str  # The unit's.
    undone: str  # The input with the unit's word.


def differences(text: str, other: str) -> list[Difference]:
    """Word by word. Numbers, marks and placeholders have guards of their own."""
    ours, theirs = list(_WORD.finditer(text)), _WORD.findall(other)
    spans, found = [*(word.span() for word in ours), (len(text), len(text))], []
    for edit in Levenshtein.editops([w[0].lower() for w in ours], [w.lower() for w in theirs]):
        new = "" if edit.tag == "insert" else ours[edit.src_pos][0]
        old = "" if edit.tag == "delete" else theirs[edit.dest_pos]
        start = spans[edit.src_pos][0]
        undone = text[:start] + (old if new else f" {old} ") + text[start + len(new) :]
        if new.isalpha() or old.isalpha():
            found.append(Difference(new, old, " ".join(undone.split())))
    return found


def _replaced(
    texts: tuple[str, str], difference: Difference, stale: str, word: str
) -> tuple[str, str]:
    source = regex.sub(whole_word(difference.old), difference.new, texts[0], count=1)
    return source, regex.sub(whole_word(stale), word, texts[1])


def _translating(language: str, unit: Stored, word: str) -> list[UnitWord]:
    return translating(unit, word_id(stem(word, language)))


class Contrast:
    """An output beside the units that it was made with, the nearest first."""

    def __init__(
        self,
        codec: Codec,
        states: UnitStates,
        request: Request,
        output: Output,
        units: Sequence[Stored],
    ) -> None:
        self._codec, self._states, self._request, self._units = codec, states, request, units
        self._output, self._theirs = output, set(words_of(units[0]))
        sources = states.source_words(request.source, request.skip)
        self._stems, attended = set(sources["stem"].tolist()), sources["id"][list(output.alignment)]
        # Each word of the output, with the source words that it attended to.
        self._said = {output.tokens[a:b]: attended[a:b] for a, b in self._spans(output.tokens)}
        self._stale: dict[Difference, set[Word]] = {}
        self._translating = functools.cache(functools.partial(_translating, codec.languages.source))

    def doubtful(self, found: Sequence[Difference]) -> list[Difference]:
        """Those that do not plainly show, or that leave a word of the unit's without a cause."""
        found = [each for each in found if not self._is_copied(each)]
        found = [each for each in found if self._kept(each) or not self._shows(each)][:_MOST_SCORED]
        self._find_stale([each for each in found if self._shows(each)])
        return [each for each in found if self._stale.get(each, True)]

    def hidden(
        self, found: Sequence[Difference], request: Request, alone: Output
    ) -> dict[Difference, str]:
        """Those that the output hides, each with the word for it in `alone`, the model's own."""
        plain, said = (self._codec.text(each.tokens).lower() for each in (alone, self._output))
        dependent: dict[Difference, list[Word]] = {}

        def find_dependent(wanted: Iterable[Difference]) -> None:
            new = [each for each in wanted if each not in dependent]
            for each, gains in zip(new, self._gains(request, alone, new), strict=True):
                words = (word for word in gains if gains[word] > _DEPENDENT)
                dependent[each] = sorted(words, key=gains.__getitem__)[-2:]

        if not all(self._is_in(alone.tokens[a:b], said) for a, b in self._spans(alone.tokens)):
            find_dependent(each for each in found if not self._shows(each))
        hidden = {
            d for d, own in dependent.items() if own and not any(self._is_in(w, said) for w in own)
        }
        kept = {d: {w for w in self._kept(d) if not self._is_in(w, plain)} for d in found}
        self._find_stale(suspects := [each for each in found if kept[each] and each not in hidden])
        hidden.update(each for each in suspects if kept[each] & self._stale[each])
        find_dependent(in_order := [each for each in found if each in hidden])
        return {d: self._codec.text(dependent[d][-1]) if dependent[d] else "" for d in in_order}

    def _find_stale(self, found: Sequence[Difference]) -> None:
        """For each, the kept words that the change makes less likely."""
        new, tokens = [each for each in found if each not in self._stale], self._output.tokens
        kept = {word for each in new for word in self._kept(each)}
        length = max((b for a, b in self._spans(tokens) if tokens[a:b] in kept), default=0)
        scored = self._gains(self._request, self._output._replace(tokens=tokens[:length]), new)
        for each, gains in zip(new, scored, strict=True):
            self._stale[each] = {word for word in self._kept(each) if gains[word] < _STALE}

    def _is_copied(self, difference: Difference) -> bool:
        """One name has taken the place of another, as it stands."""
        said, names = self._codec.text(self._output.tokens), difference[:2]
        are_names = all(map(_IDENTIFIER.fullmatch, names))
        return are_names and difference.new in said and difference.old not in said

    def mended(
        self, texts: tuple[str, str], hidden: Mapping[Difference, str]
    ) -> tuple[str, str] | None:
        """The nearest unit's texts with the input's words, where each simply replaces another."""
        (source, target), language = texts, self._codec.languages.source
        scored = self._gains(self._request, self._output, list(hidden))
        for (difference, plain), gains in zip(hidden.items(), scored, strict=True):
            if plain and not difference.old and len(hidden) == 1:
                return self._with_added(texts, difference, plain)
            # It must be the unit's word for the old one, and the one that the change hurts most.
            worst, old = (
                min(gains, key=gains.__getitem__),
                self._translating(self._units[0], difference.old),
            )
            stale = self._texts(
                each
                for each in old
                if each.word == worst and (each.share < SURE or not each.others)
            )
            word = self._term(difference.new) or plain
            if not stale and (compounds := self._compounds(old, difference.new)):
                stale, word = compounds[:1], compounds[1]
            alike = stale and len(word) >= _SHORTEST and word.islower() == stale[0].islower()
            if not (alike and all(content_stems(each, language) for each in difference[:2])):
                return None
            source, target = _replaced((source, target), difference, stale[0], word)
        return source, target

    def _with_added(
        self, texts: tuple[str, str], added: Difference, word: str
    ) -> tuple[str, str] | None:
        """With the input's one further word, at the place that the model likes best."""
        ends = [found.end() for found in regex.finditer(r"\w(?=[^\w\s]*(?:\s|$))", texts[1])]
        if not (word.isalpha() and 0 < len(ends) <= _MOST_PLACES) or differences(
            added.undone, texts[0]
        ):
            return None
        options = [f"{texts[1][:end]} {word}{texts[1][end:]}" for end in ends]
        given = list(map(self._codec.target_tokens, options))
        view = along(self._codec, [self._request] * len(given), given)
        scores = scores_of(view, [token for each in given for token in each])
        totals = np.add.reduceat(scores, starts_of(list(map(len, given)))[:-1])
        source = self._codec.tokenizer.decode(self._request.source[self._request.skip : -1])
        return source, options[int(totals.argmax())]

    def with_terms(
        self, texts: tuple[str, str], terms: Mapping[Difference, str]
    ) -> tuple[str, str] | None:
        """The nearest unit's texts with the input's words, if the output lacks a term for one."""
        said, mended = bare(self._codec.text(self._output.tokens)), texts
        for difference, term in terms.items():
            stale = self._texts(self._translating(self._units[0], difference.old))
            lacking = root(term, self._codec.languages.target) not in said
            if lacking and len(stale) == 1 and stale[0].islower() == term.islower():
                mended = _replaced(mended, difference, stale[0], term)
        return None if mended == texts else mended

    def _compounds(self, old: Sequence[UnitWord], word: str) -> list[str]:
        """The unit's compound, and another unit's that has the new word and the same head."""
        found = (each for unit in self._units[1:] for each in self._translating(unit, word))
        for new, own in itertools.product(found, old):
            texts = self._texts([own, new])
            have_one_head = len(set(texts)) == 2 and len({t[-_SHORTEST:] for t in texts}) == 1
            if have_one_head and own.others and own.others == new.others:
                return texts
        return []

    def _term(self, word: str) -> str:
        """The other units' translation of the word, if one is sure of it or several agree."""
        found = [each for unit in self._units[1:] for each in self._translating(unit, word)]
        groups = ([other for other in found if are_alike(each.word, other.word)] for each in found)
        usable = [
            min(group, key=lambda each: len(each.word))
            for group in groups
            if len(group) > 1 or group[0].share >= SURE
            # A compound also translates some other word, which the input may lack.
            if set.intersection(*(each.others for each in group)) <= self._stems
        ]
        texts = self._texts(usable)
        return max(texts, key=texts.count, default="")

    def _texts(self, words: Iterable[UnitWord]) -> list[str]:
        texts = (self._codec.text(each.word) for each in words)
        return [text for text in texts if text.isalpha() and len(text) >= _SHORTEST]

    def _kept(self, difference: Difference) -> list[Word]:
        """The output's words with which the unit translates its own word."""
        old = self._translating(self._units[0], difference.old)
        return [word for word in self._said if any(are_alike(word, each.word) for each in old)]

    def _shows(self, difference: Difference) -> bool:
        if not difference.new.isalpha():
            return not self._theirs.issubset([*self._said, (self._codec.tokenizer.end,)])
        novel = [word for word in self._said if not any(are_alike(word, w) for w in self._theirs)]
        # A model attends to a word such as "not" or "his" while it writes all sorts of things.
        is_content = content_stems(difference.new, self._codec.languages.source)
        if is_content and any(word_id(difference.new) in self._said[word] for word in novel):
            return True
        known = (each for unit in self._units for each in self._translating(unit, difference.new))
        return any(are_alike(each.word, own) for each in known for own in novel)

    def _gains(
        self, request: Request, output: Output, found: Sequence[Difference]
    ) -> list[dict[Word, float]]:
        if not found:
            return []
        requests, tokens = [self._codec.with_text(request, d.undone) for d in found], output.tokens
        view = along(self._codec, requests, [tokens] * len(requests))
        others = scores_of(view, tokens * len(requests)).reshape(len(requests), -1)
        own = np.array(output.own_scores[: len(tokens)])
        spans = self._spans(tokens)
        return [
            {tokens[a:b]: float((own - other)[a:b].sum()) for a, b in spans} for other in others
        ]

    def _spans(self, tokens: Word) -> list[tuple[int, int]]:
        return list(itertools.pairwise(self._states.target_words.starts(tokens).tolist()))

    def _is_in(self, word: Word, text: str) -> bool:
        own = self._codec.text(word).lower()
        return own[: max(len(own) - 2, 4)] in text if len(own) > 3 else own in WORD.findall(text)
