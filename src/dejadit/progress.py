"""Progress reports. The library is silent until a front end installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]


def ignore(amount: float) -> None:
    pass


@contextmanager
def silent(label: str, total: float | None) -> Iterator[Advance]:
    yield ignore


display: ContextVar[Display] = ContextVar("display", default=silent)


def task(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Report a piece of work. Any thread may call the function that this yields."""
    return display.get()(label, total)
