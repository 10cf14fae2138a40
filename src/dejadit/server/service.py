"""What all requests share: the store, the models, and what is loaded of the tenants' data."""

import threading
import weakref
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from cachetools import LRUCache

from dejadit.errors import Overloaded
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import Memory
from dejadit.memory.store import Store
from dejadit.models.runtime.model import Model
from dejadit.options import Options
from dejadit.result import Result
from dejadit.server.engines import Engines
from dejadit.server.metrics import Metrics
from dejadit.server.quota import Quota
from dejadit.server.settings import MAX_TENANT_CHARACTERS, MAX_TENANT_REQUESTS, Settings
from dejadit.server.warming import Warmer
from dejadit.storage.database import home_database
from dejadit.storage.jobs import JobStore
from dejadit.storage.keys import Keys
from dejadit.storage.rows import NamedRow
from dejadit.text.languages import Languages
from dejadit.translation.reuse import Query
from dejadit.translator import Translator

_ENTRY_BYTES, _TERM_BYTES = 30_000, 600  # What Python's own objects take, roughly.


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.options = settings.options
        self.database = home_database()
        self.keys = Keys(self.database)
        self.jobs = JobStore(self.database)
        self.engines = Engines(settings.models, self.options)
        self.metrics = Metrics()
        self.quota = Quota(self.database, settings.quota_mb)
        self.workers: list[threading.Thread] = []
        self._models: weakref.WeakSet[Model] = weakref.WeakSet()  # Those that translators hold.
        self._lock, self._saving = threading.Lock(), [threading.Lock() for _ in range(256)]
        self._memories: weakref.WeakValueDictionary[str, Memory] = weakref.WeakValueDictionary()
        # Each entry keeps its memories loaded, and is as large as they are.
        self._loaded: LRUCache[tuple[Hashable, ...], tuple[Any, int]] = LRUCache(
            settings.index_mb * 10**6, lambda entry: entry[1]
        )
        self.metrics.index_bytes.set_function(lambda: self._loaded.currsize)
        self._requests, self._characters = Counter[str](), Counter[str]()
        self.warmer = Warmer(self.engines, lambda: bool(self._requests))

    def memory(self, row: NamedRow) -> Memory:
        with self._lock:
            if (memory := self._memories.get(row.uid)) is None:
                memory = self._memories[row.uid] = Memory(Store.of(self.database, row))
            return memory

    def keep_loaded(self, memory: Memory) -> None:
        self._keep(((memory.store.uid,),), memory, memory.loaded_bytes())

    def delete(self, memory: Memory) -> None:
        memory.delete()
        with self._lock:
            for key in [key for key in self._loaded if memory.store.uid in key[0]]:  # type: ignore[operator]
                del self._loaded[key]

    def translate(
        self,
        queries: Sequence[Query],
        pair: Languages,
        memories: Sequence[Memory],
        glossaries: Sequence[Glossary],
        options: Options,
    ) -> list[Result]:
        key = (tuple(m.store.uid for m in memories), tuple(g.id for g in glossaries), pair, options)
        with self._lock:
            translator, _ = self._loaded.get(key, (None, 0))
        translator = translator or Translator(
            *pair,
            memory=memories,
            glossary=glossaries,
            options=options,
            model=lambda: self.engines.route(pair),
        )
        results: list[Result] = translator.translate_queries(queries)
        size = sum(memory.loaded_bytes() for memory in translator.memories)
        self._keep(key, translator, size + _TERM_BYTES * translator.term_count())
        self._drop_unloaded(translator.loaded_models)
        self.warmer.note(translator)
        for origin, count in Counter(result.origin for result in results).items():
            self.metrics.segments.labels(origin).inc(count)
        return results

    def _drop_unloaded(self, used: Sequence[Model]) -> None:
        """A translator that is kept would keep its model loaded, past the limit on models."""
        with self._lock:
            self._models.update(used)
            gone = {model for model in self._models if not self.engines.keeps([model])}
            self._models -= gone
            for key, (value, _) in list(self._loaded.items()) if gone else ():
                if isinstance(value, Translator) and gone.intersection(value.loaded_models):
                    del self._loaded[key]

    def _keep(self, key: tuple[Hashable, ...], value: object, size: int) -> None:
        """One that is larger than the whole budget is kept alone."""
        with self._lock:
            self._loaded[key] = (value, min(size + _ENTRY_BYTES, int(self._loaded.maxsize)))

    def one_at_a_time(self, job_id: str) -> threading.Lock:
        """For saving a job's segments. Jobs share a few locks."""
        return self._saving[hash(job_id) % len(self._saving)]

    @contextmanager
    def admitted(self, tenant: str, characters: int, is_heavy: bool = False) -> Iterator[None]:
        """So that one tenant cannot take the server from the others. Reading a file is heavy."""
        characters = MAX_TENANT_CHARACTERS // 3 if is_heavy else characters
        request, size = Counter({tenant: 1}), Counter({tenant: characters})
        with self._lock:
            too_much = self._characters[tenant] + characters > MAX_TENANT_CHARACTERS
            if too_much or self._requests[tenant] >= MAX_TENANT_REQUESTS:
                raise Overloaded("Too much is being translated for you at once. Try again shortly.")
            self._requests += request
            self._characters += size
        try:
            yield
        finally:
            with self._lock:
                self._requests -= request
                self._characters -= size
