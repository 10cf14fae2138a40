"""Requests as the lines of one table, which compiled code can read."""

from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Array
from dejadit.decoding.request import HANDLE_SIZE, Request

WIDEST = 16
_FEWEST_CANDIDATES, _MOST_COPIES, _LOOP_SLACK = 3, 256, 16
_WHOLE_NUMBERS = (
    "width",
    "candidates",  # How many of the model's own best tokens each of its rows sees.
    "min_length",
    "max_length",
    "loops_after",  # The length from which an output that only repeats itself is cut off.
    "skip",
    "source_length",
    "size",  # The tokens that were encoded for it.
    "copy_length",
)
SENTENCE = np.dtype(
    [
        *((name, "i8") for name in _WHOLE_NUMBERS),
        ("margin", "f8"),
        ("evidence", "i8", HANDLE_SIZE),  # Zeros, if it has none.
        ("copy", "i4", _MOST_COPIES),  # The source's own tokens, each once.
    ]
)


def table_of(requests: Sequence[Request], width: int = 1) -> Array:
    table = np.zeros(len(requests), SENTENCE)
    copies = [list(dict.fromkeys(request.copy))[:_MOST_COPIES] for request in requests]
    table[list(_WHOLE_NUMBERS)] = [
        (
            max(width, r.beam),
            max(width + 1, r.beam + 1, _FEWEST_CANDIDATES),
            r.min_length,
            r.max_length,
            len(r.source) + _LOOP_SLACK if r.ends_loops else r.max_length,
            r.skip,
            len(r.source),
            len(r.source) + sum(map(len, r.matches)),
            len(copy),
        )
        for r, copy in zip(requests, copies, strict=True)
    ]
    table["margin"] = [request.margin for request in requests]
    for handle, own_copy, request, copy in zip(
        table["evidence"], table["copy"], requests, copies, strict=True
    ):
        own_copy[: len(copy)] = copy
        if request.evidence:
            handle[:] = request.evidence.handle
    return table
