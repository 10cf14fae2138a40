"""Jobs and their segments in the store, so that they outlast a restart and replicas share them."""

import secrets
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from dejadit.errors import NotFound, Overloaded
from dejadit.storage.database import Database
from dejadit.storage.rows import JobKind, JobRow, JobState, SegmentRow
from dejadit.storage.schema import jobs, segments, uploads
from dejadit.storage.times import now

MAX_JOBS, MAX_WAITING_JOBS = 2000, 100  # For each tenant.
LEASE_SECONDS = 20  # If its replica dies, another takes the job after this.
MAX_TRIES = 3
_j, _s = jobs.c, segments.c
_UNFINISHED = _j.state.in_(["queued", "running"])


def _lease() -> int:
    return now() + LEASE_SECONDS * 10**6


class JobStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.work_arrived = {kind: threading.Event() for kind in ("translate", "import", "export")}

    def create(
        self,
        owner: str,
        kind: JobKind,
        name: str,
        settings: Mapping[str, Any],
        content: bytes | None,
        seconds: int | None = None,
    ) -> JobRow:
        """With `seconds`, it is deleted after that long."""
        state = "done" if kind == "export" else "waiting" if content is None else "queued"
        row = {"id": secrets.token_hex(16), "secret": secrets.token_hex(32), "state": state}
        times = {"created": now(), "leased": 0, "expires": seconds and now() + seconds * 10**6}
        counts = sa.select(sa.func.count(), sa.func.count().filter(_UNFINISHED))
        with self._database.write() as connection:
            kept, waiting = connection.execute(counts.where(_j.owner == owner)).one()
            if kept >= MAX_JOBS or waiting >= MAX_WAITING_JOBS:
                raise Overloaded(
                    f"You may keep {MAX_JOBS:,} jobs, {MAX_WAITING_JOBS} of them unfinished. "
                    "Wait, or delete some."
                )
            about = {"owner": owner, "kind": kind, "name": name, "settings": settings}
            connection.execute(jobs.insert().values(revision=0, **about, **row, **times))
            if content is not None:
                connection.execute(uploads.insert().values(job_id=row["id"], content=content))
        self.work_arrived[kind].set()
        return self.get(owner, row["id"])

    def get(self, owner: str, job_id: str) -> JobRow:
        return self._one(job_id, lambda job: job.owner == owner)

    def by_secret(self, job_id: str, secret: str, kind: JobKind) -> JobRow:
        given = secret.encode(errors="replace")
        return self._one(
            job_id,
            lambda job: job.kind == kind and secrets.compare_digest(job.secret.encode(), given),
        )

    def _one(self, job_id: str, may_see: Callable[[JobRow], bool]) -> JobRow:
        found = (
            self._database.typed(JobRow, jobs.select().where(_j.id == job_id))
            if job_id.isalnum()
            else []
        )
        if not found or not may_see(found[0]) or (found[0].expires or now()) < now() - 10**6:
            raise NotFound("There is no such job.")
        return found[0]

    def all(self, owner: str) -> list[JobRow]:
        return self._database.typed(
            JobRow, jobs.select().where(_j.owner == owner).order_by(_j.created.desc())
        )

    def delete(self, job_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(jobs.delete().where(_j.id == job_id))
        self._database.forget_deleted()

    def delete_expired(self) -> None:
        for job in self._database.rows(sa.select(_j.id).where(_j.expires < now(), ~_UNFINISHED)):
            self.delete(job.id)

    def content(self, job_id: str) -> bytes:
        found = self._database.rows(sa.select(uploads.c.content).where(uploads.c.job_id == job_id))
        if not found:
            raise NotFound("There is no such job.")
        return bytes(found[0][0])

    def upload(self, job_id: str, content: bytes) -> None:
        waiting = jobs.update().where(_j.id == job_id, _j.state == "waiting")
        with self._database.write() as connection:
            if not connection.execute(
                waiting.values(state="queued", expires=now() + 86_400 * 10**6)
            ).rowcount:
                raise NotFound("This address has been used.")
            connection.execute(uploads.insert().values(job_id=job_id, content=content))
        self.work_arrived["import"].set()

    def claim(self, kind: JobKind, served: Mapping[str, float]) -> JobRow | None:
        """The next of the tenant who has waited longest. `served` has each one's last turn."""
        free = _UNFINISHED & (_j.kind == kind) & (_j.leased < now())
        waiting = self._database.typed(JobRow, jobs.select().where(free))
        for job in sorted(waiting, key=lambda j: (served.get(j.owner, 0), j.leased, j.created))[:5]:
            taking = jobs.update().where(free, _j.id == job.id)
            with self._database.write() as connection:
                if connection.execute(taking.values(leased=_lease(), tries=_j.tries + 1)).rowcount:
                    return job
        return None

    def renew(self, job_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(jobs.update().where(_j.id == job_id).values(leased=_lease()))

    def exists(self, job_id: str) -> bool:
        return bool(self._database.rows(sa.select(1).where(_j.id == job_id)))

    def release(self, job_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(jobs.update().where(_j.id == job_id).values(leased=now(), tries=0))

    def release_all(self) -> None:
        """Those that a killed server held. In PostgreSQL they may be another replica's."""
        if self._database.is_sqlite:
            with self._database.write() as connection:
                connection.execute(jobs.update().where(_UNFINISHED).values(leased=now()))

    def finish(self, job: JobRow, state: JobState, outcome: Mapping[str, Any]) -> None:
        with self._database.write() as connection:
            connection.execute(
                jobs.update()
                .where(_j.id == job.id, _UNFINISHED)
                .values(state=state, outcome=outcome)
            )
            if job.kind == "import":  # Its text must go when the memory does.
                connection.execute(uploads.delete().where(uploads.c.job_id == job.id))

    def segments(
        self, job_id: str, *conditions: sa.ColumnElement[bool], limit: int | None = None
    ) -> list[SegmentRow]:
        query = segments.select().where(_s.job_id == job_id, *conditions)
        return self._database.typed(SegmentRow, query.order_by(_s.number).limit(limit))

    def progress(self, job_ids: Sequence[str]) -> dict[str, tuple[int, int, int]]:
        """Segments in all, those that are due, and those that are confirmed."""
        count = sa.func.count()
        query = sa.select(
            _s.job_id, count, count.filter(_s.due), count.filter(_s.state == "confirmed")
        )
        rows = self._database.rows(query.where(_s.job_id.in_(job_ids)).group_by(_s.job_id))
        return {job_id: tuple(counts) for job_id, *counts in rows}

    @contextmanager
    def changing(self, job_id: str, **values: Any) -> Iterator[tuple[sa.Connection, int]]:
        """A transaction on a job's segments, with its new revision. Its state follows them."""
        ours = jobs.update().where(_j.id == job_id)
        due = sa.select(_s.number).where(_s.job_id == job_id, _s.due).limit(1)
        with self._database.write() as connection:
            bump = ours.values(revision=_j.revision + 1, **values).returning(_j.revision)
            if (revision := connection.execute(bump).scalar()) is None:
                raise NotFound("There is no such job.")
            yield connection, revision
            state = "running" if connection.execute(due).first() else "done"
            connection.execute(ours.values(state=state, outcome=None))
        if state == "running":
            self.work_arrived["translate"].set()
