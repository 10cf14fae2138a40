"""Cutting a segment into sentences, and a sentence into parts that the translator takes."""

from collections.abc import Callable, Iterator, Sequence

from dejadit.text import placeholders
from dejadit.text.languages import base
from dejadit.text.layout import Layout
from dejadit.text.segment import Segment
from dejadit.text.sentences import LIST_NUMBER, split_sentences, split_to_fit
from dejadit.text.words import has_letters, split_margins
from dejadit.translation.interface import Sentence, SentenceTranslator
from dejadit.translation.reuse import ExactMatches, Query


def sentences(query: Query, layout: Layout, language: str, exact: ExactMatches) -> list[Query]:
    texts = split_sentences(layout.segment.text, base(language))
    found = [
        Query(Segment(text), query.context, query.number, _share(query, text), note)
        for text, note in zip(texts, _notes(query, texts), strict=True)
    ]
    # A memory may write "4." as "(4)", which shows only where a sentence follows the number.
    numbered = exact.memories and len(texts) > 1 and LIST_NUMBER.fullmatch(texts[0])
    if numbered and has_words(texts[1]) and not exact.find(found[1:2]):
        found[:2] = [query._replace(segment=Segment(texts[0] + texts[1]))]
    return found


def _notes(query: Query, texts: Sequence[str]) -> Iterator[str]:
    """Each sentence is told the one before it."""
    before = ""
    for text in texts:
        yield f"{query.note} It follows: {before}".strip() if before else query.note
        before = text.strip() or before


def _share(query: Query, text: str) -> int | None:
    """A part's share of a limit on length."""
    return query.limit and query.limit * len(text) // max(len(query.segment.text), 1)


def parts(sentence: Query, translator: Callable[[], SentenceTranslator]) -> list[Sentence]:
    text = sentence.segment.text
    fitting = split_to_fit(text, translator().fits) if has_words(text) else [text]
    context = "; ".join(filter(None, (sentence.context, sentence.note)))
    return [
        Sentence(s, sentence.number, _share(sentence, s), context)
        for part in fitting
        for s in split_margins(part)
        if s
    ]


def has_words(text: str) -> bool:
    return has_letters(placeholders.without(text))
