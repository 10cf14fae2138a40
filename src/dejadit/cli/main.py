"""The entry point, which turns errors into messages and exit codes."""

import gc
import importlib.metadata
import sys
from typing import Annotated

import typer

from dejadit.cli import (
    align,
    console,
    database,
    evaluate,
    glossary,
    inspect,
    memory,
    models,
    project,
    serve,
    train,
    translate,
)
from dejadit.errors import DejaditError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(translate.translate)
app.command()(project.init)
app.command()(project.sync)
app.command()(project.approve)
app.command()(translate.merge)
app.command()(align.align)
app.command()(inspect.check)
app.command()(inspect.analyze)
app.command()(evaluate.evaluate)
app.command()(train.train)
app.command()(serve.serve)
app.add_typer(serve.keys, name="keys")
app.add_typer(evaluate.rate, name="rate")
app.add_typer(memory.app, name="memory")
app.add_typer(glossary.app, name="glossary")
app.add_typer(database.app, name="database")
app.add_typer(models.app, name="models")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dejadit {importlib.metadata.version('dejadit')}")
        raise typer.Exit


@app.callback()
def _describe(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Machine translation that follows your translation memory."""


def main() -> None:
    gc.set_threshold(50_000)  # At the usual 700, collecting takes a tenth of a command's start.
    console.install()
    try:
        app(prog_name="dejadit")
    except (DejaditError, OSError) as error:
        console.say(f"Error: {error}")
        sys.exit(2)
