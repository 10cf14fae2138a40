"""A published model's folder: its settings and its weights."""

import copy
import json
import pickle
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from dejadit.arrays import Array, Floats
from dejadit.errors import DejaditError, damaged

Config = dict[str, Any]

_WEIGHTS = ("model.safetensors", "pytorch_model.bin")  # In order of preference.
_DAMAGE = (
    *(safetensors.SafetensorError, pickle.UnpicklingError, zipfile.BadZipFile),
    *(OSError, EOFError, ValueError, KeyError, TypeError, AttributeError),
)


def weight_files(names: Collection[str]) -> list[str]:
    """One copy of the weights, in one file or in shards, out of a repository's several."""
    for whole in _WEIGHTS:
        stem, ending = whole.split(".")
        shards = [n for n in names if n.startswith(f"{stem}-") and n.endswith(f".{ending}")]
        if found := [whole] if whole in names else sorted(shards):
            return found
    return []


def read_json(path: Path) -> Config:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise damaged(path, error) from error


class Weights:
    def __init__(self, folder: Path) -> None:
        # Slow to load. It also teaches NumPy bfloat16.
        from dejadit.models.prepare import torch_file

        self._folder = folder
        self._tensors: dict[str, Array] = {}
        names = weight_files([path.name for path in folder.iterdir()])
        if not names:
            raise DejaditError(f"{folder} holds no weights: it needs {' or '.join(_WEIGHTS)}.")
        for path in (folder / name for name in names):
            try:
                load = torch_file.load if path.suffix == ".bin" else safetensors.numpy.load_file
                self._tensors |= load(path)
            except _DAMAGE as error:
                raise damaged(path, error) from error

    def overlaid(self, prefix: str) -> "Weights":
        """These weights, where one whose name has the prefix replaces the one without it."""
        other = copy.copy(self)
        named = {
            n.removeprefix(prefix): t for n, t in self._tensors.items() if n.startswith(prefix)
        }
        other._tensors = self._tensors | named
        return other

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Floats:
        return self.first(name)

    def first(self, *names: str) -> Floats:
        """A tied tensor may be stored under any of its names."""
        for name in names:
            if name in self._tensors:
                return np.ascontiguousarray(self._tensors[name], dtype=np.float32)
        raise damaged(self._folder, f"its weights lack {names[0]}")
