"""Which segments of a translated page belong to which facts, after a person's edits.

A page's facts are in its order. A fact's target is one digest; several, joined by "+", for a
paragraph that was split; JOINED for one that went into the paragraph before; or NOTHING for one
that was deleted. Its note is the target's length and a sketch of its words, to find it once edited.
"""

import itertools
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from dejadit.formats.documents.base import Slot
from dejadit.record.facts import NOTHING, By, Fact, text_digest
from dejadit.record.output import paired
from dejadit.text.aligning.lattice import Bead, band, beads_in, chances, length_evidence
from dejadit.text.words import words

JOINED = "<"
_SKETCH = 6  # Hexadecimal digits. Two texts agree in about as many as they share of their words.
_SHARES = {(1, 1): 0.8, (1, 0): 0.03, (0, 1): 0.08, (1, 2): 0.04, (2, 1): 0.03, (1, 3): 0.01}
_SHAPES = {shape: math.log(share) for shape, share in _SHARES.items()}


@dataclass(eq=False)
class Claim:
    """A fact, with what the page now has for it."""

    fact: Fact
    slots: list[Slot] = field(default_factory=list)
    joined_to: "Claim | None" = None

    @property
    def target(self) -> str:
        return (
            JOINED
            if self.joined_to
            else "+".join(text_digest(s.source) for s in self.slots) or NOTHING
        )

    @property
    def is_edited(self) -> bool:
        return self.target != self.fact.target

    @property
    def by(self) -> By:
        return By.PERSON if self.is_edited else self.fact.by

    def updated(self) -> Fact:
        text = " ".join(slot.source.text for slot in self.slots)
        return self.fact._replace(target=self.target, note=note_for(text) if self.slots else "")


def note_for(text: str) -> str:
    found = [word.encode(errors="replace") for word in set(words(text))] or [b""]
    hashes = [zlib.crc32(word) for word in found]
    least = (
        min(h * (2 * n + 0x9E3779B1 * (n + 1) | 1) % 2**32 for h in hashes) for n in range(_SKETCH)
    )
    return f"{len(text)}:" + "".join(f"{value % 16:x}" for value in least)


def claims(facts: Sequence[Fact], slots: Sequence[Slot]) -> list[Claim]:
    """One for each fact. A slot that none of them has is a person's addition."""
    found = [Claim(fact) for fact in facts]
    parts = [
        (c, part)
        for c in found
        for part in c.fact.target.split("+")
        if part not in (JOINED, NOTHING)
    ]
    digests = [part for _, part in parts], [text_digest(slot.source) for slot in slots]
    matched = paired(*digests)
    owners = {m: parts[n][0] for n, m in matched.items()}
    ends = [(-1, -1), *paired(*digests, moved=False).items(), (len(parts), len(slots))]
    for (n0, m0), (n1, m1) in itertools.pairwise(ends):
        lost = [parts[n][0] for n in range(n0 + 1, n1) if n not in matched]
        new = [m for m in range(m0 + 1, m1) if m not in owners]
        for bead in _edited(lost, [slots[m] for m in new]) if lost and new else ():
            first, *others = lost[bead.source]
            owners |= dict.fromkeys(new[bead.target], first)
            for claim in others:
                claim.joined_to = first if claim is not first else None
    for place, claim in sorted(owners.items(), key=lambda item: item[0]):
        claim.slots.append(slots[place])
    carriers = [claim for claim in found if claim.fact.by is not By.LAYOUT]
    for before, claim in itertools.pairwise(carriers):
        if claim.fact.target == JOINED and (before.slots or before.joined_to):
            claim.joined_to = before.joined_to or before
    return found


def _edited(lost: Sequence[Claim], slots: Sequence[Slot]) -> list[Bead]:
    """Between two segments that are as they were: what became of those that are not."""
    if len(lost) == len(slots):
        return [Bead((n, n), (n + 1, n + 1)) for n in range(len(lost))]
    notes = [claim.fact.note.partition(":") for claim in lost]

    def evidence(bead: Bead) -> float:
        text = " ".join(slot.source.text for slot in slots[bead.target])
        length = sum(int(size) if size.isdigit() else 0 for size, _, _ in notes[bead.source])
        sketch = note_for(text).partition(":")[2]
        agreeing = sum(
            any(s[n : n + 1] == sketch[n] for *_, s in notes[bead.source]) for n in range(_SKETCH)
        )
        return length_evidence(length, len(text)) + 1.2 * max(agreeing - bead.shape[0], 0)

    found = chances(beads_in(band((len(lost), len(slots))), _SHAPES), _SHAPES, evidence)
    # Each edited fact should get its text, so the likeliest beads are taken even if none is sure.
    chosen: list[Bead] = []
    for bead in sorted((b for b in found if all(b.shape)), key=found.__getitem__, reverse=True):
        if found[bead] > 0.2 and all(_precedes(bead, b) or _precedes(b, bead) for b in chosen):
            chosen.append(bead)
    return chosen


def _precedes(first: Bead, second: Bead) -> bool:
    return first.end[0] <= second.start[0] and first.end[1] <= second.start[1]
