"""The background thread that works on jobs, a little of each in turn."""

import threading
import time
from dataclasses import asdict
from typing import Any

from dejadit.decoding.scheduler import in_background
from dejadit.errors import Unavailable
from dejadit.memory.memory import Memory
from dejadit.memory.sweeping import sweep
from dejadit.server.caller import Caller
from dejadit.server.failures import explain
from dejadit.server.file_job import FileJob
from dejadit.server.service import Service
from dejadit.server.uploads import on_disk
from dejadit.storage.keys import Grant
from dejadit.storage.rows import JobRow
from dejadit.storage.schema import segments

_SEGMENTS_IN_A_TURN = 400
_POLL_SECONDS = 2  # For jobs that another replica has taken in.
_SWEEP_SECONDS = 600
_SKIPPED_SHOWN = 100


class JobRunner(threading.Thread):
    def __init__(self, service: Service) -> None:
        super().__init__(name="dejadit-jobs", daemon=True)
        self._service, self._store = service, service.jobs
        self._stopping = False

    def run(self) -> None:
        in_background.set(True)
        swept, may_hold_jobs = -float("inf"), True
        while not self._stopping:
            self._store.work_arrived.clear()
            try:
                if may_hold_jobs:
                    self._store.release()
                    may_hold_jobs = False
                if time.monotonic() - swept > _SWEEP_SECONDS:
                    self._store.delete_expired()
                    sweep(self._service.database)
                    swept = time.monotonic()
                if job := self._store.claim():
                    self._take_turn(job)
                    continue
            except Unavailable as error:  # The job stays as it is, and is tried again.
                explain(error)
                may_hold_jobs = True
            self._store.work_arrived.wait(_POLL_SECONDS)

    def stop(self, seconds: float) -> None:
        self._stopping = True
        self._store.work_arrived.set()
        self.join(seconds)

    def _take_turn(self, job: JobRow) -> None:
        try:
            if job.kind == "import":
                self._store.finish(job, "done", self._import(job))
            elif job.state == "queued":
                FileJob.as_its_creator(self._service, job).read()
            else:
                due = self._store.segments(job.id, segments.c.due, limit=_SEGMENTS_IN_A_TURN)
                FileJob.as_its_creator(self._service, job).translate(due)
        except Unavailable:
            raise
        except Exception as error:
            self._store.finish(job, "failed", {"error": explain(error)[1]})
        self._store.release(job.id)

    def _import(self, job: JobRow) -> dict[str, Any]:
        settings = job.settings
        with on_disk(job.name, self._store.content(job.id)) as path:
            if number := settings.get("memory_id"):
                memory = Caller(self._service, Grant(job.owner, memories=[number])).memory(
                    number, "id"
                )
                report = memory.import_file(path)
            else:
                memory, report = Memory.import_into(
                    settings["memory"], [path], *settings["pair"], tenant=job.owner
                )
        skipped = [asdict(item) | {"file": job.name} for item in report.skipped[:_SKIPPED_SHOWN]]
        counts = {"added": report.added, "duplicates": report.duplicates}
        return counts | {
            "skipped": skipped,
            "skipped_count": len(report.skipped),
            "uid": memory.store.uid,
        }
