"""A caller's file on disk for a moment, since the readers take paths."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import regex
from starlette.responses import Response

from dejadit.errors import DejaditError, Unavailable

_LONGEST_NAME = 200  # Bytes.


def file_name(given: str | None) -> str:
    """Its last part alone, short enough for any file system."""
    name = regex.split(r"[/\\]", given or "")[-1]
    name = regex.sub(r'[\p{C}:*?"<>|]', "_", name).strip(". ")
    if len(raw := name.encode()) > _LONGEST_NAME:
        half = _LONGEST_NAME // 2
        name = "…".join(part.decode(errors="ignore") for part in (raw[:half], raw[-half:]))
    if not name:
        raise DejaditError("The file needs a name, whose ending says its format.")
    return name


@contextmanager
def on_disk(name: str, content: bytes | None = None) -> Iterator[Path]:
    """Errors name the file as the caller does."""
    try:
        with tempfile.TemporaryDirectory(prefix="dejadit-") as folder:
            path = Path(folder, name)
            if content is not None:
                path.write_bytes(content)
            yield path
    except OSError as error:
        raise Unavailable(f"Cannot write a temporary file: {error.strerror}.") from error
    except DejaditError as error:
        error.args = (str(error).replace(str(path), name),)
        raise


def download(name: str, content: bytes) -> Response:
    """Never as a page, which would run a file's scripts as the workbench's own."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, 200, {"Content-Disposition": disposition}, "application/octet-stream")
