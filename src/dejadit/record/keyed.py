"""Files of one language whose messages have keys."""

import re
from collections import defaultdict, deque

from dejadit.formats import bilingual, documents
from dejadit.formats.documents.base import Document, KeyChanges, Mark, ReadOptions, Slot
from dejadit.record.facts import NOTHING, By, Fact, key_digest, text_digest
from dejadit.record.output import FileOutput, Outdated, Setting, State, has_text
from dejadit.record.record import OutputRecord
from dejadit.text.segment import Segment, linked, with_known_codes

# The target language may have plural forms that the source lacks.
_FORM = re.compile(r"(?:[_/](?:zero|one|two|few|many|other|plural)|_\d|\[[a-z]+\])\Z")
_ITEM = re.compile(r"(?:^|/)\d+(?:/|$)|\[\d+\]\Z")


class KeyedOutput(FileOutput):
    def __init__(self, document: Document, setting: Setting) -> None:
        self.document, self._setting, self.record = document, setting, OutputRecord()
        self.states = [State(slot) for slot in document.slots]
        self._sources = {slot.key: self.source_digest(slot) for slot in document.slots}
        self._unused: dict[str, Fact] = {}  # By key: what the source has no place for.
        self._dropped: set[str] = set()
        if setting.existing:
            earlier = documents.read(ReadOptions(setting.existing))
            bilingual.check_languages(
                setting.existing, (None, earlier.languages[0]), setting.languages
            )
            self._continue({slot.key: slot for slot in earlier.slots if has_text(slot)})

    def source_digest(self, slot: Slot) -> str:
        return text_digest(slot.source, with_markup=True)

    def _continue(self, earlier: dict[str, Slot]) -> None:
        setting, targets = self._setting, {k: text_digest(s.source) for k, s in earlier.items()}
        assert setting.existing
        digests = set(targets.values()), set(self._sources.values())
        self.record = OutputRecord.of(
            setting.locks, setting.existing, setting.languages.target, *digests
        )
        facts = {key: self._fact(key, target) for key, target in targets.items()}
        displaced: dict[str, deque[str]] = defaultdict(deque)
        for key, fact in facts.items():
            if fact.source != self._sources.get(key):
                displaced[fact.source].append(key)
        moved = set()
        for state in self.states:
            key, source = state.slot.key, self._sources[state.slot.key]
            if key in facts and facts[key].source == source:
                state.target = linked(state.slot.source, earlier[key].source)
                state.by, state.fact, state.line = facts[key].by, facts[key], earlier[key].line
            elif displaced[source]:
                moved.add(old := displaced[source].popleft())
                self.keep(state, earlier[old].source, facts[old].by)
        left = {k: facts[k] for keys in displaced.values() for k in keys if k not in moved}
        outdated = {
            k: Outdated(f.source, earlier[k].source, f.by, bool(f.note)) for k, f in left.items()
        }
        for state in self.states:
            if not state.target and state.slot.key in outdated:
                state.outdated, state.fact = outdated.pop(state.slot.key), left[state.slot.key]
                state.line = earlier[state.slot.key].line
            if state.slot.locked and state.outdated and state.outdated.by is By.MACHINE:
                self.keep(state, state.slot.source, By.MACHINE)  # A copy follows its source.
        self.others = list(outdated.values())
        self._unused = {key: fact for key, fact in facts.items() if key not in self._sources}
        stems = {_FORM.sub("", key) for key in self._sources if _FORM.search(key)}
        self._dropped = {
            key for key, fact in self._unused.items() if self._is_dropped(key, fact, stems)
        }
        self.removed = sorted(self._dropped - moved)

    def _fact(self, key: str, target: str) -> Fact:
        """What the output's text was made from. Its note says that it has been edited since."""
        own, source = key_digest(key), self._sources.get(key, NOTHING)
        known = self.record.facts.at(own)
        same = [fact for fact in known if fact.target == target]
        if same and all(fact.source != source for fact in same):
            return same[0]
        if by := self.record.author(source, target, own):
            return Fact(own, source, target, by)
        if not known or any(fact.source == source for fact in known):
            return Fact(own, source, target, By.PERSON)
        return Fact(own, known[-1].source, target, By.PERSON, "edited")

    def _is_dropped(self, key: str, fact: Fact, stems: set[str]) -> bool:
        """An array's tail goes in any run, since what it held has moved or gone."""
        if _FORM.search(key) and _FORM.sub("", key) in stems:
            return False
        return self._setting.in_project or (fact.source != NOTHING and bool(_ITEM.search(key)))

    def content(self) -> bytes:
        existing, merge = self._setting.existing, self.document.merge
        if not (existing and merge):
            return self.document.save()
        for state in self.states:  # A merge may take a whole list, with what stands in it.
            if not state.is_written and has_text(state.slot) and (state.target or state.outdated):
                target = state.target or (state.outdated.target if state.outdated else Segment(""))
                state.slot.fill(with_known_codes(state.slot.source, target), Mark("kept", 0, False))
        written = {state.slot.key for state in self.states if state.is_written}
        with documents.stored(existing, self.document.save()) as translated:
            return merge(existing, translated, KeyChanges(written, self._dropped))

    def facts(self, content: bytes) -> list[Fact]:
        written = documents.read_content(ReadOptions(self._setting.reading.path), content)
        targets = {slot.key: text_digest(slot.source) for slot in written.slots if has_text(slot)}
        facts = [
            fact for key, fact in self._unused.items() if key in targets and fact.source != NOTHING
        ]
        for state in (state for state in self.states if state.slot.key in targets):
            key = state.slot.key
            if state.target and not (state.slot.locked and state.by is By.MACHINE):
                facts.append(Fact(key_digest(key), self._sources[key], targets[key], state.by))
            elif state.fact and not state.slot.locked:
                facts += self.record.facts.at(state.fact.key)
            elif targets[key] == text_digest(state.slot.source):  # A copy, which is no one's work.
                facts.append(Fact(key_digest(key), NOTHING, targets[key], By.MACHINE))
        return sorted(fact._replace(note="") for fact in facts)
