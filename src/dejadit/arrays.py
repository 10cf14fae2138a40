"""Array types, and the one way that loops are compiled."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    # Sums may be reordered, which vectorises them; infinities keep their meaning.
    options = {"fastmath": {"reassoc", "contract", "nsz", "nnan"}, "error_model": "numpy"}
    return cast(_Function, numba.njit(cache=True, nogil=True, **options)(function))


def ints(values: Any) -> Ints:
    return np.asarray(values, dtype=np.int64)


def starts_of(lengths: Any) -> Ints:
    """Where each of several runs begins when they are laid end to end, then the total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


@kernel
def fast_exp(x: np.float32) -> np.float32:
    """exp(x) for x <= 0, within 1e-5. Unlike libm's, it vectorises."""
    x = max(x, np.float32(-40)) * np.float32(1 / 32)
    y = np.float32(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        y = y * x + np.float32(coefficient)
    for _ in range(5):
        y *= y
    return y


@kernel
def insert_ranked(items: Ints, scores: Floats, item: int, score: float) -> None:
    """Put an item into a falling ranking, in place of the last one."""
    rank = len(items) - 1
    while rank and score > scores[rank - 1]:
        items[rank], scores[rank] = items[rank - 1], scores[rank - 1]
        rank -= 1
    items[rank], scores[rank] = item, score


def joined(rows: Iterable[Iterable[int]]) -> Ints:
    return np.fromiter(itertools.chain.from_iterable(rows), np.int64)
