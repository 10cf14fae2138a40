"""Reading a large upload in a process of its own first, which has a limit on memory."""

import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from dejadit import formats
from dejadit.errors import DejaditError, TooLarge
from dejadit.formats import documents
from dejadit.formats.documents.base import ReadOptions, slot_budget
from dejadit.formats.registry import WORKBOOKS, format_of
from dejadit.server.settings import MAX_READING_MB, MAX_READING_SECONDS, MAX_SEGMENTS

_HARMLESS_BYTES = 300_000
_TOO_LARGE = (
    f"Reading the file takes over {MAX_READING_MB} MB or {MAX_READING_SECONDS} s. Split it."
)


def check_document(options: ReadOptions) -> None:
    _check(options.path, [options.source, options.target, options.columns])


def check_memory_file(path: Path) -> None:
    """TMX and delimited text are streamed, and need no check."""
    kind = format_of(path, unzipped=True)
    if kind in WORKBOOKS or kind.memory not in ("tmx", "tsv"):
        _check(path, None)


def _check(path: Path, reading: list[object] | None) -> None:
    size = path.stat().st_size
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        size = sum(each.file_size for each in archive.infolist() if ".xml" in each.filename)
    if size <= _HARMLESS_BYTES:
        return
    command = [sys.executable, "-P", "-m", __name__, str(path), json.dumps(reading)]
    try:
        done = subprocess.run(
            command, capture_output=True, timeout=MAX_READING_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise TooLarge(_TOO_LARGE) from None
    if done.returncode:
        raise TooLarge(done.stdout.decode(errors="replace").strip() or _TOO_LARGE)


def _read(path: Path, reading: list[str] | None) -> None:
    """Any other error is the server's to find and to report."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_READING_MB * 10**6,) * 2)
    slot_budget.set(iter(range(MAX_SEGMENTS)))
    try:
        if reading is None:
            formats.memory_reader(path).languages(path)
        else:
            documents.read(
                ReadOptions(path, reading[0], reading[1], (reading[2][0], reading[2][1]))
            )
    except TooLarge:
        print(f"The file has over {MAX_SEGMENTS:,} segments. Split it.")
        sys.exit(1)
    except DejaditError:
        pass


if __name__ == "__main__":
    _read(Path(sys.argv[1]), json.loads(sys.argv[2]))
