"""Between sentences and one model's tokens, for one pair of languages."""

import functools
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import regex

from dejadit.decoding.drafts import Drafter
from dejadit.decoding.request import Request
from dejadit.formats.entry import Entry
from dejadit.memory.unit import Unit
from dejadit.models.runtime.interface import Tokens
from dejadit.models.runtime.model import Forced, Model
from dejadit.models.tokenizers.direction import instruction
from dejadit.models.tokenizers.spelling import spell
from dejadit.models.tokenizers.tokenizer import Tokenizer
from dejadit.text import placeholders
from dejadit.text.languages import Languages
from dejadit.text.layout import plain_pair
from dejadit.text.stand_ins import Protected, protect

_CAPITALS = regex.compile(r"(?<![%\w])\p{Lu}+\b")
_LONGEST_SENTENCE = 200  # Tokens. Models drop clauses from longer ones.


class TextCodec:
    """The part that needs no weights, and so also serves training."""

    def __init__(
        self, tokenizer: Tokenizer, max_tokens: int, languages: Languages, name: str
    ) -> None:
        self.languages = languages
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.instruction, self.target_prefix = instruction(tokenizer, languages, name)
        self._longest = min(_LONGEST_SENTENCE, max_tokens // 2 - len(self.instruction) - 1)
        self._shares_tokens = tokenizer.source.ids == tokenizer.target.ids
        self._spells = functools.lru_cache(maxsize=1 << 14)(self._can_carry)

    def protect(self, sentence: str, respell: bool = True, number: int | None = None) -> Protected:
        respell = respell and self.tokenizer.respells
        protected = protect(sentence, self._spells, respell, number)
        if not placeholders.without(protected.text).isupper():
            return protected
        calm = _CAPITALS.sub(self._calm, protected.text)
        if calm == protected.text:
            return protected
        return replace(protected, text=calm[:1].upper() + calm[1:], shouted=True)

    def _calm(self, found: "regex.Match[str]") -> str:
        """A word in lower case, unless it is short and unknown to the model: an acronym."""
        word = found[0].lower()
        return word if len(word) > 5 or f"▁{word}" in self.tokenizer.source.ids else found[0]

    def fits(self, sentence: str) -> bool:
        if 8 * len(sentence) < self._longest:  # No character takes that many tokens.
            return True
        if len(sentence) > 20 * self._longest:
            return False
        return len(self.tokenizer.source.encode(self.protect(sentence).text)) <= self._longest

    def source_tokens(self, text: str) -> list[int]:
        tokens = [*self.instruction, *self.tokenizer.source.encode(self.tokenizer.normalise(text))]
        return [*tokens[: self.max_tokens - 1], self.tokenizer.end]

    def target_tokens(self, text: str) -> list[int]:
        return [*self.tokenizer.target.encode(text), self.tokenizer.end][: self.max_tokens]

    def match_tokens(self, target: str) -> list[int]:
        """A match's target, for the encoder."""
        speller = self.tokenizer.target if self._shares_tokens else self.tokenizer.source
        return [*speller.encode(target), self.tokenizer.end]

    def request(self, text: str, lead: tuple[str, str] | None = None) -> Request:
        """A lead goes before the text, and its translation is forced before the output."""
        source, copy = self.source_tokens(text), self.tokenizer.target.encode(text)
        own, prefix = source[len(self.instruction) :], self.target_prefix
        if lead and 2 * len(own) + len(lead[0]) < self.max_tokens:
            source = [*self.instruction, *self.tokenizer.source.encode(lead[0]), *own]
            prefix = prefix + self.tokenizer.target.encode(lead[1])
        longest, skip = (
            min(3 * len(own) + 12, self.max_tokens - len(prefix)),
            len(source) - len(own),
        )
        drafter = Drafter(lambda: [copy])
        return Request(
            source, longest, ends_loops=True, prefix=prefix, skip=skip, copy=copy, drafter=drafter
        )

    def with_text(self, request: Request, text: str) -> Request:
        """The request with another text after the same lead."""
        own = self.source_tokens(text)[len(self.instruction) :]
        return replace(request, source=[*request.source[: request.skip], *own][: self.max_tokens])

    def lead_for(self, sentence: Protected) -> tuple[str, str] | None:
        """On its own, a model may complete a label, or lose the start of a text in lower case."""
        lead, text = self.tokenizer.vocabulary.fragment_lead, sentence.text
        is_fragment = text[:1].islower() or (text[-1:].isalpha() and text.count(" ") < 2)
        return sentence.lead or ((lead, lead) if lead and is_fragment else None)

    def spell(self, tokens: Tokens, examples: Sequence[str] = ()) -> list[str]:
        return spell(self.tokenizer, tokens, examples, self.languages.target)

    def text(self, tokens: Tokens, examples: Sequence[str] = ()) -> str:
        return "".join(self.spell(tokens, examples)).strip()

    def unit_texts(self, unit: Unit | Entry) -> tuple[str, str]:
        """A unit as the model should read and write it, with stand-ins like the input's."""
        source, target = plain_pair(unit.source, unit.target)
        protected = self.protect(source.strip())
        return protected.text, protected.disguise(target)

    def _can_carry(self, character: str) -> bool:
        """A letter needs only to be read. A symbol must come out again, too."""
        plain = self.tokenizer.normalise(character).strip()
        if plain and plain != character:
            return all(map(self.tokenizer.source.spells, plain))
        symbol = unicodedata.category(character)[0] == "S" or character in "{}\\#@&*_[]"
        written = not symbol or self.tokenizer.target.spells(character)
        return written and self.tokenizer.source.spells(character)


class Codec(TextCodec):
    def __init__(self, model: Model, languages: Languages) -> None:
        super().__init__(model.tokenizer, model.max_tokens, languages, model.name)
        self.model = model

    def force(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[Forced]:
        """Run each source with its target given, after the prefix that this pair needs."""
        skip = len(self.target_prefix)
        found = self.model.force([(s, [*self.target_prefix, *t]) for s, t in pairs])
        return [Forced(f.keys[skip:], f.attention[:, skip:], f.logits[skip:]) for f in found]

    @classmethod
    def shared(cls, model: Model, languages: Languages) -> "Codec":
        return model.shared(("codec", languages), lambda: cls(model, languages))
