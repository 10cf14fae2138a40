"""An evaluation's tables, for the terminal and the report alike."""

from collections.abc import Sequence

from dejadit.evaluation.metrics import METRICS
from dejadit.evaluation.results import Evaluation, Slice

Table = list[list[str]]


def tables(found: Evaluation) -> dict[str, Table]:
    """By title. The first row of each is its header."""
    candidates = {
        "Scores, with 95% intervals and p-values against the first system": _systems(found),
        "BLEU by the best match's fuzzy score": _slices(found, "Match", found.bands),
        "BLEU by source length": _slices(found, "Words", found.lengths),
        "Sweeps": [["System", "Setting", "Value", "BLEU"]]
        + [[p.system, p.setting, f"{p.value:g}", f"{p.bleu:.1f}"] for p in found.sweeps],
        "Sensitive sentences that failed": [["System", "Line", "Source", "Translation", "Fault"]]
        + [
            [f.system, str(f.line), f.source, f.target, "; ".join(f.faults)] for f in found.failures
        ],
    }
    return {title: table for title, table in candidates.items() if len(table) > 1}


def _systems(found: Evaluation) -> Table:
    table = [
        [
            "System",
            *(cell for name in METRICS for cell in (name, "p")),
            "Terms",
            "Words/s",
            "p90 ms",
        ]
    ]
    for system in found.systems:
        row = [system.label]
        for score in system.scores.values():
            low, high = score.interval
            row += [f"{score.value:.1f} ±{(high - low) / 2:.1f}", _number(score.p_value, ".3f")]
        table.append(
            [
                *row,
                _number(system.terms_followed, ".0%"),
                _number(system.words_per_second, ",.0f"),
                _number(system.p90_ms, ".0f"),
            ]
        )
    return table


def _slices(found: Evaluation, name: str, slices: Sequence[Slice]) -> Table:
    labels = [system.label for system in found.systems]
    return [[name, "Lines", "Share", *labels]] + [
        [part.label, f"{part.lines:,}", f"{part.share:.0%}"]
        + [_number(part.scores.get(label, {}).get("BLEU"), ".1f") for label in labels]
        for part in slices
    ]


def _number(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)
