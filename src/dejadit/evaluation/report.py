"""An evaluation as one HTML page that needs nothing else."""

import math
from collections.abc import Iterator
from pathlib import Path

import jinja2

from dejadit.evaluation.plots import line_plot
from dejadit.evaluation.results import Evaluation
from dejadit.evaluation.tables import tables
from dejadit.paths import StrPath, staged
from dejadit.text.words import differences


def render(template: str, **values: object) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("dejadit.evaluation", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return pages.get_template(template).render(differences=differences, **values)


def write_report(found: Evaluation, path: StrPath) -> None:
    page = render("report.html", found=found, tables=tables(found), plots=dict(_plots(found)))
    with staged(Path(path)) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _plots(found: Evaluation) -> Iterator[tuple[str, str]]:
    for metric, slices, axis in (
        ("BLEU", found.bands, "best match"),
        ("BLEU", found.lengths, "source length"),
        ("WER", found.lengths, "source length"),
    ):
        lines = {
            system.label: [s.scores.get(system.label, {}).get(metric, math.nan) for s in slices]
            for system in found.systems
        }
        if slices:
            yield f"{metric} by {axis}", line_plot(lines, [s.label for s in slices], axis, metric)
    for setting in ("threshold", "matches"):
        points = [point for point in found.sweeps if point.setting == setting]
        lines = {p.system: [q.bleu for q in points if q.system == p.system] for p in points}
        if points:
            ticks = list(dict.fromkeys(f"{point.value:g}" for point in points))
            yield f"BLEU by {setting}", line_plot(lines, ticks, setting, "BLEU")
