"""What the operator chooses, and the limits that are fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

from dejadit.options import DeviceName

MAX_BODY_BYTES = 5_000_000  # Of any request but a file's upload.
MAX_TEXTS, MAX_CHARACTERS = 1000, 200_000  # In one request.
MAX_REQUESTS = 256  # Under way at once.
MAX_TENANT_REQUESTS, MAX_TENANT_CHARACTERS = 64, 1_000_000  # Being translated at once.
MAX_SEGMENTS = 200_000  # In one file.


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8700
    models: Sequence[str] = ()
    memories: Sequence[str] = ()  # For callers without a key.
    glossaries: Sequence[str] = ()
    beam: int = 1
    index_mb: int = 500
    upload_mb: int = 200
    opus_cat: str | None = None
    opus_cat_port: int = 8500
    device: DeviceName = "cpu"
