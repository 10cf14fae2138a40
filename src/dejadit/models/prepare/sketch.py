"""A low-rank sketch of a large output layer, for the rough scores that pick the shortlist.

It is fitted to what the model itself generates, and is kept only if it finds the best token of
nearly every line that it was not fitted on.
"""

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.prepare.graph import Graph
from dejadit.models.runtime.output_layer import NEVER, SHORTLIST, OutputWeights

SMALLEST_VOCABULARY = 16_000
_RANK_SHARES = (3 / 8, 1 / 2)  # Of the width.
_CHECKED_LINES, _MOST_MISSES = 1000, 4
_SHRINKAGE = 0.02  # Real text reaches directions that the sample does not.
_CONSTANT = 4  # The input that carries the bias: about the peak of the others, for int8's sake.


def sketch_graph(table: OutputWeights, inputs: Floats) -> bytes | None:
    weights = table.weights * table.scales[:, None]
    checked, sample = inputs[:_CHECKED_LINES], inputs[_CHECKED_LINES:]
    best = (checked @ weights.T + table.bias).argmax(axis=1)
    mean = sample.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    spreads = np.sqrt(variances.clip(0) + _SHRINKAGE * np.median(variances) + 1e-12)
    # In these coordinates the inputs are white, so the best sketch is a truncated SVD.
    whitened = (weights - weights.mean(axis=0)) @ (axes * spreads).astype(np.float32)
    directions = np.linalg.eigh(whitened.T @ whitened)[1]
    usual = weights @ mean + table.bias
    usable = usual[usual > NEVER / 2]
    usual = usual.clip(usable.min()) - np.median(usable)
    for share in _RANK_SHARES:
        kept = directions[:, -(int(share * len(mean)) - 1) :]
        down = np.vstack([((axes / spreads) @ kept).T, np.zeros(len(mean))]).astype(np.float32)
        shift = np.append(-down[:-1] @ mean, _CONSTANT).astype(np.float32)
        up = np.column_stack([whitened @ kept, usual / _CONSTANT]).astype(np.float32)
        rough = (checked @ down.T + shift) @ up.T
        ranks = (rough > rough[np.arange(len(best)), best][:, None]).sum(axis=1)
        if (ranks >= SHORTLIST).sum() <= _MOST_MISSES:
            graph = Graph("float32", "final")
            return graph.serialise(graph.ranking(graph.linear("final", down, shift), up))
    return None
