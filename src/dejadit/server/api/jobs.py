"""Files, which are translated in the background."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, File, Response, UploadFile

from dejadit.errors import NotFound
from dejadit.files.planning import declared_languages
from dejadit.files.translating import FileOptions
from dejadit.formats.documents.base import ReadOptions
from dejadit.server import file_job, probe, rereading
from dejadit.server.api.shapes import JobStatus, Selection, Text
from dejadit.server.api.translate import chosen
from dejadit.server.caller import Caller, Reader
from dejadit.server.uploads import download, file_name, on_disk
from dejadit.storage.rows import JobRow
from dejadit.storage.schema import segments
from dejadit.storage.times import to_datetime

router = APIRouter(prefix="/jobs", tags=["Jobs"])


class FileRequest(Selection):
    file: UploadFile
    retranslate: bool = False
    no_memory: bool = False  # A form cannot hold an empty list.
    source_column: Text | None = None
    target_column: Text | None = None


def statuses(caller: Caller, jobs: Sequence[JobRow]) -> list[JobStatus]:
    progress, found = caller.service.jobs.progress([job.id for job in jobs]), []
    for job in jobs:
        total, due, confirmed = progress.get(job.id, (0, 0, 0))
        about = {
            name: getattr(job, name)
            for name in ("id", "kind", "name", "state", "revision", "outcome")
        }
        source, target = job.settings.get("pair", (None, None))
        about |= {"segments": total, "translated": total - due, "confirmed": confirmed}
        found.append(
            JobStatus(created=to_datetime(job.created), source=source, target=target, **about)
        )
    return found


def status_of(caller: Caller, job: JobRow) -> JobStatus:
    return statuses(caller, [job])[0]


def opened(caller: Caller, job_id: str) -> file_job.FileJob:
    job = caller.service.jobs.get(caller.tenant, job_id)
    if job.kind != "translate":
        raise NotFound("This job translates no file.")
    if rereading.catch_up(file_job.FileJob(caller, job)):
        job = caller.service.jobs.get(caller.tenant, job_id)
    return file_job.FileJob(caller, job)


@router.post("", status_code=202)
def translate_file(caller: Reader, form: Annotated[FileRequest, File()]) -> JobStatus:
    """Start translating a file. The job stays until it is deleted."""
    name, content = file_name(form.file.filename), form.file.file.read()
    columns = (form.source_column, form.target_column)
    if not (form.source and form.target):
        with on_disk(name, content) as path, caller.service.admitted(caller.tenant, 0, True):
            probe.check_document(ReadOptions(path, None, None, columns))
            source, target = declared_languages(path, *columns)
        form.source, form.target = form.source or source, form.target or target
    form.memories = [] if form.no_memory else form.memories
    how = FileOptions(form.retranslate, False, *columns)
    return status_of(caller, file_job.start(caller, name, content, chosen(caller, form), how))


@router.get("")
def list_jobs(caller: Reader) -> list[JobStatus]:
    """The tenant's jobs, newest first."""
    return statuses(caller, caller.service.jobs.all(caller.tenant))


@router.get("/{job_id}")
def get_job(caller: Reader, job_id: str) -> JobStatus:
    """A job's state and progress."""
    return status_of(caller, caller.service.jobs.get(caller.tenant, job_id))


@router.get("/{job_id}/result", response_class=Response)
def get_result(caller: Reader, job_id: str) -> Response:
    """The translated file, with every edit so far. 409 until each segment has a translation."""
    with caller.service.admitted(caller.tenant, 0, is_heavy=True):
        return download(*opened(caller, job_id).output())


@router.delete("/{job_id}", status_code=204)
def delete_job(caller: Reader, job_id: str) -> None:
    """Stop a job, and delete its file. A read-only key deletes only its own, unedited files."""
    jobs = caller.service.jobs
    job = jobs.get(caller.tenant, job_id)
    if job.settings.get("creator") != caller.identity or jobs.segments(
        job.id, segments.c.state.in_(["edited", "confirmed"]), limit=1
    ):
        caller.writing()
    jobs.delete(job.id)
