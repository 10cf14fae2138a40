"""Bans and pins, which change the candidates of the few lines that have them."""

from collections.abc import Sequence

from dejadit.arrays import Array
from dejadit.decoding.candidates import IMPOSSIBLE, Candidates
from dejadit.decoding.request import NextToken, Request
from dejadit.models.runtime.output_layer import logit

SURPRISE = -25.0  # The least that a pinned token scores.


def constrain(
    candidates: Candidates, step: NextToken, line: int, request: Request, end: int
) -> None:
    """In place. A line that would be left with nothing keeps what it has."""
    columns: Sequence[Array] = candidates
    listed = zip(*(column[line].tolist() for column in columns), strict=True)
    options = {option[0]: option for option in listed if option[1] > IMPOSSIBLE / 2}
    options = {t: option for t, option in options.items() if t not in request.banned} or options
    kept = list(options.values())
    if pin := request.pin:
        history = step.history
        tokens = tuple(history.values[history.starts[line] : history.starts[line + 1]].tolist())
        if allowed := pin.allowed(tokens):
            total = float(step.totals[line])
            scores = {t: max(logit(step.logits, line, t) - total, SURPRISE) for t in allowed}
            kept = [options.get(t) or (t, score, score, -1, False) for t, score in scores.items()]
        else:
            barred = (end,) if len(tokens) < pin.at else pin.avoid if len(tokens) == pin.at else ()
            kept = [option for token, option in options.items() if token not in barred] or kept
    ranked = sorted(kept, key=lambda option: -option[1])[
        : step.sentences[step.owners[line]]["candidates"]
    ]
    candidates.scores[line] = IMPOSSIBLE
    for column, values in zip(columns, zip(*ranked, strict=True), strict=False):
        column[line, : len(values)] = values
