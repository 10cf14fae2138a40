"""`dejadit train`."""

from pathlib import Path
from typing import Annotated

import typer

from dejadit.cli import arguments, console
from dejadit.training.options import Architecture, Size, TrainingDevice, TrainingOptions


def train(
    data: Annotated[list[str], typer.Argument(metavar="FILE|NAME...", help="Files or memories.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the model.")],
    source: arguments.Source = None,
    target: arguments.Target = None,
    arch: Annotated[Architecture, typer.Option(help="What to train.")] = "transformer",
    base: Annotated[
        str | None, typer.Option(metavar="HUB_ID|FOLDER", help="A Marian or T5 to start from.")
    ] = None,
    size: Annotated[Size | None, typer.Option(help="From scratch. By default, small.")] = None,
    steps: Annotated[int | None, typer.Option(help="How long to train, at most.")] = None,
    epochs: Annotated[int | None, typer.Option(help="The same, in passes over the data.")] = None,
    matches: Annotated[int | None, typer.Option(help="For each sentence. By default, 3.")] = None,
    batch_tokens: Annotated[int | None, typer.Option(help="Target tokens in a step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="At its peak.")] = None,
    held_out: Annotated[int, typer.Option(help="The most lines to score each epoch on.")] = 300,
    sensitive: arguments.Sensitive = None,
    seed: Annotated[int, typer.Option(help="For the first weights and the order.")] = 0,
    device: Annotated[
        TrainingDevice, typer.Option(help="By default, a GPU if there is one.")
    ] = "auto",
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the folder's run.")] = False,
) -> None:
    """Train a model of your own. Its folder then works as --model."""
    from dejadit.memory import resources
    from dejadit.training import run

    chosen = (steps, epochs, matches, batch_tokens, learning_rate, held_out, seed, device)
    options = TrainingOptions(arch, base, size, *chosen)
    given = [name if resources.is_file(name) else resources.open_memory(name) for name in data]
    best = run.train(
        given, output, source, target, options, sensitive=sensitive, resume=resume
    ).best
    console.say(
        f"{output} holds epoch {best.number}, with {best.bleu:.1f} BLEU on the held-out lines. "
        f"See {output / 'report.html'}."
    )
