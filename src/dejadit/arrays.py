"""Array types, and the one way that loops are compiled."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from dejadit import paths
from dejadit.errors import DejaditError

Array = NDArray[Any]
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Record = Any  # One item of a structured array. Compiled code reads its fields as attributes.

_Function = TypeVar("_Function", bound=Callable[..., Any])


# Sums may be reordered, which vectorises them; infinities keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "nsz", "nnan"}, "error_model": "numpy"}


def kernel(function: _Function) -> _Function:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # Neither the package's folder nor the user's own cache can be written.
        with contextlib.suppress(RuntimeError, DejaditError):
            numba.config.CACHE_DIR = str(paths.home() / "kernels")
            compiled.enable_caching()
    return cast(_Function, compiled)


def part(function: _Function) -> _Function:
    """For kernels to call. Python gets the plain function, so no wrapper has to be compiled."""
    return cast(_Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """A part of a kernel, which sees that kernel's constants and costs no call."""
    return cast(_Function, numba.njit(inline="always")(function))


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_line(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_reading_data = [number(0), number(3), number(1)]
        builder.call(function, [builder.inttoptr(arguments[0], pointer), *for_reading_data])

    return numba.types.void(address), generate


@inlined
def prefetch(table: Array, line: int) -> None:
    """A hint that this line is read soon. Most loops here wait for memory, not for arithmetic."""
    start = np.int64(table.ctypes.data) + line * table.strides[0]
    for offset in range(0, table.strides[0], 64):
        _prefetch_line(start + offset)


@intrinsic  # type: ignore[untyped-decorator]
def pointer(_: Any, address: Any) -> Any:
    """For `numba.carray`, from an array's `ctypes.data`."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(address), generate


def ints(values: Any) -> Ints:
    return np.asarray(values, dtype=np.int64)


def int8_lines(weight: Floats, peaks: Floats | None = None) -> tuple[Array, Floats]:
    """Rounded, and each line's scale. A line's peak becomes 127; by default, its largest weight."""
    peaks = np.abs(weight).max(axis=1) if peaks is None else peaks
    scales = (np.maximum(peaks, 1e-20) / 127).astype(np.float32)
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


def starts_of(lengths: Any) -> Ints:
    """Where each of several runs begins when they are laid end to end, then the total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(ints(lengths), out=starts[1:])
    return starts


@part
def fast_exp(x: np.float32) -> np.float32:
    """exp(x) for x <= 0, within 1e-5. Unlike libm's, it vectorises."""
    x = max(x, np.float32(-40)) * np.float32(1 / 32)
    y = np.float32(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        y = y * x + np.float32(coefficient)
    for _ in range(5):
        y *= y
    return y


@part
def insert_ranked(items: Ints, scores: Floats, item: int, score: float) -> None:
    """Put an item into a falling ranking, in place of the last one."""
    rank = len(items) - 1
    while rank and score > scores[rank - 1]:
        items[rank], scores[rank] = items[rank - 1], scores[rank - 1]
        rank -= 1
    items[rank], scores[rank] = item, score


@part
def count_of(values: Array, value: int) -> int:
    count = 0
    for other in values:
        count += other == value
    return count


@part
def largest(values: Array) -> Any:
    """Numba takes half a second to compile each use of NumPy's."""
    best = values[0]
    for value in values:
        best = max(best, value)
    return best


def joined(rows: Iterable[Iterable[int]]) -> Ints:
    return np.fromiter(itertools.chain.from_iterable(rows), np.int64)


class Ragged(NamedTuple):
    """Rows of any lengths, end to end: row n is `values[starts[n] : starts[n + 1]]`."""

    values: Ints
    starts: Ints

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        return cls(joined(rows), starts_of(list(map(len, rows))))


def grown(table: Array, size: int) -> Array:
    """With zeros after what it holds."""
    larger = np.zeros(size, table.dtype)
    larger[: len(table)] = table
    return larger
