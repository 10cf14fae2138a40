"""What the operator chooses, and the limits that are fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dejadit.options import Options

MAX_BODY_BYTES = 5_000_000  # Of any request but a file's upload.
MAX_TEXTS, MAX_CHARACTERS = 1000, 200_000  # In one request.
MAX_REQUESTS, MAX_KEY_REQUESTS = 256, 96  # Being worked on at once: in all, and for one key.
BODY_SECONDS = 10  # The longest pause in a body.
MAX_WAITING_BYTES = 100_000_000  # In all the unfinished bodies that have shown no key.
MAX_TENANT_REQUESTS, MAX_TENANT_CHARACTERS = 64, 1_000_000  # Being translated at once.
MAX_SEGMENTS = 200_000  # In one file.
MAX_READING_MB, MAX_READING_SECONDS = 900, 120
MAX_COLLECTIONS = 5000  # A tenant's memories and glossaries.


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8700
    models: Sequence[str] = ()
    memories: Sequence[str] = ()  # For callers without a key.
    glossaries: Sequence[str] = ()
    options: Options = field(default_factory=Options)
    index_mb: int = 500
    upload_mb: int = 200
    opus_cat: str | None = None
    opus_cat_port: int = 8500
    quota_mb: int = 5000
