"""The second product of a ReLU feed-forward block. About 95% of its inputs are zero."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dejadit.arrays import Array, Floats, Ints, kernel, part, prefetch

_AT_ONCE = 4  # These share one load and store of the result.
_GATHER = np.uint64(0x0102040810204080)  # Times eight bytes of 0 or 1, has them as its top bits.


@kernel
def relu_product(inputs: Floats, weights: Array) -> Floats:
    """relu(inputs) · weights, reading only the lines of `weights` that count."""
    active, values, ends = _positive(inputs)
    result, start = np.zeros((len(inputs), weights.shape[1]), np.float32), 0
    for line in range(len(inputs)):
        for n in range(start, ends[line], _AT_ONCE):
            for later in range(n + 2 * _AT_ONCE, min(n + 3 * _AT_ONCE, ends[-1])):
                prefetch(weights, active[later])
            a, b, c, d = active[n], active[n + 1], active[n + 2], active[n + 3]
            of_a, of_b, of_c, of_d = values[n], values[n + 1], values[n + 2], values[n + 3]
            for i in range(weights.shape[1]):
                result[line, i] += (
                    of_a * np.float32(weights[a, i])
                    + of_b * np.float32(weights[b, i])
                    + of_c * np.float32(weights[c, i])
                    + of_d * np.float32(weights[d, i])
                )
        start = ends[line]
    return result


@part
def _positive(inputs: Floats) -> tuple[Array, Floats, Ints]:
    """Their columns and values, each line's padded to a whole step; and where each line ends."""
    lines, width = inputs.shape
    columns = np.empty(lines * (width + _AT_ONCE), np.uint32)
    values, ends = np.empty(len(columns), np.float32), np.empty(lines, np.int64)
    flags, count = np.zeros((width + 63) // 64 * 64, np.uint8), 0
    words = flags.view(np.uint64)
    for line in range(lines):
        for column in range(width):
            flags[column] = inputs[line, column] > 0
        for first in range(0, len(words), 8):
            bits = np.uint64(0)
            for i in range(8):
                bits |= (words[first + i] * _GATHER) >> np.uint64(56) << np.uint64(8 * i)
            while bits:
                column = 8 * first + int(np.int64(trailing_zeros(bits)))
                columns[count], values[count] = column, inputs[line, column]
                count, bits = count + 1, bits & (bits - np.uint64(1))
        while count % _AT_ONCE:
            columns[count], values[count] = 0, 0
            count += 1
        ends[line] = count
    return columns, values, ends
