"""DeepL's translation memories. Files go up and down at addresses that are short-lived secrets."""

import itertools
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from dejadit.memory.memory import Memory
from dejadit.memory.unit import Unit
from dejadit.server.api.memories import exported
from dejadit.server.caller import Caller, Reader, Writer
from dejadit.server.protocols.deepl_glossaries import timestamp
from dejadit.server.protocols.fields import Fields
from dejadit.server.uploads import file_name
from dejadit.storage.database import check_name
from dejadit.storage.keys import Grant
from dejadit.storage.rows import JobRow
from dejadit.storage.times import to_microseconds

router = APIRouter(prefix="/v3/translation_memories")
_ADDRESS_SECONDS = 900
_STATES = {"waiting": "awaiting_input", "done": "completed", "failed": "failed"}
PageSize = Annotated[int, Query(ge=1, le=1000)]


class _File(BaseModel):
    file_name: str


class _Parameters(BaseModel):
    display_name: str | None = None


class _Import(BaseModel):
    source_file: _File
    parameters: _Parameters = _Parameters()


def _described(memory: Memory) -> dict[str, Any]:
    languages = {"source_language": memory.source, "target_languages": [memory.target]}
    return {
        "translation_memory_id": memory.store.uid,
        "name": memory.name,
        "segment_count": len(memory),
        **languages,
    }


def _address(request: Request, job: JobRow) -> str:
    return f"{request.base_url}v3/translation_memories/files/{job.id}/{job.secret}"


@router.get("")
def list_memories(
    caller: Reader, page: Annotated[int, Query(ge=0)] = 0, page_size: PageSize = 100
) -> dict[str, Any]:
    rows = caller.memory_rows
    shown = rows[page * page_size : (page + 1) * page_size]
    return {
        "translation_memories": [_described(caller.service.memory(row)) for row in shown],
        "total_count": len(rows),
    }


@router.post("/import", status_code=202)
def start_import(caller: Writer, request: Request, fields: Fields) -> dict[str, Any]:
    """Each import makes a new memory, so a name that is taken gets a number."""
    given = _Import.model_validate(fields)
    file = file_name(given.source_file.file_name)
    wanted = (given.parameters.display_name or Path(file).stem).replace("/", "-")
    names = itertools.chain([wanted], (f"{wanted} {n}" for n in itertools.count(2)))
    check_name(name := next(name for name in names if not caller.has_memory(name)))
    settings = {"memory": name, "pair": [None, None]}
    job = caller.service.jobs.create(
        caller.tenant, "import", file, settings, None, _ADDRESS_SECONDS
    )
    return {
        "job_id": job.id,
        "upload_url": _address(request, job),
        "expires_at": timestamp(job.expires or job.created),
    }


@router.put("/files/{job_id}/{secret}")
async def upload(request: Request, job_id: str, secret: str) -> None:
    jobs = request.app.state.service.jobs
    job = await run_in_threadpool(jobs.by_secret, job_id, secret, "import")
    await run_in_threadpool(jobs.upload, job.id, await request.body())


@router.get("/files/{job_id}/{secret}")
def download(request: Request, job_id: str, secret: str) -> Response:
    service = request.app.state.service
    job = service.jobs.by_secret(job_id, secret, "export")
    number = job.settings["memory_id"]
    return exported(
        Caller(service, Grant(job.owner, memories=[number])).memory(number, "id"), "tmx"
    )


@router.get("/jobs/{job_id}")
def get_job(caller: Reader, request: Request, job_id: str) -> dict[str, Any]:
    job = caller.service.jobs.get(caller.tenant, job_id)
    outcome, result = job.outcome or {}, dict[str, Any](status=_STATES.get(job.state, "processing"))
    if job.kind == "export":
        caller.memory(job.settings["memory_id"], "id")  # Another key of the tenant may not see it.
        result |= {
            "download_url": _address(request, job),
            "expires_at": timestamp(job.expires or job.created),
        }
    elif job.state == "failed":
        result |= {"error": {"message": outcome["error"]}}
    elif job.state == "done":
        result |= {
            "translation_memory_id": outcome.get("uid"),
            "skipped_segment_count": outcome.get("skipped_count"),
        }
    return {
        "job_id": job.id,
        "operation": job.kind,
        "creation_time": timestamp(job.created),
        "results": [result],
    }


@router.get("/{uid}")
def get_memory(caller: Reader, uid: str) -> dict[str, Any]:
    return _described(caller.memory(uid, "uid"))


@router.delete("/{uid}", status_code=204)
def delete_memory(caller: Writer, uid: str) -> None:
    caller.service.delete(caller.memory(uid, "uid"))


@router.post("/{uid}/export", status_code=202)
def start_export(caller: Reader, uid: str) -> dict[str, Any]:
    settings = {"memory_id": caller.memory(uid, "uid").store.id}
    job = caller.service.jobs.create(
        caller.tenant, "export", "memory.tmx", settings, None, _ADDRESS_SECONDS
    )
    return {"job_id": job.id, "parameters": {"translation_memory_id": uid}}


@router.get("/{uid}/segments")
def list_segments(
    caller: Reader,
    uid: str,
    page_size: PageSize = 50,
    page_cursor: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    filter_text: str = "",
    filter_case_sensitive: bool = False,
) -> dict[str, Any]:
    memory, fold = caller.memory(uid, "uid"), str if filter_case_sensitive else str.casefold
    units = (
        unit
        for unit in memory.store.units(page_cursor)
        if any(fold(filter_text) in fold(side.text) for side in (unit.source, unit.target))
    )
    page = list(itertools.islice(units, page_size + 1))
    more = {"next_page_cursor": str(page[-2].id)} if len(page) > page_size else {}
    return {
        "segments": [_segment(u, memory.target) for u in page[:page_size]],
        "segment_count": len(memory),
        **more,
    }


def _segment(unit: Unit, language: str) -> dict[str, Any]:
    times = {"creation_time": timestamp(to_microseconds(unit.added))}
    target = {
        "target_segment_id": str(unit.id),
        "target_language": language,
        "target_text": unit.target.text,
    }
    return {
        "source_segment_id": str(unit.id),
        "source_text": unit.source.text,
        "targets": [target | times],
        **times,
    }
