"""Keeping every core busy: one worker for each, with a batch that it refills as rows finish."""

import contextvars
import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, Protocol, TypeVar

from dejadit.decoding.batch import Batch
from dejadit.decoding.phrase_batch import PhraseBatch
from dejadit.decoding.request import Output, Request, Rescorer
from dejadit.errors import DejaditError
from dejadit.models.model import Model, NeuralModel
from dejadit.models.phrases import PhraseModel

_ROWS = 96  # More rows than this no longer speed up the matrix products.
_TOKENS = 3000  # Source tokens in a batch, which bounds its cached keys and values.
_REFILL = 0.25  # The share of a batch that must be free before new sentences are encoded.

Job = TypeVar("Job")


class Planned(Protocol):
    @property
    def request(self) -> Request: ...


Plan = TypeVar("Plan", bound=Planned)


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


class Queue(Generic[Job]):
    """Jobs, longest first, so that the last ones to finish are short."""

    def __init__(self, jobs: Sequence[Job], size: Callable[[Job], int], workers: int) -> None:
        sized = ((size(job), job) for job in jobs)
        self._jobs = deque(sorted(sized, key=lambda pair: -pair[0]))
        self._share = sum(size for size, _ in self._jobs) / workers
        self._lock = threading.Lock()

    def take(self, rows: int, tokens: float) -> list[Job]:
        """At least one job, if any is left, and no more than one worker's share of them all."""
        taken: list[Job] = []
        tokens = min(tokens, self._share)
        with self._lock:
            while self._jobs and (not taken or (len(taken) < rows and tokens > 0)):
                size, job = self._jobs.popleft()
                taken.append(job)
                tokens -= size
        return taken


def batch_for(model: Model, width: int, rescorer: Rescorer | None) -> Batch[Any] | PhraseBatch[Any]:
    if isinstance(model, PhraseModel):
        return PhraseBatch(model)
    assert isinstance(model, NeuralModel)
    return Batch(model, width, rescorer)


def decode_all(
    jobs: Sequence[Job],
    size: Callable[[Job], int],
    plan: Callable[[list[Job]], Sequence[Plan]],
    new_batch: Callable[[], Batch[Plan] | PhraseBatch[Plan]],
    deliver: Callable[[Plan, Output], Plan | None],
) -> None:
    """Plan, decode and deliver each job. Planning happens in the workers, just in time.

    Delivery may return another plan for the job, which then joins the running batch.
    """
    workers = max(min(core_count(), len(jobs)), 1)
    queue = Queue(jobs, size, workers)

    def work(stop: threading.Event) -> None:
        batch = new_batch()
        sentences = max(_ROWS // batch.width, 1)
        budget = _TOKENS / max(batch.width / 2, 1)
        while not stop.is_set():
            rows, tokens = sentences - len(batch), budget - batch.source_tokens()
            has_room = rows >= _REFILL * sentences and tokens >= _REFILL * budget
            if has_room and (taken := queue.take(rows, tokens)):
                plans = plan(taken)
                batch.add([item.request for item in plans], plans)
            if not len(batch):
                return
            if again := list(filter(None, itertools.starmap(deliver, batch.step()))):
                batch.add([item.request for item in again], again)

    on_cores(work, workers)
