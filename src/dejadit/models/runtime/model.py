"""A prepared model, loaded."""

import json
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from dejadit.arrays import Floats, Ragged, joined, starts_of
from dejadit.iterables import weighed_chunks
from dejadit.models.runtime.interface import DecoderOutput, Runner, Tokens
from dejadit.models.runtime.output_layer import logits_of
from dejadit.models.runtime.recurrent import RecurrentRunner
from dejadit.models.runtime.transformer import Transformer, TransformerRunner
from dejadit.models.tokenizers.vocabulary import Vocabulary
from dejadit.models.tokenizers.word_level import tokenizer_for

_T = TypeVar("_T")
_FORCED_TOKENS = 256  # In one pass: enough for full speed, and few enough to stay in the cache.


@dataclass(frozen=True)
class Forced:
    """What the model computed before each token of a given target."""

    keys: Floats
    attention: Floats
    logits: Floats  # Of those tokens.


class Calibration(NamedTuple):
    """Measured when the model is prepared; see `prepare/calibration.py`."""

    centre: Floats  # Of the recall keys.
    spread: Floats
    mixtures: Floats  # [layer, mixture, head]: each cross-attention head's share in an alignment.

    def save(self, folder: Path) -> None:
        np.savez(folder / "calibration.npz", **self._asdict())

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        with np.load(folder / "calibration.npz") as file:
            return cls(*(file[name] for name in cls._fields))


class Model(ABC):
    """Holds no state of any sentence, so translators and threads may share one."""

    batch_scale, most_workers = 1, 1 << 16  # What suits its device.
    takes_pins = False  # Whether any text can be forced into an output.
    takes_matches = False  # Whether it can be prompted, and has the states that recall compares.

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = settings = json.loads((folder / "model.json").read_bytes())
        self.name: str = settings["name"]
        self.fingerprint: str = settings["fingerprint"]
        self.start: int = settings["start"]
        self.max_tokens: int = settings["max_tokens"]
        self.matches: int = settings["matches"]  # How many it was trained to read.
        self.tokenizer = tokenizer_for(Vocabulary.load(folder), settings.get("outputs", 0))
        self._derived: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, make: Callable[[], _T]) -> _T:
        """Something made from this model once, that all its users share and that goes with it."""
        if key not in self._derived:
            self._derived.setdefault(key, make())
        return cast(_T, self._derived[key])

    @abstractmethod
    def force(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[Forced]:
        """Run each source with its target given."""


class NeuralModel(Model):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._idle: deque[Runner] = deque(maxlen=4)

    @abstractmethod
    def runner(self) -> Runner: ...

    def force(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[Forced]:
        results: list[Forced] = []
        for group in weighed_chunks(
            pairs, lambda pair: len(pair[1]), _FORCED_TOKENS * self.batch_scale**2
        ):
            with self.forcing(group) as (runner, advance):
                tokens = joined(target for _, target in group)
                logits = logits_of(runner.logits(advance, np.arange(len(tokens))), tokens)
            cuts = starts_of([len(target) for _, target in group])[1:-1]
            attention = np.split(advance.attention, cuts, axis=1)
            results += map(Forced, np.split(advance.keys, cuts), attention, np.split(logits, cuts))
        return results

    @contextmanager
    def forcing(
        self, pairs: Sequence[tuple[Tokens, Tokens]]
    ) -> Iterator[tuple[Runner, DecoderOutput]]:
        """One pass with a line for each target token. Runners are reused, since pools cost time."""
        try:
            runner = self._idle.pop()
        except IndexError:
            runner = self.runner()
        states = runner.encode([source for source, _ in pairs])
        advance = runner.advance(states, Ragged.of([[self.start, *t[:-1]] for _, t in pairs]))
        runner.release(states)
        yield runner, advance
        self._idle.append(runner)


class TransformerModel(NeuralModel):
    takes_pins = takes_matches = True

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._network = Transformer(folder, self.settings)
        graphs = self._network.graphs
        self.batch_scale, self.most_workers = graphs.batch_scale, graphs.most_workers
        self.calibration = Calibration.load(folder)

    def runner(self) -> Runner:
        return TransformerRunner(self._network, self.calibration.mixtures)


class LstmModel(NeuralModel):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._runner = RecurrentRunner(folder)

    def runner(self) -> Runner:
        return self._runner.for_worker()
