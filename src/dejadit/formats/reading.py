"""Opening a user's file as text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

import chardet

from dejadit import progress
from dejadit.errors import DejaditError
from dejadit.formats.registry import is_gzipped

_SAMPLE_BYTES = 1 << 24


def decode(stream: Any) -> TextIO:
    """A binary stream as text, with its line endings as they are."""
    buffer = io.BufferedReader(stream, _SAMPLE_BYTES)
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(buffer.peek(), max_bytes=_SAMPLE_BYTES, encoding_era=era)["encoding"]
    if not (found or "").lower().startswith("utf"):
        _refuse_mixed(buffer.peek())
    # A stream that starts in ASCII may go on in UTF-8, and a control character gives no answer.
    return io.TextIOWrapper(buffer, "utf-8" if found in ("ascii", None) else found, newline="")


def _refuse_mixed(sample: bytes) -> None:
    """Any one encoding would garble some lines of a file that was pasted together from two."""
    lines = sample.decode(errors="replace").splitlines()
    whole = {n: "\ufffd" not in line for n, line in enumerate(lines, 1) if not line.isascii()}
    # In another encoding, a line is valid UTF-8 only by rare chance.
    if 4 * sum(whole.values()) > len(whole) > sum(whole.values()):
        line = next(number for number, is_whole in whole.items() if not is_whole)
        raise UnicodeError(f"line {line} is not UTF-8, though other lines are")


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn the ways that reading can fail into a message about `name`."""
    try:
        yield
    except UnicodeError as error:
        raise DejaditError(f"{name} is not valid text ({error}). Save it as UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DejaditError(f"{name} is cut off or damaged ({error}). Copy it again.") from error
    except OSError as error:
        raise DejaditError(f"Cannot read {name}: {error.strerror}. Check the path.") from error


class _ReportedFile(io.FileIO):
    advance: progress.Advance

    def readinto(self, buffer: Any) -> int | None:
        count = super().readinto(buffer)
        self.advance(count or 0)
        return count


@contextmanager
def open_text(path: Path, label: str = "Reading") -> Iterator[TextIO]:
    """Stream a file, which may be gzipped, and report how far the reading has come."""
    with reading(path), ExitStack() as stack:
        raw = stack.enter_context(_ReportedFile(path))
        task = progress.task(f"{label} {path.name}", path.stat().st_size)
        raw.advance = stack.enter_context(task)
        yield stack.enter_context(
            decode(gzip.GzipFile(fileobj=io.BufferedReader(raw)) if is_gzipped(path) else raw)
        )
