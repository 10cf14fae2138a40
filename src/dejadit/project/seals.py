"""A digest of a source, its output and their facts, which says that there is nothing to do.

Every change to a file changes its seal, which may make git's merges collide. So only a project
that is large enough to need them has seals.
"""

import functools

from dejadit.formats.documents.source_text import read_bytes
from dejadit.project.config import Job
from dejadit.record.lock import Lock, Section, stamp

SEAL = "seal"
WORTH_SEALING = 2000  # Translations in the project.
_RULES = "1"  # Change it with what counts as missing or broken.


class Seals:
    def __init__(self, lock: Lock, settings: str) -> None:
        self._lock, self._settings = lock, settings
        self._source = functools.cache(lambda path: stamp(read_bytes(path)))

    def of(self, job: Job, section: Section, content: bytes) -> str:
        settings = ascii((_RULES, self._settings, job.languages, job.files))
        return stamp(settings, self._source(job.source), content, "\n".join(section.lines))

    def holds(self, job: Job) -> bool:
        sections = self._lock.sections.get(self._lock.name(job.output), [])
        if len(sections) != 1 or SEAL not in sections[0].stamps or not job.output.is_file():
            return False
        is_same_source = sections[0].source == self._lock.name(job.source)
        return (
            is_same_source
            and self.of(job, sections[0], read_bytes(job.output)) in sections[0].stamps[SEAL]
        )
