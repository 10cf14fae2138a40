"""The gate's weights: those that ship, or those tuned for one memory and model."""

import functools
import hashlib
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Floats
from dejadit.decoding.codec import Codec
from dejadit.memory.memory import Memory
from dejadit.methods.recall.features import FEATURES
from dejadit.paths import staged

SHIPPED = Path(__file__).with_name("gate.npz")


class GateWeights(NamedTuple):
    """Each layer is [input, output], with its bias as one more input."""

    first: Floats
    second: Floats
    last: Floats

    @classmethod
    def load(cls, path: Path) -> "GateWeights":
        with np.load(path) as file:
            return cls(*(np.ascontiguousarray(file[name], np.float32) for name in cls._fields))

    @classmethod
    @functools.cache
    def shipped(cls) -> "GateWeights":
        return cls.load(SHIPPED)

    @classmethod
    def tuned_or_shipped(cls, path: Path) -> "GateWeights":
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
            return cls.load(path)
        return cls.shipped()

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged(path) as scratch:
            np.savez(scratch, **self._asdict())


def tuned_path(memory: Memory, codec: Codec) -> Path:
    about = (codec.model.fingerprint, codec.languages, FEATURES)
    return (
        memory.derived
        / f"gate-{hashlib.blake2b(ascii(about).encode(), digest_size=8).hexdigest()}.npz"
    )
