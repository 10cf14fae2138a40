"""Filling the state cache ahead of use."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from dejadit import progress
from dejadit.decoding.codec import Codec
from dejadit.decoding.workers import core_count, on_cores
from dejadit.errors import DejaditError
from dejadit.iterables import chunks
from dejadit.memory.memory import Memory
from dejadit.memory.state_cache import limit_bytes
from dejadit.memory.unit import Unit
from dejadit.methods.recall.states import UnitStates

_UNITS_AT_ONCE = 128
_USABLE_SHARE = 0.85  # The rest of the cache's limit goes to its index and to half-filled pages.


@dataclass
class WarmReport:
    units: int  # Those whose states are now cached.
    left_out: int  # Those for which the cache's limit leaves no room.


def warm(
    memory: Memory, codec: Codec, shown: Callable[[Memory, list[Unit]], list[Unit]]
) -> WarmReport:
    """Stop when the cache is full, since going on would only push out this memory's own states.

    `shown` gives the units as the model reads them.
    """
    states, total = UnitStates(codec), len(memory)
    groups, lock = chunks(memory.store.units(with_sentences=True), _UNITS_AT_ONCE), threading.Lock()
    room, done = limit_bytes() * _USABLE_SHARE, 0

    def work(stop: threading.Event) -> None:
        nonlocal room, done
        while not stop.is_set() and not memory.states.failure:
            with lock:
                units = next(groups, None) if room > 0 else None
            if not units:
                return
            cached = states.get(memory.states, shown(memory, units))
            with lock:
                room -= sum(len(part) for stored in cached for part in stored)
                done += (whole := sum(unit.parent is None for unit in units))
            advance(whole)

    with progress.task(f"Warming {memory.name}", total) as advance:
        on_cores(work, core_count())
    if memory.states.failure:
        raise DejaditError(f"Cannot fill the cache: {memory.states.failure}. Check the disk.")
    return WarmReport(done, max(total - done, 0))
