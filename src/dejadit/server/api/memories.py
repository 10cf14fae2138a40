"""Memories and their units."""

import itertools
import pathlib
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Path, Query, Response, UploadFile

from dejadit import formats
from dejadit.memory.memory import Memory
from dejadit.memory.opening import check_languages
from dejadit.memory.store import MemoryInfo
from dejadit.memory.unit import Match
from dejadit.server.api.jobs import status_of
from dejadit.server.api.shapes import (
    JobStatus,
    Language,
    NameInPath,
    NewCollection,
    NewUnit,
    StoredUnit,
    UnitChange,
    UnitId,
)
from dejadit.server.caller import Reader, Writer
from dejadit.server.failures import Conflict
from dejadit.server.uploads import download, file_name, on_disk
from dejadit.storage.database import check_name
from dejadit.text.terms import Term

router = APIRouter(prefix="/memories", tags=["Memories"])
_KEPT_SECONDS = 7 * 86_400  # An import's report.
Limit = Annotated[int, Query(ge=1, le=1000)]
Id = Annotated[int, Path(ge=1, lt=2**63)]


def _info(memory: Memory) -> MemoryInfo:
    return MemoryInfo(memory.name, memory.source, memory.target, len(memory))


def exported(memory: Memory, ending: str) -> Response:
    with on_disk(f"memory.{ending}") as path:
        memory.export(path)
        return download(f"{memory.name}.{ending}", path.read_bytes())


@router.get("")
def list_memories(caller: Reader) -> list[MemoryInfo]:
    """The tenant's memories, and those that the key names."""
    return [_info(caller.service.memory(row)) for row in caller.memory_rows]


@router.post("", status_code=201)
def create_memory(caller: Writer, body: NewCollection) -> MemoryInfo:
    """Create an empty memory."""
    if caller.has_memory(body.name):
        raise Conflict(f"There is already a memory {body.name!r}.")
    return _info(Memory.open(body.name, body.source, body.target, tenant=caller.tenant))


@router.get("/{name}")
def get_memory(caller: Reader, name: NameInPath) -> MemoryInfo:
    """A memory's languages and size."""
    return _info(caller.memory(name))


@router.delete("/{name}", status_code=204)
def delete_memory(caller: Writer, name: NameInPath) -> None:
    """Delete a memory, with its index and its cached states."""
    caller.service.delete(caller.memory(name))


@router.post("/{name}/import", status_code=202)
def import_file(
    caller: Writer,
    name: NameInPath,
    file: UploadFile,
    source: Annotated[Language | None, Form()] = None,
    target: Annotated[Language | None, Form()] = None,
) -> JobStatus:
    """Start a job that adds a file's units, all or none. A new memory is created."""
    check_name(name)
    settings: dict[str, object] = {"memory": name, "pair": [source, target]}
    if caller.has_memory(name):
        check_languages(caller.memory(name).store, source, target)
        settings["memory_id"] = caller.memory(name).store.id
    formats.memory_reader(pathlib.Path(given := file_name(file.filename)))
    return status_of(
        caller,
        caller.service.jobs.create(
            caller.tenant, "import", given, settings, file.file.read(), _KEPT_SECONDS
        ),
    )


@router.post("/{name}/undo")
def undo_import(caller: Writer, name: NameInPath) -> dict[str, int]:
    """Take back the latest import."""
    return {"removed": caller.memory(name).undo()[1]}


@router.get("/{name}/export", response_class=Response)
def export_memory(
    caller: Reader,
    name: NameInPath,
    ending: Annotated[Literal["tmx", "tsv"], Query(alias="format")] = "tmx",
) -> Response:
    """The memory as a file."""
    return exported(caller.memory(name), ending)


@router.get("/{name}/search")
def search(
    caller: Reader,
    name: NameInPath,
    text: str,
    limit: Limit = 5,
    min_score: Annotated[float, Query(ge=0, le=1)] = 0.5,
) -> list[Match]:
    """The units whose sources are most like the text."""
    memory = caller.memory(name)
    matches = memory.search(text, limit, min_score)
    caller.service.keep_loaded(memory)
    return matches


@router.get("/{name}/concordance")
def concordance(
    caller: Reader,
    name: NameInPath,
    text: str,
    side: Literal["both", "source", "target"] = "both",
    limit: Limit = 20,
) -> list[StoredUnit]:
    """The units that hold the text."""
    return list(map(StoredUnit.of, caller.memory(name).concordance(text, side, limit)))


@router.get("/{name}/terms")
def memory_terms(caller: Reader, name: NameInPath, limit: Limit = 100) -> list[Term]:
    """The words that it translates consistently, the commonest first."""
    with caller.service.admitted(caller.tenant, 0, is_heavy=True):
        return caller.memory(name).terms()[:limit]


@router.get("/{name}/units")
def list_units(
    caller: Reader,
    name: NameInPath,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    limit: Limit = 100,
) -> list[StoredUnit]:
    """Units by id. For the next page, give the last id as `after`."""
    return list(map(StoredUnit.of, itertools.islice(caller.memory(name).store.units(after), limit)))


@router.post("/{name}/units", status_code=201)
def add_unit(caller: Writer, name: NameInPath, body: NewUnit) -> UnitId:
    """Add a unit, or correct a source's translation. It counts from the next request."""
    return UnitId(id=caller.memory(name).add(body.source, body.target, body.context))


@router.patch("/{name}/units/{unit_id}")
def edit_unit(caller: Writer, name: NameInPath, unit_id: Id, body: UnitChange) -> UnitId:
    """Change a unit, which gets a new id."""
    return UnitId(id=caller.memory(name).edit(unit_id, body.source, body.target, body.context))


@router.delete("/{name}/units/{unit_id}", status_code=204)
def remove_unit(caller: Writer, name: NameInPath, unit_id: Id) -> None:
    """Remove a unit."""
    caller.memory(name).remove(unit_id)
