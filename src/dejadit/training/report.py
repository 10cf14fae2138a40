"""A run's history as one HTML page."""

from dejadit.evaluation.plots import line_plot
from dejadit.evaluation.report import render
from dejadit.models.prepare.trained import Record
from dejadit.training.history import History


def report_page(record: Record, history: History) -> str:
    epochs = history.epochs
    series = {"Perplexity": [e.perplexity for e in epochs], "BLEU": [e.bleu for e in epochs]}
    if history.sensitive_sentences:
        series["Failed sensitive sentences"] = [len(epoch.failures) for epoch in epochs]
    ticks = [str(epoch.number) for epoch in epochs]
    plots = {
        name: line_plot({name: values}, ticks, "epoch", name) for name, values in series.items()
    }
    rows = [
        [
            f"{e.number}{' (kept)' * (e is history.best)}",
            f"{e.step:,}",
            "–" if e.loss is None else f"{e.loss:.3f}",
            "–" if e.learning_rate is None else f"{e.learning_rate:.2g}",
            f"{e.perplexity:.2f}",
            f"{e.bleu:.1f}",
            f"{e.seconds:,.0f}",
        ]
        for e in epochs
    ]
    heading = ["Epoch", "Steps", "Loss", "Learning rate", "Perplexity", "BLEU", "Seconds"]
    return render(
        "training.html", record=record, history=history, plots=plots, rows=[heading, *rows]
    )
