"""A job of another release, which may have cut its file into other segments."""

from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from dejadit.errors import DejaditError
from dejadit.server.file_job import RELEASE, FileJob
from dejadit.storage.rows import SegmentRow
from dejadit.storage.schema import segments

_LEFT_OVER = "This release cuts the file differently, so the download lacks this text."


def catch_up(file: FileJob) -> bool:
    """Returns whether there was anything to do."""
    job = file.job
    if job.settings.get("release") == RELEASE or job.state not in ("running", "done"):
        return False
    # If this release refuses the file, its segments can still be seen.
    with suppress(DejaditError), file.caller.service.one_at_a_time(job.id):
        fresh, stored = file.new_rows(), file.store.segments(job.id)
        settings = job.settings | {"release": RELEASE}
        with file.store.changing(job.id, settings=settings) as (connection, revision):
            connection.execute(segments.delete().where(segments.c.job_id == job.id))
            own = {"job_id": job.id, "revision": revision}
            if rows := [row | own for row in _carried_over(stored, fresh)]:
                connection.execute(segments.insert(), rows)
    return True


def _source(query: Sequence[Any]) -> object:
    text, codes = query[0]
    return text, len(codes)


def _carried_over(stored: list[SegmentRow], fresh: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A person's work that has no place any more comes last, locked."""
    waiting: dict[object, deque[SegmentRow]] = defaultdict(deque)
    for row in stored:
        waiting[_source(row.query)].append(row)
    rows, placed = [], set()
    for new in fresh:
        old = same.popleft() if (same := waiting[_source(new["query"])]) else None
        if old and not {old.state, new["state"]} & {"locked"} and old.state != "kept":
            placed.add(old.number)
            rows.append(new | {"state": old.state, "due": old.due, "result": old.result})
        else:
            rows.append(new)
    for row in stored:
        result = row.result or {}
        is_a_persons = row.state in ("edited", "confirmed") or result.get("warnings") == [
            _LEFT_OVER
        ]
        if is_a_persons and row.number not in placed:
            place = {"number": len(rows) + 1, "state": "locked", "due": False, "query": row.query}
            rows.append(place | {"result": result | {"warnings": [_LEFT_OVER]}})
    return rows
