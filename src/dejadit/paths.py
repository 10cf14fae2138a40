"""Where data lives, and how it is put there without ever being half written."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from dejadit.errors import DejaditError, Unavailable

StrPath = str | os.PathLike[str]


def home() -> Path:
    """The data folder. Only its owner can read a new one, since it holds private text."""
    folder = Path(os.environ.get("DEJADIT_HOME") or platformdirs.user_data_dir("dejadit"))
    folder = folder.expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise DejaditError(
            f"Cannot use {folder} as the data folder: {error.strerror}. "
            "Set DEJADIT_HOME to a folder that you can write to."
        ) from error
    return folder


@contextmanager
def staged(path: Path, exclusive: bool = False) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which replaces `path` if the block succeeds.

    A caller that is `exclusive`, by a lock, also clears what a killed one has left.
    """
    if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout: nothing to replace.
        yield path
        return
    final = path.resolve()
    prefix = f".staged-{final.name}-" if exclusive else ".staged-"
    try:
        for leftover in final.parent.glob(f"{prefix}*") if exclusive else ():
            shutil.rmtree(leftover, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=prefix, dir=final.parent) as folder:
            scratch = Path(folder, final.name)
            yield scratch
            if final.is_file():
                shutil.copymode(final, scratch)
            scratch.replace(final)
    except OSError as error:
        raise Unavailable(f"Cannot write {path}: {error.strerror or error}.") from error
