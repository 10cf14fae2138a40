"""The fields of the rows that leave the store whole. They follow `schema.py`."""

from typing import Any, Literal, NamedTuple

JobKind = Literal["translate", "import", "export"]
JobState = Literal["waiting", "queued", "running", "done", "failed"]


class NamedRow(NamedTuple):
    """A memory or a glossary."""

    id: int
    owner: str
    name: str
    source: str
    target: str
    revision: int
    uid: str = ""  # Only a memory has this, and the next.
    split_until: int = 0


class GroupRow(NamedTuple):
    id: str
    owner: str
    name: str
    created: int


class JobRow(NamedTuple):
    id: str
    owner: str
    kind: JobKind
    name: str
    state: JobState
    secret: str
    settings: dict[str, Any]
    outcome: dict[str, Any] | None
    revision: int
    created: int
    leased: int
    expires: int | None
    tries: int

    @property
    def error(self) -> str:
        return str((self.outcome or {}).get("error", ""))


class SegmentRow(NamedTuple):
    job_id: str
    number: int
    state: Literal["machine", "kept", "locked", "edited", "confirmed"]
    due: bool
    revision: int
    query: list[Any]
    result: dict[str, Any] | None
