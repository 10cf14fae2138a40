"""A file that is being imported into a tenant's memory."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from dejadit.errors import DejaditError
from dejadit.memory.importing import ImportReport, declared_languages, import_in_steps
from dejadit.memory.memory import Memory
from dejadit.memory.opening import check_languages
from dejadit.server import probe
from dejadit.server.caller import Caller
from dejadit.server.service import Service
from dejadit.server.uploads import on_disk
from dejadit.storage.keys import Grant
from dejadit.storage.rows import JobRow

_SKIPPED_SHOWN = 100


def run(service: Service, job: JobRow) -> dict[str, Any]:
    with on_disk(job.name, service.jobs.content(job.id)) as path:
        probe.check_memory_file(path)
        memory, report = _imported(service, job, path)
    memory.index()
    skipped = [asdict(item) | {"file": job.name} for item in report.skipped[:_SKIPPED_SHOWN]]
    counts = {"added": report.added, "duplicates": report.duplicates}
    return counts | {
        "skipped": skipped,
        "skipped_count": len(report.skipped),
        "uid": memory.store.uid,
    }


def _imported(service: Service, job: JobRow, path: Path) -> tuple[Memory, ImportReport]:
    name, number = job.settings["memory"], job.settings.get("memory_id")
    caller = Caller(service, Grant(job.owner, memories=[number] if number else []))
    if number or caller.has_memory(name):
        memory = caller.memory(number, "id") if number else caller.memory(name)
        check_languages(memory.store, *job.settings["pair"])
    else:
        source, target = declared_languages([path], *job.settings["pair"])
        if not (source and target):
            raise DejaditError(f"{path} does not settle the languages. Give --from and --to.")
        memory = Memory.open(name, source, target, tenant=job.owner)
    try:
        return memory, import_in_steps(memory.store, path, job.created)
    except DejaditError:
        if not (number or len(memory)):  # A new memory exists only if its import succeeds.
            service.delete(memory)
        raise
