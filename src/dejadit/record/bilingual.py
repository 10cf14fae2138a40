"""Files that hold each target beside its source. A fact's note is the input's own target."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dejadit.formats import bilingual, documents
from dejadit.formats.documents.base import Document, ReadOptions, Slot, SlotBlock
from dejadit.record.facts import NOTHING, UNAPPROVED, By, Fact, key_digest, text_digest
from dejadit.record.lock import stamp
from dejadit.record.output import FileOutput, Outdated, Setting, State, has_text, paired
from dejadit.record.record import OutputRecord

_PEOPLE = (By.PERSON, By.REVIEW, By.MIXED)


def record_of(document: Document, setting: Setting) -> OutputRecord:
    """That of the file which the setting names as existing."""
    if not setting.existing:
        return OutputRecord()
    targets = {text_digest(slot.target) for slot in document.slots}
    sources = {text_digest(slot.source) for slot in document.slots}
    return OutputRecord.of(
        setting.locks, setting.existing, setting.languages.target, targets, sources
    )


class BilingualOutput(FileOutput):
    def __init__(
        self, document: Document, setting: Setting, reading: ReadOptions, content: bytes
    ) -> None:
        """`reading` reads the output, and `content` is the input's."""
        self.document, self._setting, self._reading = document, setting, reading
        self._input, self._given = stamp(content), dict[State, str]()
        self._inputs_record = record_of(document, replace(setting, existing=setting.reading.path))
        self.record = OutputRecord()
        self._earlier: Document | None = None
        pairs: Sequence[tuple[Slot | None, Slot | None]] = [(s, None) for s in document.slots]
        self._in_place = bool(setting.existing and setting.existing.samefile(setting.reading.path))
        if self._in_place:
            self.record = self._inputs_record
        elif setting.existing:
            pairs = self._continue(
                document, documents.read(replace(reading, path=setting.existing))
            )
        self._index()
        self._carried: dict[Slot, Slot] = {}
        self.states = [
            self._state(s, *pair) for s, pair in zip(self.document.slots, pairs, strict=True)
        ]

    def _continue(
        self, given: Document, earlier: Document
    ) -> list[tuple[Slot | None, Slot | None]]:
        """Go on in the earlier output where that is possible; else start from the input again."""
        assert self._setting.existing
        bilingual.check_languages(
            self._setting.existing, earlier.languages, self._setting.languages
        )
        self.record, self._earlier = record_of(earlier, self._setting), earlier
        matches = _matched(given.slots, earlier.slots)
        used = set(matches.values())
        lost = [
            s for n, s in enumerate(earlier.slots) if n not in used and s.target and has_text(s)
        ]
        self.others = [Outdated(s.source, s.target, self._author(s)) for s in lost if s.target]
        if given.update:
            self.document = documents.read_content(
                self._reading, given.update(self._setting.existing)
            )
            by_key, keys = {s.key: s for s in given.slots}, {s.key for s in self.document.slots}
            self.removed = [slot.source.text for slot in lost if slot.key not in keys]
            return [(by_key.get(slot.key), slot) for slot in self.document.slots]
        self.removed = [slot.source.text for slot in lost]
        is_unchanged = self.record.stamps("input") <= {self._input}
        if is_unchanged and list(map(_name, given.slots)) == list(map(_name, earlier.slots)):
            self.document = earlier
        return [
            (s, earlier.slots[matches[n]] if n in matches else None)
            for n, s in enumerate(given.slots)
        ]

    def _index(self) -> None:
        self._present = {text_digest(slot.source) for slot in self.document.slots}
        self._by_target, self._by_source = defaultdict(list), dict[str, dict[str, Fact]]()
        for fact in (*self._inputs_record.facts.all, *self.record.facts.all):
            self._by_target[fact.target].append(fact)
            self._by_source.setdefault(fact.source, {})[fact.key] = fact
        finished = (slot for slot in self.document.slots if slot.target and slot.reviewed)
        self._finished = {slot.target: slot.source for slot in finished}

    def _key(self, slot: Slot) -> str:
        """A sheet's rows are numbered anew with every insertion."""
        return key_digest(slot.key if self.document.has_marks else slot.context)

    def _fact(self, slot: Slot) -> Fact | None:
        """The last one for its source, whatever the target was."""
        known = self._by_source.get(text_digest(slot.source), {})
        return known.get(self._key(slot)) or next(iter(known.values()), None)

    def _author(self, slot: Slot) -> By:
        pair = text_digest(slot.source), text_digest(slot.target), self._key(slot)
        by = self.record.author(*pair) or self._inputs_record.author(*pair)
        if self.document.has_marks and slot.reviewed and by in (*UNAPPROVED, By.DRAFT):
            return By.PERSON  # Someone has approved it.
        return by or (By.PERSON if slot.reviewed else By.DRAFT)

    def _state(self, slot: Slot, given: Slot | None, ours: Slot | None) -> State:
        state, chosen = State(slot), self._chosen(given, ours)
        self._given[state] = text_digest(given.target if given and not self._in_place else None)
        if not (chosen and chosen.target):
            return state
        state.by, state.is_reviewed, state.line = self._author(chosen), chosen.reviewed, slot.line
        if not chosen.locked and (outdated := self._outdated(chosen, state.by)):
            state.outdated = outdated
            return state
        if (
            state.by is By.DRAFT
            and (fact := self._fact(chosen))
            and fact.target != text_digest(chosen.target)
        ):
            state.by = By.PERSON  # A draft that someone has edited.
        state.target, state.is_given = chosen.target, bool(given and given.target == chosen.target)
        if chosen is not slot and (chosen.target, chosen.reviewed) != (slot.target, slot.reviewed):
            self.keep(state, chosen.target, state.by)
            slot.locked, self._carried[slot] = chosen.locked, chosen
        return state

    def _chosen(self, given: Slot | None, ours: Slot | None) -> Slot | None:
        """The output's translation, unless only the input's has changed since the last run."""
        if not (given and (given.target or given.locked)):
            return ours
        if given.locked or not (ours and ours.target):
            return given
        fact = self._fact(ours)
        is_corrected = self._author(ours) in _PEOPLE and not (
            fact and fact.note == text_digest(ours.target)
        )
        has_changed = fact and fact.note != text_digest(given.target)
        is_better = given.reviewed and not (ours.reviewed or fact)
        return (
            given
            if is_better or (has_changed and not is_corrected and given.reviewed >= ours.reviewed)
            else ours
        )

    def _outdated(self, slot: Slot, by: By) -> Outdated | None:
        """Its target was made for another source."""
        assert slot.target
        source, target = text_digest(slot.source), text_digest(slot.target)
        facts = self._by_target.get(target, [])
        if any(fact.source == source and fact.by is not By.DRAFT for fact in facts):
            return None
        for fact in (fact for fact in facts if fact.source != source):
            is_replaced = fact.key == self._key(slot) and fact.source not in self._present
            if is_replaced or by is By.DRAFT:
                return Outdated(fact.source, slot.target, fact.by)
        if by is By.DRAFT and self._setting.in_project:
            earlier = replace(slot.source, text=slot.previous) if slot.previous else None
            if (earlier := earlier or self._finished.get(slot.target)) and earlier != slot.source:
                return Outdated(earlier, slot.target, By.PERSON)
        return None

    def stamps(self) -> dict[str, set[str]]:
        return {} if self._in_place or self.document.update else {"input": {self._input}}

    def content(self) -> bytes:
        """A unit that is carried over whole brings its notes and its finer states."""
        adopt, blocks = self.document.adopt, defaultdict[SlotBlock | None, list[State]](list)
        for state in self.states if adopt and self._carried else ():
            blocks[state.slot.block].append(state)
        sizes = Counter(slot.block for slot in (self._earlier.slots if self._earlier else ()))
        for ours, states in blocks.items():
            carried = [self._carried.get(state.slot) for state in states]
            theirs = carried[0].block if carried[0] else None
            whole = sizes.get(theirs) == len(states) and all(
                old
                and old.block == theirs
                and old.target
                and s.target
                and old.target.text == s.target.text
                for old, s in zip(carried, states, strict=True)
            )
            if (
                whole
                and adopt
                and ours
                and theirs
                and self._earlier
                and (markup := adopt(self._earlier, theirs, ours))
            ):
                ours.text.replace(ours.span, markup)
        return self.document.save()

    def facts(self, content: bytes) -> list[Fact]:
        written = {slot.key: slot for slot in documents.read_content(self._reading, content).slots}
        facts: set[Fact] = set()
        for state in self.states:
            slot = written.get(state.slot.key, state.slot)
            if state.outdated and not state.target:
                facts.update(self._by_target.get(text_digest(state.outdated.target), ()))
            if state.target and slot.target and has_text(slot):
                pair = text_digest(slot.source), text_digest(slot.target)
                facts.add(Fact(self._key(slot), *pair, state.by, self._given[state].strip(NOTHING)))
        return sorted(facts)


def _name(slot: Slot) -> object:
    return slot.key, slot.source.text


def _matched(slots: Sequence[Slot], earlier: Sequence[Slot]) -> dict[int, int]:
    """By key where keys still name the same sources, and else by order."""
    ours, theirs = ([(text_digest(s.source), s.context) for s in side] for side in (slots, earlier))
    places, present = {slot.key: n for n, slot in enumerate(earlier)}, set(ours)
    same_key = {n: places[slot.key] for n, slot in enumerate(slots) if slot.key in places}
    if any(ours[n] != theirs[m] and theirs[m] in present for n, m in same_key.items()):
        return paired(ours, theirs)
    found = {n: m for n, m in same_key.items() if ours[n] == theirs[m]}
    left = (
        sorted(set(range(len(ours))) - set(found)),
        sorted(set(range(len(theirs))) - set(found.values())),
    )
    rest = paired([ours[n] for n in left[0]], [theirs[m] for m in left[1]])
    return found | {left[0][n]: left[1][m] for n, m in rest.items()}
