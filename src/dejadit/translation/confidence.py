"""Confidence: the chrF, from 0 to 1, that a sentence is expected to score against a human's."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from dejadit.decoding.request import Output
from dejadit.memory.unit import Match

SHIPPED = Path(__file__).with_name("confidence.json")
_WEIGHTS = json.loads(SHIPPED.read_bytes())


def signals(output: Output, matches: Sequence[Match]) -> list[float]:
    scores = [max(score, -8) for score in output.scores]
    supported = sum(unit >= 0 for unit in output.support) / len(scores)
    best = max((match.score for match in matches), default=0)
    mean = sum(scores) / len(scores)
    return [1, mean, math.exp(mean), min(scores), supported, best, math.log(len(scores))]


def estimate(values: Sequence[float], severity: int) -> float:
    total = sum(weight * value for weight, value in zip(_WEIGHTS, values, strict=True))
    return round(min(1 / (1 + math.exp(-total)), 0.98) / (1 + severity / 2), 3)
