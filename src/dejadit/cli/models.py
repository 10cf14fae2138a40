"""`dejadit models`."""

from typing import TYPE_CHECKING, Annotated

import typer

from dejadit.cli import arguments, console

if TYPE_CHECKING:
    from dejadit.decoding.codec import Codec

_NONE_YET = "No model is prepared yet. Get one with `dejadit models download`."
app = typer.Typer(no_args_is_help=True, help="Download models, list them, and test them.")


@app.command("list")
def list_models(as_json: arguments.Json = False) -> None:
    """List the models that are prepared, and so work offline."""
    from dejadit.models.library import prepared_models

    console.print_records(prepared_models(), as_json, _NONE_YET)


Name = Annotated[
    str | None, typer.Argument(metavar="[HUB_ID|FOLDER]", help="By default, the pair's model.")
]


def _codecs(name: str | None, source: str | None, target: str | None) -> "list[Codec]":
    from dejadit import Translator
    from dejadit.memory import resources

    return Translator(*resources.languages(source, target), model=name).route.codecs


@app.command()
def download(
    name: Name = None, source: arguments.Source = None, target: arguments.Target = None
) -> None:
    """Download and prepare a model, so that it works offline."""
    from dejadit.models.library import load_model

    models = [load_model(name)] if name else [c.model for c in _codecs(None, source, target)]
    for model in models:
        print(f"{model.name} is ready")


@app.command()
def check(
    name: Name = None,
    source: arguments.Source = None,
    target: arguments.Target = None,
    as_json: arguments.Json = False,
) -> None:
    """Test a model on this machine, or else all that are prepared. Exits 1 if one fails."""
    from dejadit.models.library import load_model, prepared_models
    from dejadit.translation import proof
    from dejadit.translation.route import usual_codecs

    if source or target:
        codecs = _codecs(name, source, target)
    else:
        names = [name] if name else dict.fromkeys(model.name for model in prepared_models())
        codecs = [codec for each in names for codec in usual_codecs(load_model(each))]
    findings = [finding for codec in codecs for finding in proof.prove(codec, again=True)]
    console.print_records(findings, as_json, _NONE_YET)
    raise typer.Exit(0 if all(finding.passed for finding in findings) else 1)
