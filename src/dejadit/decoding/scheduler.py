"""The process's decoding workers. Sentences of all calls, from any thread, share their batches.

There are two lanes, each with a worker for each core. Bulk work yields to the urgent lane, where
batches stay small and so steps stay quick.
"""

import atexit
import contextvars
import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from dejadit import cancelling
from dejadit.decoding.batch import Batch
from dejadit.decoding.phrase_batch import PhraseBatch
from dejadit.decoding.request import Decoding, Output, Request, Rescorer
from dejadit.decoding.workers import core_count
from dejadit.models.runtime.model import Model, NeuralModel
from dejadit.models.runtime.phrases import PhraseModel

_ROWS = 128  # More rows than this no longer speed up the matrix products.
_TOKENS = 5000  # Source tokens in a batch, which bounds its cached keys and values.
_REFILL = 0.25  # The share of a batch that must be free before new sentences are encoded.
_URGENT_SENTENCES = 40
_LONGEST_STEP, _PATIENCE = 5, 0.2  # Seconds.
_LONGEST_YIELD, _IDLE = 0.25, 20  # Seconds. An idle worker ends, and frees its batches.

in_background: contextvars.ContextVar[bool] = contextvars.ContextVar("background", default=False)

_Item = TypeVar("_Item")
_Work = tuple["_Call", Decoding[None]]
_AnyBatch = Batch[_Work] | PhraseBatch[_Work]


class BatchKind(NamedTuple):
    """Sentences of one kind can share a batch."""

    model: Model
    width: int
    rescorer: Rescorer | None

    def new(self) -> _AnyBatch:
        if isinstance(self.model, PhraseModel):
            return PhraseBatch(self.model)
        assert isinstance(self.model, NeuralModel)
        return Batch(self.model, self.width, self.rescorer)


