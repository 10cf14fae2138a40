"""Documents of one language, whose segments have no keys.

A fact's key is the digest of its block's markup, or CONTINUED for a block's further slots.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dejadit.errors import DejaditError
from dejadit.formats import documents
from dejadit.formats.documents.base import Document, Mark, Slot
from dejadit.formats.documents.source_text import read_bytes
from dejadit.record.facts import NOTHING, By, Fact, text_digest
from dejadit.record.lock import stamp
from dejadit.record.output import FileOutput, Outdated, Setting, State, paired
from dejadit.record.page_layout import Chunk, chunks_of
from dejadit.record.page_matching import Claim, claims, note_for
from dejadit.record.page_writing import CONTINUED, PageWriter
from dejadit.record.record import OutputRecord
from dejadit.text.aligning.aligner import Piece, sure_beads
from dejadit.text.segment import Segment, joined, linked


class Unmatched(DejaditError):
    """With no record, a file's segments cannot be told apart from its source's."""


class PageOutput(FileOutput):
    def __init__(self, document: Document, setting: Setting) -> None:
        self.document, self._setting, self.record = document, setting, OutputRecord()
        self.states = [State(slot) for slot in document.slots]
        self._chunks, by_slot = chunks_of(document), {state.slot: state for state in self.states}
        self._states = {slot: by_slot[slot] for chunk in self._chunks for slot in chunk.slots}
        self._claims: dict[Slot, Claim] = {}
        self._writer: PageWriter | None = None
        if setting.existing and not setting.afresh:
            self._continue(documents.read(replace(setting.reading, path=setting.existing)))

    def _continue(self, earlier: Document) -> None:
        setting, theirs = self._setting, chunks_of(earlier)
        assert setting.existing
        slots = [slot for chunk in theirs for slot in chunk.slots]
        digests = ({text_digest(slot.source) for slot in side} for side in (slots, self._states))
        self.record = OutputRecord.of(
            setting.locks, setting.existing, setting.languages.target, *digests
        )
        found = claims(self.record.facts.all or self._first_facts(slots), slots)
        self._assign([claim for claim in found if claim.fact.by is not By.LAYOUT])
        self._writer = PageWriter(
            self.document, self._chunks, earlier, theirs, setting.existing, found
        )

    def _first_facts(self, slots: Sequence[Slot]) -> list[Fact]:
        """With no record, the page must have its source's shape."""
        sides = [
            [Piece(s.source, s.block.kind if s.block else "", True) for s in side]
            for side in (self._states, slots)
        ]
        is_alike = [piece.kind for piece in sides[0]] == [piece.kind for piece in sides[1]]
        if not is_alike or any(
            b.shape == (1, 1) and b.start[0] != b.start[1] for b in sure_beads(sides[0], sides[1])
        ):
            raise Unmatched(
                f"{self._setting.existing} exists, and its paragraphs cannot be matched to those "
                f"of {self._setting.reading.path}. To keep its wording, import the two into a "
                "memory. Then delete it, or give --retranslate."
            )
        targets = dict(zip(self._states, (slot.source for slot in slots), strict=True))
        authors = (
            self.record.author(text_digest(s.source), text_digest(t)) for s, t in targets.items()
        )
        return self._facts(
            [_made(t, by or By.PERSON) for t, by in zip(targets.values(), authors, strict=True)]
        )

    def _assign(self, found: Sequence[Claim]) -> None:
        """By source. A merge in git may have left a second fact for one, which has no text."""
        slots, left = list(self._states), list(found)
        for has_text in (True, False):
            free = [slot for slot in slots if slot not in self._claims]
            offered = [claim for claim in left if bool(claim.slots) == has_text]
            pairs = paired([text_digest(s.source) for s in free], [c.fact.source for c in offered])
            self._claims |= {free[n]: offered[m] for n, m in pairs.items()}
        for slot, claim in self._claims.items():
            state = self._states[slot]
            state.target = linked(slot.source, _text_of(claim))
            state.by, state.fact = claim.by, claim.fact
            state.line = claim.slots[0].line if claim.slots else 0
        used = set(self._claims.values())
        for claim in found:
            if (
                claim.joined_to
                and not {claim, claim.joined_to} <= used
                and {claim, claim.joined_to} & used
            ):
                raise DejaditError(
                    f"{self._setting.existing}, line {claim.joined_to.slots[0].line}: this "
                    "translates two paragraphs, and one of them has changed. Split it again."
                )
        self._assign_outdated([claim for claim in found if claim in used or claim.slots], used)

    def _assign_outdated(self, found: Sequence[Claim], used: set[Claim]) -> None:
        """A changed paragraph stands where its old text stood."""
        slots = list(self._states)
        anchors = paired([self._claims.get(s, s) for s in slots], found, moved=False)
        ends = [(-1, -1), *anchors.items(), (len(slots), len(found))]
        others: list[Outdated] = []
        for (n0, m0), (n1, m1) in itertools.pairwise(ends):
            new = [slot for slot in slots[n0 + 1 : n1] if slot not in self._claims]
            old = [claim for claim in found[m0 + 1 : m1] if claim not in used]
            outdated = [Outdated(c.fact.source, _text_of(c), c.by, c.is_edited) for c in old]
            if len(new) != len(old):
                others += outdated
                continue
            for slot, claim, each in zip(new, old, outdated, strict=True):
                state, self._claims[slot] = self._states[slot], claim
                state.outdated, state.fact, state.line = each, claim.fact, claim.slots[0].line
        self.others, self.removed = others, [each.target.text for each in others]

    def write(self, state: State, target: Segment, mark: Mark, by: By) -> None:
        if target != state.slot.source:
            state.slot.fill(target, mark)
        state.target, state.by, state.is_written = target, by, True

    def stamps(self) -> dict[str, set[str]]:
        """An Office file's layout is not on record, and it is merged only if the input changes."""
        has_layout = not self.document.adopt
        return {} if has_layout else {"input": {stamp(read_bytes(self._setting.reading.path))}}

    def content(self) -> bytes:
        if not (self._writer and self._setting.existing):
            return self.document.save()
        is_same = self.document.adopt and self.record.stamps("input") <= self.stamps()["input"]
        if is_same and not any(state.is_written for state in self._states.values()):
            return read_bytes(self._setting.existing)
        return self._writer.content(self._states, self._claims)

    def facts(self, content: bytes) -> list[Fact]:
        made = []
        for slot, state in self._states.items():
            claim = None if state.is_written else self._claims.get(slot)
            made.append(
                claim.updated()._replace(by=state.by)
                if claim
                else _made(state.target or slot.source, state.by)
            )
            if not state.target:  # Not translated yet: what stands there is for another source.
                made[-1] = claim.fact if claim else made[-1]._replace(source=NOTHING, by=By.MACHINE)
            elif claim:
                made[-1] = made[-1]._replace(source="")
        written = chunks_of(documents.read_content(self._setting.reading, content))
        slots = [slot for chunk in written for slot in chunk.slots]
        return [
            c.fact if c.fact.by is By.LAYOUT else c.updated()
            for c in claims(self._facts(made), slots)
        ]

    def _facts(self, made: Sequence[Fact]) -> list[Fact]:
        """With the key and the source of each slot filled in, and the layout between them."""
        facts, remaining = list[Fact](), iter(made)
        for chunk in self._chunks:
            facts += _layout(chunk) if not self.document.adopt else []
            for number, (slot, fact) in enumerate(zip(chunk.slots, remaining, strict=False)):
                key = CONTINUED if number else chunk.key
                facts.append(fact._replace(key=key, source=fact.source or text_digest(slot.source)))
        return facts


def _layout(chunk: Chunk) -> Iterator[Fact]:
    if not chunk.slots:
        yield Fact(chunk.key, NOTHING, NOTHING, By.LAYOUT)


def _made(target: Segment, by: By) -> Fact:
    return Fact("", "", text_digest(target), by, note_for(target.text))


def _text_of(claim: Claim) -> Segment:
    return joined([slot.source for slot in claim.slots])
