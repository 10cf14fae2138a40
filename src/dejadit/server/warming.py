"""Warming the memories that are in use, in moments when the server has nothing else to do."""

import itertools
import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from cachetools import LRUCache

from dejadit.decoding.scheduler import is_idle
from dejadit.errors import NotFound
from dejadit.memory.memory import Memory
from dejadit.methods.recall.method import Recall
from dejadit.server.engines import Engines
from dejadit.translator import Translator

_UNITS_AT_ONCE = 8  # About a tenth of a second, which is the most that a request shares a core.
_QUIET_SECONDS = 0.5
_MOST_WAITING, _MOST_KNOWN = 16, 10_000  # Memories.
_FULL = 0.8  # Of the cache. Past it, warming would push out states that requests have needed.
_log = logging.getLogger(__name__)


class _Key(NamedTuple):
    memory: str
    source: str
    models: tuple[str, ...]


class Warmer(threading.Thread):
    """Memories take turns, so a large one holds up no other tenant's."""

    def __init__(self, engines: Engines, is_busy: Callable[[], bool]) -> None:
        super().__init__(name="dejadit-warmer", daemon=True)
        self._engines, self._is_busy = engines, is_busy
        self._waiting: LRUCache[_Key, tuple[Memory, Translator]] = LRUCache(_MOST_WAITING)
        self._reached: LRUCache[_Key, int] = LRUCache(_MOST_KNOWN)  # The last unit's id.
        self._changed, self._last_use, self._is_stopped = threading.Condition(), 0.0, False

    def note(self, translator: Translator) -> None:
        """It has just been used. One that has not needed its model yet is left at that."""
        self._last_use = time.monotonic()
        if models := tuple(model.fingerprint for model in translator.loaded_models):
            with self._changed:
                for memory in translator.memories:
                    key = _Key(memory.store.uid, memory.source, models)
                    self._waiting[key] = memory, translator
                self._changed.notify()

    def stop(self, seconds: float) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()
        self.join(seconds)

    def run(self) -> None:
        while self._wait_for_turn():
            with self._changed:
                key, work = self._waiting.popitem()
            try:
                has_more = self._warm_some(key, *work)
            except Exception as error:
                _log.warning("A memory was not warmed: %s.", type(error).__name__)
                has_more = False
            if has_more:
                with self._changed:
                    self._waiting.setdefault(key, work)
            del work  # It would keep a model loaded.

    def _wait_for_turn(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_stopped)
        while not self._is_stopped:
            if self._is_busy() or not is_idle():
                self._last_use = time.monotonic()
            if time.monotonic() - self._last_use > _QUIET_SECONDS:
                return True
            time.sleep(_QUIET_SECONDS / 2)
        return False

    def _warm_some(self, key: _Key, memory: Memory, translator: Translator) -> bool:
        is_wanted = self._engines.keeps(translator.loaded_models) and not translator.options.llm
        method = translator.method
        if not (is_wanted and isinstance(method, Recall)) or memory.states.used_share() > _FULL:
            return False
        later = memory.store.units(self._reached.get(key, 0), with_sentences=True)
        if not (units := list(itertools.islice(later, _UNITS_AT_ONCE))):
            return False
        method.states.get(memory.states, translator.as_read(memory, units))
        self._reached[key] = units[-1].id
        try:
            memory.store.revision()
        except NotFound:  # It was deleted meanwhile, and nothing of it may stay.
            memory.states.clear()
            return False
        return True
