"""What `sync` did, or would have to do."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Problem:
    file: str
    line: int  # In the source, for what is missing.
    kind: str  # "missing", "stale" or "broken".
    message: str


@dataclass(frozen=True)
class Translated:
    file: str
    line: int  # In the source.
    key: str
    source: str
    target: str
    origin: str
    confidence: float
    warnings: list[str]


@dataclass
class FileChange:
    file: str
    language: str
    new: int = 0
    redone: int = 0  # Those that had a translation.
    moved: int = 0
    removed: list[str] = field(default_factory=list)
    is_deleted: bool = False


@dataclass
class SyncReport:
    files: int = 0
    changes: list[FileChange] = field(default_factory=list)
    review: list[Translated] = field(default_factory=list)  # The most doubtful first.
    problems: list[Problem] = field(default_factory=list)  # Those that remain.
    notes: list[str] = field(default_factory=list)
