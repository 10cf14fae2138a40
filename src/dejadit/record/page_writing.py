"""A page's new text: a person's own bytes wherever their source stands, and the rest afresh."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.documents.base import Document, Mark, Slot, Unwritable
from dejadit.formats.documents.source_text import read_bytes
from dejadit.record.facts import By
from dejadit.record.output import State
from dejadit.record.page_layout import Chunk, Item, merged
from dejadit.record.page_matching import Claim
from dejadit.text.segment import CodeKind, Segment, with_known_codes

CONTINUED = "+"
_PARAGRAPH = "\n\n"


class PageWriter:
    def __init__(
        self,
        document: Document,
        chunks: Sequence[Chunk],
        earlier: Document,
        theirs: Sequence[Chunk],
        path: Path,
        claims: Sequence[Claim],
    ) -> None:
        self._document, self._chunks, self._path = document, chunks, path
        self._earlier, self._theirs, self._claims = earlier, theirs, claims
        self._chunk_of = {slot: chunk for chunk in theirs for slot in chunk.slots}
        self._heads: dict[Claim, Claim] = {}  # Each claim's block is known by its first claim.
        head = None
        for claim in claims:
            head = head if head and claim.fact.key == CONTINUED else claim
            self._heads[claim] = head
        self._sizes = Counter(self._heads.values())

    def content(self, states: Mapping[Slot, State], claims: Mapping[Slot, Claim]) -> bytes:
        kept = {c: self._kept(c, states, claims) for c in self._chunks if c.slots}
        for chunk in (chunk for chunk, own in kept.items() if own is None):
            for state in (states[slot] for slot in chunk.slots):
                if state.target and state.target.text and not state.is_written:
                    target = with_known_codes(state.slot.source, state.target)
                    self._fill(state, target)
        render = {name: text.renderer() for name, text in self._document.parts.items()}
        written: dict[str, list[tuple[Chunk, Chunk, str]]] = defaultdict(list)
        seen: set[Chunk] = set()
        for chunk, place in self._order(claims):
            own = (
                kept.get(chunk)
                if chunk is place and (chunk in kept or not chunk.slots)
                else [(chunk, self._added(chunk, place))]
            )
            if own is None:
                own = [(chunk, render[chunk.part](chunk.block.span))]
            written[place.part] += [(c, chunk, text) for c, text in own if c not in seen]
            seen.update(each for each, _ in own)
        texts = {name: self._joined(name, written[name]) for name in self._document.parts}
        if texts == {name: text.text for name, text in self._earlier.parts.items()}:
            return read_bytes(self._path)
        for name, text in texts.items():
            self._document.parts[name].rewrite(text)
        return self._document.save()

    def _fill(self, state: State, target: Segment) -> None:
        """Where a person's text does not fit the new markup, it is written without any."""
        try:
            state.slot.fill(target, Mark("kept", 0, False))
        except Unwritable:
            atoms = tuple(code for code in target.codes if code.kind is CodeKind.STANDALONE)
            try:
                state.slot.fill(Segment(target.text, atoms), Mark("kept", 0, False))
            except Unwritable as error:
                raise DejaditError(f"{self._path}, line {state.line}: {error}") from error

    def _kept(
        self, chunk: Chunk, states: Mapping[Slot, State], claims: Mapping[Slot, Claim]
    ) -> list[tuple[Chunk, str]] | None:
        """The earlier translation's chunks for it, if nothing about it has changed."""
        if any(states[slot].is_written or slot not in claims for slot in chunk.slots):
            return None
        own = [claims[slot] for slot in chunk.slots]
        head = self._heads[own[0]]
        is_same = head.fact.key == chunk.key and {self._heads[claim] for claim in own} == {head}
        is_regrouped = len(own) == self._sizes[head] and any(len(c.slots) != 1 for c in own)
        is_waiting = not any(states[slot].target for slot in chunk.slots)
        if not (is_same or is_regrouped or is_waiting):
            return None
        theirs = dict.fromkeys(self._chunk_of[slot] for claim in own for slot in claim.slots)
        texts = [(each, self._adopted(each, chunk)) for each in theirs]
        return None if any(text is None for _, text in texts) else [(c, t or "") for c, t in texts]

    def _adopted(self, theirs: Chunk, place: Chunk) -> str | None:
        adopt = self._document.adopt
        return adopt(self._earlier, theirs.block, place.block) if adopt else theirs.raw

    def _added(self, theirs: Chunk, place: Chunk) -> str:
        if theirs.part == place.part and (text := self._adopted(theirs, place)) is not None:
            return text
        raise DejaditError(
            f"{self._path} has an addition that cannot be carried into a new version: "
            f"{theirs.slots[0].source.text[:60]!r}. Remove it, or give --retranslate."
        )

    def _order(self, claims: Mapping[Slot, Claim]) -> Iterator[tuple[Chunk, Chunk]]:
        """Each chunk to write, with the source's chunk at which it goes."""
        ours: dict[Hashable, Chunk] = {}
        source = []
        for chunk in self._chunks:
            claim = next((claims[slot] for slot in chunk.slots if slot in claims), None)
            token = self._heads[claim] if claim and self._heads[claim] not in ours else chunk
            ours[token] = chunk
            source.append(Item(token if chunk.slots else chunk.key, chunk, not chunk.slots))
        owners = {slot: self._heads[claim] for claim in self._claims for slot in claim.slots}
        theirs = [
            Item(
                next((owners[s] for s in c.slots if s in owners), c) if c.slots else c.key,
                c,
                not c.slots,
            )
            for c in self._theirs
            if c.slots or not self._document.adopt
        ]
        layout = [claim.fact.by is By.LAYOUT for claim in self._claims]
        base = [
            Item(claim.fact.key if is_layout else claim, None, is_layout)
            for claim, is_layout in zip(self._claims, layout, strict=True)
            if self._heads[claim] is claim
        ]
        place, own = next(iter(self._chunks), None), set(self._chunks)
        for item in merged(base, source, theirs):
            if found := ours.get(item.token) if isinstance(item.token, Claim) else item.chunk:
                place = found if found in own or not place else place
                yield found, place

    def _joined(self, part: str, written: Sequence[tuple[Chunk, Chunk, str]]) -> str:
        """Between old neighbours stands their white space, and elsewhere the source's."""
        pieces: list[str] = []
        last: Chunk | None = None
        for chunk, place, text in written:
            if chunk.before is last or not last:
                lead = chunk.lead if chunk.before is last else ""
            else:
                lead = next((c.lead for c in (place, chunk, last) if c.before), _PARAGRAPH)
            pieces += [lead, text]
            last = chunk
        whole = last.block.text.text if last else self._document.parts[part].text
        ends = [
            c.block.span.end
            for c in (*self._chunks, *self._theirs)
            if last and c.block.text is last.block.text
        ]
        return "".join(pieces) + whole[max(ends, default=0) :]
