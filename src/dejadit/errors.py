"""The one exception that callers are meant to catch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class DejaditError(Exception):
    """Bad input or a missing resource. The message names the cause and what to do about it."""


class NotFound(DejaditError):
    """What was named does not exist, or belongs to someone else."""


class TooLarge(DejaditError):
    """The input is past a stated limit."""


class Refused(DejaditError):
    """The hub answered, and the answer was no."""


class Damaged(DejaditError):
    """A model's file is missing or cut off."""


def damaged(path: Path, cause: object) -> DejaditError:
    return Damaged(f"The model's file {path} is missing or damaged: {cause}. Get it again.")


class Overloaded(DejaditError):
    """A tenant has too much work under way."""


class Unavailable(DejaditError):
    """Not the input's fault: the database or the disk is failing. It may work later."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of what an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise DejaditError(
            f"{purpose} needs {error.name}. Install it with: pip install 'dejadit[{extra}]'"
        ) from error
