"""The models that the server translates with, and the pairs of languages that they serve."""

import functools
import threading
from collections.abc import Sequence
from contextlib import suppress

from cachetools import LRUCache

from dejadit.errors import DejaditError
from dejadit.models.hub.catalogue import default_pairs, default_ways
from dejadit.models.library import load_model
from dejadit.models.runtime.model import Model
from dejadit.models.runtime.sessions import check_gpu
from dejadit.options import Options
from dejadit.text.languages import Languages
from dejadit.translation import compiling
from dejadit.translation.route import Route, default_route, pairs_through, route_through

_DEFAULT_MODELS = 4  # Kept loaded, when the operator names none.


class Engines:
    def __init__(self, names: Sequence[str], options: Options) -> None:
        if options.precision == "half":
            check_gpu()
        self._options = options
        compiling.start(with_memory=True)
        self._named = [load_model(name, options.precision) for name in names]
        self.pairs = pairs_through(self._named) if self._named else default_pairs()
        self._is_named = functools.lru_cache(maxsize=4096)(self._has_named_route)
        self._defaults: LRUCache[Model, None] = LRUCache(_DEFAULT_MODELS)
        self._routes: dict[Languages, Route] = {}  # Only those whose models are loaded.
        self._lock = threading.Lock()

    def serves(self, pair: Languages) -> bool:
        """Without loading anything. A language model takes any pair."""
        if self._options.llm and self._options.llm_below is None:
            return True
        return self.is_ready(pair) if self._named else bool(default_ways(pair))

    def is_ready(self, pair: Languages) -> bool:
        return self._is_named(pair) if self._named else pair in self._routes

    def _has_named_route(self, pair: Languages) -> bool:
        with suppress(DejaditError):
            return bool(route_through(self._named, pair))
        return False

    def keeps(self, models: Sequence[Model]) -> bool:
        with self._lock:
            return all(model in self._named or model in self._defaults for model in models)

    def route(self, pair: Languages) -> Route:
        if self._named and self._is_named(pair):
            return route_through(self._named, pair)
        if self._named or not default_ways(pair):
            raise DejaditError(f"This server has no model for {pair}.")
        route = self._routes.get(pair) or default_route(pair, self._options.precision)
        with self._lock:
            self._defaults.update(dict.fromkeys(route.models))
            routes = (self._routes | {pair: route}).items()
            self._routes = {p: r for p, r in routes if all(m in self._defaults for m in r.models)}
        return route
