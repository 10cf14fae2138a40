"""Translating and checking again the segments that a correction or a term bears on."""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa
from rapidfuzz.distance import Levenshtein

from dejadit.iterables import chunks
from dejadit.server import segment_rows
from dejadit.server.file_job import FileJob
from dejadit.storage.schema import segments
from dejadit.text.words import words

_AT_ONCE, _MOST_AFFECTED = 12, 300  # Translated before the answer is sent, and in all.
_SIMILAR, _RARE = 0.4, 30  # A fuzzy score; and the most segments that a rare word is in.
_s = segments.c


def after_a_correction(file: FileJob, source: str, place: int) -> None:
    _refresh(file, _affected_by(source, place, _untouched(file)))


def follow_glossaries(seen: FileJob) -> None:
    """If one has changed, by whatever way, since the segments were last checked."""
    service = seen.caller.service
    file = FileJob.as_its_creator(service, service.jobs.get(seen.job.owner, seen.job.id))
    revisions = [glossary.revision() for glossary in file.glossaries()]
    if file.job.state in ("queued", "failed") or revisions == file.job.settings.get(
        "glossary_revisions", []
    ):
        return
    rows = file.store.segments(file.job.id, _s.state != "locked", ~_s.due)
    queries = ((row, segment_rows.query_of(row)) for row in rows)
    changed = [
        (r, q) for r, q in queries if r.result and file.terms_in(q) != r.result.get("terms", [])
    ]
    checked = [
        (row, row.result | file.checked(query, segment_rows.target_of(row)))
        for row, query in changed
        if row.state != "machine" and row.result
    ]
    file.replace_results(checked, settings=file.job.settings | {"glossary_revisions": revisions})
    _refresh(file, [row.number for row, _ in changed if row.state == "machine"])


def _untouched(file: FileJob) -> dict[int, str]:
    query = sa.select(_s.number, _s.query).where(_s.job_id == file.job.id, _s.state == "machine")
    return {number: stored[0][0] for number, stored in file.caller.service.database.rows(query)}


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
    # The nearest are marked too, in case whoever waits for them hangs up.
    with file.store.changing(file.job.id) as (connection, revision):
        for part in chunks(numbers, 500):
            connection.execute(
                untouched.where(_s.number.in_(part)).values(due=True, revision=revision)
            )
    nearest = _s.number.in_(numbers[:_AT_ONCE])
    file.translate(file.store.segments(file.job.id, nearest, _s.state == "machine"))
