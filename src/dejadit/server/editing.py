"""A person's work on a job's segments, and translating again those that it bears on."""

import functools
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from dejadit.errors import DejaditError, NotFound
from dejadit.formats.entry import FORBIDDEN_CHARACTER, check_input
from dejadit.guards.checker import Checker
from dejadit.iterables import chunks
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import form_in_use, nearest_first, to_learn_in
from dejadit.server import segment_rows
from dejadit.server.failures import Conflict
from dejadit.server.file_job import FileJob
from dejadit.storage.rows import SegmentRow
from dejadit.storage.schema import segments
from dejadit.text.segment import Segment, tag_fault
from dejadit.text.terms import Term, TermFinder
from dejadit.text.words import words

_AT_ONCE, _MOST_AFFECTED = 12, 300  # Translated before the answer is sent, and in all.
_SIMILAR, _RARE = 0.4, 30  # A fuzzy score; and the most segments that a rare word is in.
_s = segments.c


def segment(file: FileJob, number: int) -> SegmentRow:
    if not (found := file.store.segments(file.job.id, _s.number == number)):
        raise NotFound(f"The job has no segment {number}.")
    return found[0]


def save(file: FileJob, row: SegmentRow, target: Segment, confirm: bool) -> None:
    """What is confirmed goes into the job's first memory."""
    source, context, _, limit = segment_rows.query_of(row)
    check_input(target.text)
    if row.state == "locked":
        raise Conflict("The file locks this segment.")
    if FORBIDDEN_CHARACTER.search(target.text):
        raise DejaditError("The translation holds a control character.")
    if fault := confirm and ("is empty" if target.is_blank() else tag_fault(source, target)):
        raise DejaditError(f"The translation {fault}.")
    facing = nearest_first(file.memories(), file.pair)
    memory = to_learn_in(facing, file.pair) if confirm and not source.is_blank() else None
    if memory:
        file.caller.writing()
        memory.add(source, target, context)
    form = functools.partial(
        form_in_use, file.job.settings["options"].get("formality", "auto"), facing
    )
    check = Checker(file.pair, TermFinder(file.glossaries(), file.pair), form=form)
    result = segment_rows.by_a_person(
        target, [fault.message for fault in check(source, target, limit)]
    )
    with file.store.changing(file.job.id) as (connection, revision):
        update = segments.update().where(_s.job_id == file.job.id, _s.number == row.number)
        state = "confirmed" if confirm else "edited"
        connection.execute(update.values(state=state, due=False, result=result, revision=revision))
    if memory:
        _refresh(file, _affected_by(source.text, row.number, _untouched(file)))


def add_term(file: FileJob, term: Term) -> None:
    """To the job's first glossary. A job with none gets one, named after its memory or its file."""
    glossaries = file.glossaries()
    if not glossaries:
        name = next((memory.name for memory in file.memories()), file.job.name)
        glossaries = [Glossary.open(name, *file.pair, tenant=file.caller.tenant)]
        settings = file.job.settings | {"glossaries": [glossaries[0].id]}
        with file.store.changing(file.job.id, settings=settings):
            pass
    glossaries[0].add(term.source, term.target, term.kind)
    file = FileJob.as_its_creator(file.caller.service, file.store.get(file.job.owner, file.job.id))
    finder = TermFinder([[term]], file.pair)
    _refresh(file, [number for number, text in _untouched(file).items() if finder.uses(text)])


def _untouched(file: FileJob) -> dict[int, str]:
    rows = file.store.segments(file.job.id, _s.state == "machine")
    return {row.number: row.query[0][0] for row in rows}


def _affected_by(source: str, place: int, texts: dict[int, str]) -> list[int]:
    """All its repeats, the similar segments, and those that share a rare word; nearest first."""
    own, others = words(source), {number: words(text) for number, text in texts.items()}
    telling = {word for word in own if len(word) > 3}
    holders = Counter(word for each in others.values() for word in telling.intersection(each))
    rare = {word for word, count in holders.items() if count <= _RARE}
    scores = {
        number: Levenshtein.normalized_similarity(own, each) for number, each in others.items()
    }
    found = [n for n, score in scores.items() if score >= _SIMILAR or rare.intersection(others[n])]
    kept = sorted(found, key=lambda n: -scores[n])
    kept = [n for rank, n in enumerate(kept) if rank < _MOST_AFFECTED or scores[n] == 1]
    return sorted(kept, key=lambda n: (n < place, abs(n - place)))


def _refresh(file: FileJob, numbers: Sequence[int]) -> None:
    untouched = segments.update().where(_s.job_id == file.job.id, _s.state == "machine")
    with file.store.changing(file.job.id) as (connection, revision):
        for part in chunks(numbers[_AT_ONCE:], 500):
            connection.execute(
                untouched.where(_s.number.in_(part)).values(due=True, revision=revision)
            )
    nearest = _s.number.in_(numbers[:_AT_ONCE])
    file.translate(file.store.segments(file.job.id, nearest, _s.state == "machine"))
