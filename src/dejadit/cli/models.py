"""`dejadit models`."""

from typing import Annotated

import typer

from dejadit.cli import arguments, console

app = typer.Typer(no_args_is_help=True, help="Download models and see which are ready.")


@app.command("list")
def list_models(as_json: arguments.Json = False) -> None:
    """List the models that are prepared, and so work offline."""
    from dejadit.models.library import prepared_models

    hint = "No model is prepared yet. Get one with `dejadit models download`."
    console.print_records(prepared_models(), as_json, hint)


@app.command()
def download(
    name: Annotated[
        str | None, typer.Argument(metavar="[HUB_ID|FOLDER]", help="By default, the pair's model.")
    ] = None,
    source: arguments.Source = None,
    target: arguments.Target = None,
) -> None:
    """Download and prepare a model, so that it works offline."""
    from dejadit import Translator
    from dejadit.memory import resources
    from dejadit.models.library import load_model

    if name:
        model = load_model(name)
    else:
        model = Translator(*resources.languages(source, target)).codec.model
    print(f"{model.name} is ready")
