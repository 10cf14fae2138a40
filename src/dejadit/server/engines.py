"""The models that the server translates with, and the pairs of languages that they serve."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from cachetools import LRUCache

from dejadit.decoding.codec import Codec
from dejadit.errors import DejaditError
from dejadit.models.hub.catalogue import default_models, default_pairs
from dejadit.models.library import load_default_model, load_model
from dejadit.models.runtime.interface import Precision
from dejadit.models.runtime.model import Model
from dejadit.models.runtime.sessions import check_gpu
from dejadit.models.tokenizers.direction import stated_pairs
from dejadit.text.languages import Languages

_DEFAULT_MODELS = 4  # Kept loaded, when the operator names none.


class Engines:
    def __init__(self, names: Sequence[str], precision: Precision) -> None:
        if precision == "half":
            check_gpu()
        self._precision = precision
        self._named = [load_model(name, precision) for name in names]
        stated = [pair for model in self._named for pair in stated_pairs(model.tokenizer)]
        self.pairs = stated if self._named else default_pairs()
        self._defaults: LRUCache[str, Model] = LRUCache(_DEFAULT_MODELS)
        self._lock = threading.Lock()

    def serves(self, pair: Languages) -> bool:
        """Without loading anything."""
        if not self._named:
            return bool(default_models(pair))
        with suppress(DejaditError):
            return bool(self.model(pair))
        return False

    def is_loaded(self, model: Model) -> bool:
        with self._lock:
            return model in self._named or model in self._defaults.values()

    def model(self, pair: Languages) -> Model:
        for model in self._named:
            with suppress(DejaditError):
                return Codec.shared(model, pair).model
        names = "" if self._named else " ".join(default_models(pair))
        if not names:
            raise DejaditError(f"This server has no model for {pair}.")
        with self._lock:
            loaded = self._defaults.get(names)
        if loaded is None:
            loaded = load_default_model(pair, self._precision)
            with self._lock:
                self._defaults[names] = loaded
        return loaded
