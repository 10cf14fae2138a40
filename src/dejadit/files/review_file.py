"""Any document as an XLIFF file with one unit for each sentence."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from dejadit.formats import documents
from dejadit.formats.documents.base import Document, ReadOptions, Slot
from dejadit.formats.documents.review import as_xliff
from dejadit.formats.entry import Entry
from dejadit.record.aligning import in_sentences
from dejadit.record.bilingual import BilingualOutput
from dejadit.record.opening import open_output
from dejadit.record.output import FileOutput, Setting
from dejadit.text.languages import Languages
from dejadit.text.segment import Segment, stripped
from dejadit.text.sentences import sentences_of


def sentence_key(slot: Slot, number: int) -> str:
    return f"{slot.key}:s{number}"


def sentences(slot: Slot, language: str) -> list[Segment]:
    """With the white space after each. A plural form stays whole, with its number."""
    found = sentences_of(slot.source, language)
    return (
        found if slot.number is None and all(each.text.strip() for each in found) else [slot.source]
    )


def review_output(
    document: Document, setting: Setting, path: Path, is_known: Callable[[Slot], bool]
) -> FileOutput:
    """The input's own translations go in too, each marked as what it is."""
    reading = ReadOptions(path, *setting.languages)
    begun = (
        {slot.source.text for slot in documents.read(reading).slots} if setting.existing else set()
    )
    slots = []
    for state in open_output(document, replace(setting, existing=None)).states:
        slot = replace(state.slot, target=state.target, reviewed=state.is_approved)
        if not slot.locked and slot.source.text.strip():
            parts = list(_split(slot, setting.languages))
            is_whole = (
                len(parts) < 2
                or slot.source.text in begun
                or (parts[0].source.text not in begun and is_known(slot))
            )
            slots += [slot] if is_whole else parts
    content = as_xliff(setting.reading.path.name, slots, *setting.languages)
    output = BilingualOutput(documents.read_content(reading, content), setting, reading, content)
    for state, original in zip(output.states, slots, strict=True):
        state.slot.number = original.number
    return output


def _split(slot: Slot, languages: Languages) -> Iterator[Slot]:
    sources = [stripped(each) for each in sentences(slot, languages.source)]
    pairs = in_sentences(Entry(slot.source, slot.target), languages) if slot.target else []
    if slot.target and [pair.source for pair in pairs] != sources:
        return
    for number, source in enumerate(sources):
        target = pairs[number].target if pairs else None
        yield replace(
            slot, key=sentence_key(slot, number + 1), source=source, target=target, limit=None
        )