@dataclass(eq=False)
class _Call:
    kind: BatchKind
    waiting: deque[tuple[int, Any]]  # Longest first, so that the last ones to finish are short.
    start: Callable[[list[Any]], Sequence[Decoding[None]]]
    workers: int
    share: float  # One worker's part of all its tokens.
    unfinished: int
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    over: threading.Event = field(default_factory=threading.Event)
    error: BaseException | None = None

    def take(self, rows: float, tokens: float) -> list[Any]:
        taken: list[Any] = []
        tokens = min(tokens, self.share)
        while self.waiting and (not taken or (len(taken) < rows and tokens > 0)):
            size, item = self.waiting.popleft()
            taken.append(item)
            tokens -= size
        return taken

    def guarded(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """One call's failure leaves the others in its batch alone."""
        try:
            return None if self.over.is_set() else self.context.copy().run(work, *arguments)
        except Exception as error:
            self.fail(error)
            return None

    def fail(self, error: BaseException) -> None:
        self.error = self.error or error
        self.over.set()


class _Lane:
    def __init__(self, yields_to: "_Lane | None" = None) -> None:
        self.changed = threading.Condition()
        self.calls: list[_Call] = []
        self.workers: set[int] = set()
        self.busy: set[int] = set()
        self.stepping: dict[int, threading.Lock] = defaultdict(threading.Lock)
        self.yields_to = yields_to

    def submit(self, call: _Call) -> None:
        with self.changed:
            self.calls.append(call)
            for number in set(range(call.workers)) - self.workers:
                self.workers.add(number)
                name = f"dejadit-decoder-{number}"
                threading.Thread(target=_Worker(self, number).run, name=name, daemon=True).start()
            self.changed.notify_all()

    def open_calls(self, worker: int) -> list[_Call]:
        self.calls = [call for call in self.calls if call.waiting and not call.over.is_set()]
        return [call for call in self.calls if worker < call.workers]


class _Worker:
    def __init__(self, lane: _Lane, number: int) -> None:
        self._lane, self._number = lane, number
        self._batches: dict[BatchKind, _AnyBatch] = {}

    def run(self) -> None:
        while kinds := self._wait_for_work():
            self._yield()
            for kind in kinds:
                with self._lane.stepping[self._number]:
                    self._serve(kind)

    def _wait_for_work(self) -> set[BatchKind]:
        lane = self._lane

        def kinds() -> set[BatchKind]:
            running = {kind for kind, batch in self._batches.items() if len(batch)}
            return running | {call.kind for call in lane.open_calls(self._number)}

        with lane.changed:
            if not (found := kinds()):
                lane.busy.discard(self._number)
                self._batches = dict(list(self._batches.items())[-2:])
                lane.changed.notify_all()
                found = lane.changed.wait_for(kinds, _IDLE)
            lane.busy.add(self._number) if found else lane.workers.discard(self._number)
            return found

    def _yield(self) -> None:
        if (urgent := self._lane.yields_to) and urgent.busy:
            with urgent.changed:
                free = core_count() - self._number
                urgent.changed.wait_for(lambda: len(urgent.busy) < max(free, 1), _LONGEST_YIELD)

    def _serve(self, kind: BatchKind) -> None:
        involved: list[_Call] = []
        try:
            if kind not in self._batches:
                self._batches[kind] = kind.new()
            batch, fresh = self._batches[kind], list[tuple[_Work, Output | None]]()
            for call, items in self._take(kind, len(batch), batch.source_tokens()):
                involved.append(call)
                fresh += [((call, work), None) for work in call.guarded(call.start, items) or ()]
            self._resume(batch, fresh)
            ended = batch.step() if len(batch) else []
            involved += [call for (call, _), _ in ended]
            self._resume(batch, ended)
        except Exception as error:  # The batch's state is unknown now.
            broken = self._batches.pop(kind, None)
            with self._lane.changed:
                waiting = [call for call in self._lane.calls if call.kind == kind]
            for call in waiting if broken is None else involved + [c for c, _ in broken.owners()]:
                call.fail(error)

    def _take(
        self, kind: BatchKind, rows_used: int, tokens_used: int
    ) -> list[tuple[_Call, list[Any]]]:
        """Calls take turns, and share the batch's room evenly."""
        scale = kind.model.batch_scale
        sentences, budget = (
            max(scale * _ROWS // kind.width, 1),
            scale * _TOKENS / max(kind.width / 2, 1),
        )
        rows, tokens = sentences - rows_used, budget - tokens_used
        if rows < _REFILL * sentences or tokens < _REFILL * budget:
            return []
        with self._lane.changed:
            calls = [c for c in self._lane.open_calls(self._number) if c.kind == kind][:rows]
            self._lane.calls = [call for call in self._lane.calls if call not in calls] + calls
            return [(call, call.take(rows / len(calls), tokens / len(calls))) for call in calls]

    def _resume(self, batch: _AnyBatch, paused: Sequence[tuple[_Work, Output | None]]) -> None:
        """Send each piece of work its output, and add what it asks for next to the batch."""
        asked: dict[_Work, Request] = {}
        for (call, work), output in paused:
            if request := call.guarded(_next_request, work, output):
                asked[call, work] = request
                continue
            with self._lane.changed:
                call.unfinished -= 1
                if not call.unfinished:
                    call.over.set()
        if asked:
            batch.add(list(asked.values()), list(asked))


def _next_request(work: Decoding[None], output: Output | None) -> Request | None:
    with suppress(StopIteration):
        return next(work) if output is None else work.send(output)
    return None


_lanes: list[_Lane] = []


def _new_lanes() -> None:
    urgent = _Lane()
    _lanes[:] = [urgent, _Lane(yields_to=urgent)]


@atexit.register
def _halt_workers() -> None:
    """Python would end one in the middle of a step, and ONNX Runtime then aborts the process."""
    for lane in _lanes:
        for lock in list(lane.stepping.values()):
            lock.acquire(timeout=_LONGEST_STEP)


_new_lanes()
if hasattr(os, "register_at_fork"):  # Threads do not survive a fork.
    os.register_at_fork(after_in_child=_new_lanes)


def is_idle() -> bool:
    return not any(lane.busy for lane in _lanes)


def decode_all(
    sizes: Mapping[_Item, int],
    kind: BatchKind,
    start: Callable[[list[_Item]], Sequence[Decoding[None]]],
) -> None:
    """Run each item's work to its end. `sizes` has each item's source tokens.

    The workers call `start` just in time, for as many items as their batches have room for.
    """
    if not sizes:
        return
    waiting = deque(sorted(((size, item) for item, size in sizes.items()), key=lambda p: -p[0]))
    workers = min(core_count(), kind.model.most_workers)
    call = _Call(kind, waiting, start, workers, sum(sizes.values()) / workers, len(sizes))
    _lanes[in_background.get() or len(sizes) > _URGENT_SENTENCES].submit(call)
    try:
        while not call.over.wait(_PATIENCE if cancelling.signal.get() else None):
            cancelling.check()
    finally:  # After Ctrl+C, too, the workers leave the rest.
        call.over.set()
    if call.error:
        raise call.error
