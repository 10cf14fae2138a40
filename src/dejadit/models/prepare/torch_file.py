"""Tensors from a `pytorch_model.bin`, in either layout, without torch.

The file is a pickle. It is read by an unpickler that knows only the few names that describe
tensors, so no code in it can run.
"""

import mmap
import pickle
import zipfile
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np

from dejadit.arrays import Array

_STORAGE_TYPES = {
    "FloatStorage": np.float32,
    "HalfStorage": np.float16,
    "BFloat16Storage": ml_dtypes.bfloat16,
    "DoubleStorage": np.float64,
    "LongStorage": np.int64,
    "IntStorage": np.int32,
    "BoolStorage": np.bool_,
}


@dataclass(frozen=True)
class _Tensor:
    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _StorageType(NamedTuple):
    name: str


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.types: dict[str, np.dtype[Any]] = {}

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module == "torch" and name in _STORAGE_TYPES:
            return _StorageType(name)
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *parts: _Tensor(*parts[:4])
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        raise pickle.UnpicklingError(f"it holds code ({module}.{name}), which is never run")

    def persistent_load(self, reference: Any) -> str:
        _, kind, key = reference[:3]
        self.types[key] = np.dtype(_STORAGE_TYPES[kind.name])
        return str(key)


def load(path: Path) -> dict[str, Array]:
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
        file.seek(0)
        tensors, storages = (_read_zip if zipped else _read_legacy)(file)
    return {name: _view(tensor, storages[tensor.storage]) for name, tensor in tensors.items()}


def _read_zip(file: IO[bytes]) -> tuple[dict[str, _Tensor], dict[str, Array]]:
    with zipfile.ZipFile(file) as archive:
        root = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{root}/data.pkl") as description:
            reader = _Unpickler(description)
            tensors = reader.load()
        return tensors, {
            key: np.frombuffer(archive.read(f"{root}/data/{key}"), kind)
            for key, kind in reader.types.items()
        }


def _read_legacy(file: IO[bytes]) -> tuple[dict[str, _Tensor], dict[str, Array]]:
    """Five pickles (magic number, version, system, tensors, storage keys), then the storages."""
    for _ in range(3):
        _Unpickler(file).load()
    reader = _Unpickler(file)
    tensors = reader.load()
    keys = _Unpickler(file).load()
    content, position = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), file.tell()
    storages = {}
    for key in keys:
        count = int.from_bytes(content[position : position + 8], "little")
        storages[key] = np.frombuffer(content, reader.types[key], count, position + 8)
        position += 8 + storages[key].nbytes
    return tensors, storages


def _view(tensor: _Tensor, storage: Array) -> Array:
    # Unlike `as_strided`, the constructor refuses a view that reaches outside its buffer.
    size = storage.itemsize
    strides = [stride * size for stride in tensor.strides]
    return np.ndarray(
        tensor.shape, storage.dtype, storage.view(np.uint8), tensor.offset * size, strides
    )
