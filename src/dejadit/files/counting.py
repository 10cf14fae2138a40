"""Word counts by match band and repetition, which quotes are made from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dejadit.formats.documents.base import Slot
from dejadit.memory.memory import Memory
from dejadit.text import markup, placeholders
from dejadit.text.languages import Languages, is_other_region
from dejadit.text.sentences import split_sentences
from dejadit.text.words import count_words
from dejadit.translation.reuse import Query, look_up

_FUZZY = {"95–99%": 0.95, "85–94%": 0.85, "75–84%": 0.75, "50–74%": 0.5}
BANDS = ("translated", "repetitions", "100%", *_FUZZY, "new")


@dataclass
class Count:
    segments: int = 0
    words: int = 0


class WordCounter:
    """A repetition is a sentence, short of a 100% match, that came before in any file."""

    def __init__(self, memories: Sequence[Memory], languages: Languages) -> None:
        self._memories, self._languages = memories, languages
        self._seen: set[str] = set()

    def count(self, slots: Iterable[Slot]) -> dict[str, Count]:
        counts = {band: Count() for band in BANDS}
        slots = list(slots)
        whole = look_up(
            self._memories,
            [Query(slot.source, slot.context) for slot in slots],
            self._languages.target,
        )
        texts: list[tuple[str, str | None]] = []
        for slot in slots:
            known, text = (
                whole.get(Query(slot.source, slot.context)),
                markup.lift_tags(slot.source).text,
            )
            if slot.locked or slot.target or (known and known.origin == "exact"):
                texts.append((text, "translated" if slot.locked or slot.target else "100%"))
            else:
                texts += [
                    (sentence.strip(), None)
                    for sentence in split_sentences(text, self._languages.source)
                ]
        fresh = list({text: None for text, band in texts if text and not band})
        found = [memory.search_batch(fresh, 1) for memory in self._memories]
        most = [
            0.99 if is_other_region(m.target, self._languages.target) else 1 for m in self._memories
        ]
        scores = {
            t: max(
                (min(m.score, top) for each, top in zip(ms, most, strict=True) for m in each),
                default=0,
            )
            for t, *ms in zip(fresh, *found, strict=True)
        }
        for text, band in texts:
            if words := count_words(placeholders.without(text)):
                count = counts[band or self._band(text, scores[text])]
                count.segments, count.words = count.segments + 1, count.words + words
        return counts

    def _band(self, text: str, score: float) -> str:
        if score == 1:
            return "100%"
        if text in self._seen:
            return "repetitions"
        self._seen.add(text)
        return next((band for band, least in _FUZZY.items() if score >= least), "new")
