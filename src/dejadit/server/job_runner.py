"""The background threads that work on jobs. Tenants take turns of about the same size."""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dejadit import cancelling
from dejadit.decoding.scheduler import in_background
from dejadit.errors import DejaditError, Unavailable
from dejadit.memory.sweeping import sweep
from dejadit.server import import_job
from dejadit.server.failures import explain
from dejadit.server.file_job import FileJob
from dejadit.server.service import Service
from dejadit.storage.jobs import LEASE_SECONDS, MAX_TRIES
from dejadit.storage.rows import JobKind, JobRow
from dejadit.storage.schema import segments

_SEGMENTS_IN_A_TURN, _CHARACTERS_IN_A_TURN = 400, 8000
_POLL_SECONDS = 2  # For jobs that another replica has taken in.
_WATCH_SECONDS, _SWEEP_SECONDS = 0.5, 600


class JobRunner(threading.Thread):
    """One for each kind of job, since an import is one long turn."""

    def __init__(self, service: Service, kind: JobKind) -> None:
        super().__init__(name=f"dejadit-{kind}", daemon=True)
        self._service, self._store, self._kind = service, service.jobs, kind
        self._arrived = service.jobs.work_arrived[kind]
        self._served: dict[str, float] = {}
        self._held: str | None = None
        self._swept, self._stopping = -float("inf"), False

    def run(self) -> None:
        in_background.set(True)
        while not self._stopping:
            self._arrived.clear()
            try:
                if self._step():
                    continue
            except Exception as error:  # The job stays as it is, and is tried again.
                explain(error)
            self._arrived.wait(_POLL_SECONDS)

    def stop(self, seconds: float) -> None:
        self._stopping = True
        self._arrived.set()
        self.join(seconds)

    def _step(self) -> bool:
        if self._held:
            self._store.release(self._held)
            self._held = None
        if self._kind == "import" and time.monotonic() - self._swept > _SWEEP_SECONDS:
            self._swept = time.monotonic()
            self._store.delete_expired()
            sweep(self._service.database)
        if job := self._store.claim(self._kind, self._served):
            self._held = job.id
            with self._watched(job):
                self._take_turn(job)
            self._served[job.owner] = time.monotonic()
            self._store.release(job.id)
            self._held = None
        return job is not None

    @contextmanager
    def _watched(self, job: JobRow) -> Iterator[None]:
        """Its lease is renewed while the turn lasts, and deleting it cancels the turn."""
        over, cancelled = threading.Event(), threading.Event()

        def watch() -> None:
            renewed = time.monotonic()
            while not over.wait(_WATCH_SECONDS):
                with suppress(Unavailable):
                    if not self._store.exists(job.id):
                        cancelled.set()
                    elif time.monotonic() - renewed > LEASE_SECONDS / 4:
                        self._store.renew(job.id)
                        renewed = time.monotonic()

        cancelling.signal.set(cancelled)
        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield
        finally:
            over.set()
            watcher.join()

    def _take_turn(self, job: JobRow) -> None:
        try:
            if job.tries >= MAX_TRIES:
                raise DejaditError("The server stopped each time that it worked on this file.")
            if job.kind == "import":
                self._store.finish(job, "done", import_job.run(self._service, job))
            elif job.state == "queued":
                FileJob.as_its_creator(self._service, job).read()
            else:
                due = self._store.segments(job.id, segments.c.due, limit=_SEGMENTS_IN_A_TURN)
                sizes = itertools.accumulate(len(row.query[0][0]) for row in due)
                count = max(sum(size <= _CHARACTERS_IN_A_TURN for size in sizes), 1)
                FileJob.as_its_creator(self._service, job).translate(due[:count])
        except Unavailable:
            raise
        except Exception as error:
            self._store.finish(job, "failed", {"error": explain(error)[1]})
