"""Putting a page together from its source and its earlier translation, chunk by chunk.

It is a three-way merge. The record stands for the page as it was last written, so a difference from
it is either the source's change or a person's.
"""

import itertools
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dejadit.formats.documents.base import Document, Slot, SlotBlock
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.record.facts import key_digest
from dejadit.record.output import has_text, paired

_PIECE = re.compile(r"\S[^\r\n]*(?:\r?\n[ \t]*\S[^\r\n]*)*")  # Up to a blank line.


@dataclass(eq=False)
class Chunk:
    """A block with its slots; or, with none, a piece of the layout between blocks."""

    part: str
    block: SlotBlock
    slots: list[Slot] = field(default_factory=list)
    lead: str = ""  # The white space before it.
    before: "Chunk | None" = None

    @property
    def raw(self) -> str:
        return self.block.text.raw(self.block.span)

    @property
    def key(self) -> str:
        return key_digest(
            self.raw.replace("\r\n", "\n") + self.block.variant
        )  # Git may change line ends.


def chunks_of(document: Document) -> list[Chunk]:
    found: list[Chunk] = []
    slots: dict[SourceText, list[tuple[SlotBlock, Slot]]] = {
        text: [] for text in document.parts.values()
    }
    for slot in document.slots:
        if slot.block and has_text(slot):
            slots[slot.block.text].append((slot.block, slot))
    for name, text in document.parts.items():
        position, before = 0, None
        for chunk in _with_layout(name, text, _blocks(name, slots[text]), bool(document.adopt)):
            chunk.lead, chunk.before = text.text[position : chunk.block.span.start], before
            position, before = chunk.block.span.end, chunk
            found.append(chunk)
    return found


def _blocks(part: str, slots: Sequence[tuple[SlotBlock, Slot]]) -> list[Chunk]:
    """Blocks that overlap are one."""
    found: list[Chunk] = []
    for block, slot in sorted(slots, key=lambda each: (each[0].span.start, -each[0].span.end)):
        if not found or block.span.start >= found[-1].block.span.end:
            found.append(Chunk(part, block))
        own = found[-1].block
        found[-1].block = own._replace(span=Span(own.span.start, max(own.span.end, block.span.end)))
        found[-1].slots.append(slot)
    return found


def _with_layout(
    part: str, text: SourceText, blocks: Sequence[Chunk], whole: bool
) -> Iterator[Chunk]:
    position = 0
    for chunk in (*blocks, None):
        end = chunk.block.span.start if chunk else len(text.text)
        pieces = [Span(*found.span()) for found in _PIECE.finditer(text.text, position, end)]
        for span in [Span(position, end)] if whole and pieces else pieces:
            yield Chunk(part, SlotBlock(text, span))
        if chunk:
            yield chunk
            position = chunk.block.span.end


class Item(NamedTuple):
    """Equal tokens are the same chunk in the record, the source and the translation."""

    token: Hashable
    chunk: Chunk | None = None
    is_layout: bool = False


def merged(base: Sequence[Item], source: Sequence[Item], ours: Sequence[Item]) -> Iterator[Item]:
    """A block may come twice, if it was moved. The first counts."""
    tokens = [[item.token for item in side] for side in (base, source, ours)]
    in_source, in_ours = (paired(tokens[0], side, moved=False) for side in tokens[1:])
    stable = [(n, in_source[n], in_ours[n]) for n in in_source if n in in_ours]
    ends = [(-1, -1, -1), *stable, (len(base), len(source), len(ours))]
    for (b0, s0, o0), (b1, s1, o1) in itertools.pairwise(ends):
        yield from _hunk(base[b0 + 1 : b1], source[s0 + 1 : s1], ours[o0 + 1 : o1])
        yield from ours[o1 : o1 + 1]


def _hunk(base: Sequence[Item], source: Sequence[Item], ours: Sequence[Item]) -> list[Item]:
    if [item.token for item in source] == [item.token for item in base]:
        return list(ours)
    # Both have changed, or only the source has. Its layout wins, and a person's text stays.
    layouts = [[item.token for item in side if item.is_layout] for side in (base, source, ours)]
    keeps_layout, old = layouts[0] == layouts[1] != layouts[2], {item.token for item in base}
    added = [i for i in ours if (keeps_layout if i.is_layout else i.token not in old)]
    kept = [item for item in source if not (keeps_layout and item.is_layout)]
    place = next((n for n, item in enumerate(source) if keeps_layout and item.is_layout), 0)
    return [*kept[:place], *added, *kept[place:]]
