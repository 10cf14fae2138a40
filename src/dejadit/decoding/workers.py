"""How many cores to use, and running one piece of work on each."""

import contextvars
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from dejadit.errors import DejaditError


def core_count() -> int:
    if setting := os.environ.get("DEJADIT_THREADS"):
        if not setting.isdecimal() or not int(setting):
            raise DejaditError(f"DEJADIT_THREADS is {setting!r}. Set it to a number above 0.")
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_cores(work: Callable[[threading.Event], None], workers: int) -> None:
    """Run `work` on this thread and on others. The event tells each that another has failed."""
    stop = threading.Event()

    def guarded() -> None:
        try:
            work(stop)
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(max(workers - 1, 1)) as pool:
        others = [pool.submit(contextvars.copy_context().run, guarded) for _ in range(workers - 1)]
        guarded()
        for other in others:
            other.result()
