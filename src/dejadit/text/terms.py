"""Glossary terms, and which of them a sentence calls for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import regex

from dejadit.text import placeholders
from dejadit.text.languages import base
from dejadit.text.stems import bare, is_inflection, stem, target_pattern
from dejadit.text.words import WORD

TermKind = Literal["required", "forbidden", "keep"]
_PARTICLE, _LOWER_WORD = regex.compile(r"-\p{Ll}{2,3}\b"), regex.compile(r"\b\p{Ll}+ $")
_ARTICLES = {"en": {"a", "an", "the", "your", "this", "these", "all"}}


@dataclass(frozen=True)
class Term:
    """A forbidden target with no source is forbidden everywhere. A kept term has no target."""

    source: str
    target: str = ""
    kind: TermKind = "required"


@dataclass(frozen=True)
class Use:
    """What the glossary says about one place in a sentence."""

    source: str  # As the sentence has it.
    targets: tuple[str, ...]  # Any one will do.
    forbidden: tuple[str, ...]
    keep: bool
    language: str
    in_other_word: bool = False  # As the noun "check" is in "check-in" and "Check the oil".
    may_be_name: bool = False  # It has a capital that neither the term nor its place explains.

    def is_other_word_in(self, target: str) -> bool:
        return self.in_other_word or (self.may_be_name and self.source in target)

    def met_in(self, target: str) -> bool:
        if self.keep:
            return self.source in target
        text = bare(target)
        return not self.targets or any(
            target_pattern(t, self.language).search(text) for t in self.targets
        )

    def offence_in(self, target: str) -> "regex.Match[str] | None":
        """A forbidden word, unless it is only a part of an allowed one."""
        text = bare(target) if self.forbidden else ""
        for term in self.forbidden:
            pattern = target_pattern(term, self.language)
            allowed = [t for t in self.targets if pattern.search(bare(t))]
            taken = [
                m.start() for t in allowed for m in target_pattern(t, self.language).finditer(text)
            ]
            for found in pattern.finditer(text):
                if not any(0 <= found.start() - start < max(map(len, allowed)) for start in taken):
                    return found
        return None


class TermSource(Protocol):
    def uses(self, sentence: str) -> list[Use]: ...


class TermFinder:
    def __init__(self, glossaries: Iterable[Iterable[Term]], languages: Sequence[str]) -> None:
        """For each source, the first glossary that has it decides."""
        self._source, self._target = languages
        self._terms: dict[tuple[str, ...], list[Term]] = {}
        everywhere = []
        for glossary in glossaries:
            own = defaultdict(list)
            for term in glossary:
                own[self._key(WORD.findall(term.source))].append(term)
            everywhere += own.pop((), [])
            self._terms = own | self._terms
        self._everywhere = tuple(term.target for term in everywhere)
        self._beginnings = {key[:n] for key in self._terms for n in range(1, len(key) + 1)}

    def __len__(self) -> int:
        return len(self._terms)

    def uses(self, sentence: str) -> list[Use]:
        """The longest term wins where several overlap."""
        if not (self._terms or self._everywhere):
            return []
        text = placeholders.without(sentence)
        words = [word for word in WORD.finditer(text, concurrent=False) if word[0] != "-"]
        stems, uses, start = self._key(word[0] for word in words), [], 0
        while start < len(words):
            reach = start
            while reach < len(words) and stems[start : reach + 1] in self._beginnings:
                reach += 1
            for end in range(reach, start, -1):
                surface = text[words[start].start() : words[end - 1].end()]
                if terms := [
                    t
                    for t in self._terms.get(stems[start:end], ())
                    if _fits(t, surface, self._source)
                ]:
                    uses.append(
                        self._use(
                            surface,
                            terms,
                            text[: words[start].start()],
                            text[words[end - 1].end() :],
                        )
                    )
                    start = end - 1
                    break
            start += 1
        if self._everywhere:
            uses.append(Use("", (), self._everywhere, False, self._target))
        return list(dict.fromkeys(uses))

    def _key(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple([stem(word, self._source) for word in words if word != "-"])

    def _use(self, surface: str, terms: list[Term], before: str, after: str) -> Use:
        # "rule" and "ruling" share a stem, so a term in the sentence's own form comes first.
        terms = [term for term in terms if term.source.lower() == surface.lower()] or terms
        required, forbidden = (
            tuple(term.target for term in terms if term.kind == kind)
            for kind in ("required", "forbidden")
        )
        kept = next((term.source for term in terms if term.kind == "keep"), None)
        name = kept if kept and kept in surface else surface
        if kept:
            return Use(name, (name,), forbidden, True, self._target)
        capital = (
            surface.istitle()
            and terms[0].source.islower()
            and bool(_LOWER_WORD.search(before[-30:]))
        )
        other = bool(_PARTICLE.match(after)) or (
            _is_noun(terms) and _is_command(before, after, self._source)
        )
        return Use(name, required, forbidden, False, self._target, other, capital)


def _is_noun(terms: Sequence[Term]) -> bool:
    """As far as the glossary shows it: a language that gives its nouns a capital."""
    return all(term.source.islower() and term.target.istitle() for term in terms)


def _is_command(before: str, after: str, language: str) -> bool:
    """A word that opens a clause, and has an article after it, is a verb."""
    following = after.split(maxsplit=1)[:1] if after[:1] == " " else []
    opens = not before.rstrip()[-1:].isalnum()
    return opens and not _ARTICLES.get(base(language), set()).isdisjoint(following)


def _fits(term: Term, surface: str, language: str) -> bool:
    """A stem joins too much: "IT" is not "it", and "general" is not "generate"."""
    if term.source.isupper() or (term.kind == "keep" and not term.source.islower()):
        return term.source in surface or surface.isupper()
    if term.source.isalpha() and not is_inflection(term.source, surface, language):
        return False
    shorter = min(len(term.source), len(surface))
    if abs(len(term.source) - len(surface)) > max(3, shorter // 2):
        return False
    return bare(surface)[: shorter - 1] == bare(term.source)[: shorter - 1] or not surface.isalpha()
