"""Paired bootstrap resampling (Koehn, 2004), with the draws and the p-value of sacreBLEU's."""

import numpy as np

from dejadit.arrays import Array

SAMPLES = 1000
_SEED = 12345

Interval = tuple[float, float]


def draws(lines: int) -> Array:
    """[sample, line]: how often each line is drawn. Every system is scored on the same draws."""
    random = np.random.default_rng(_SEED)
    samples = (random.choice(lines, lines) for _ in range(SAMPLES))
    return np.array([np.bincount(sample, minlength=lines) for sample in samples], np.uint8)


def totals(counts: Array, statistics: Array) -> Array:
    """[sample, statistic]"""
    return np.concatenate([part.astype(float) @ statistics for part in np.split(counts, 20)])


def interval(samples: Array) -> Interval:
    """The central 95%."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def p_value(samples: Array, baseline: Array, difference: float) -> float:
    """How often a difference this large turns up once the samples' mean difference is taken out."""
    gaps = np.abs(samples - baseline)
    return float(np.sum(gaps - gaps.mean() >= abs(difference)) + 1) / (len(gaps) + 1)
