"""Stopping work that nobody waits for any more."""

import threading
from contextvars import ContextVar

from dejadit.errors import DejaditError

signal: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


class Cancelled(DejaditError):
    pass


def check() -> None:
    if (event := signal.get()) and event.is_set():
        raise Cancelled("The work was cancelled.")
