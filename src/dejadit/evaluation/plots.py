"""Line plots as images that a page can hold inline."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure

_STYLE: Any = {
    "text.parse_math": False,  # Labels are users' text.
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
}


def line_plot(
    lines: Mapping[str, Sequence[float]], ticks: Sequence[str], x_label: str, y_label: str
) -> str:
    """A data URL. NaN leaves a gap in a line."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(5.2, 3.3), layout="constrained")
        axes = figure.subplots()
        drawn = [axes.plot(values, marker="o", markersize=4)[0] for values in lines.values()]
        step = max(len(ticks) // 10, 1)
        axes.set_xticks(range(0, len(ticks), step), ticks[::step], rotation=30 * (len(ticks) > 7))
        axes.set(xlabel=x_label, ylabel=y_label)
        figure.legend(drawn, list(lines), loc="outside upper center", ncols=3, frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
