"""`dejadit align`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import dejadit
from dejadit.cli import arguments, console
from dejadit.errors import DejaditError

if TYPE_CHECKING:
    from dejadit.text.aligning.aligner import Scorer
    from dejadit.text.languages import Languages


def align(
    original: Annotated[Path, typer.Argument(metavar="SOURCE", help="A document or a folder.")],
    translation: Annotated[Path, typer.Argument(help="Its translation.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .tmx or .tsv file.")],
    source: arguments.Source = None,
    target: arguments.Target = None,
    model: arguments.ModelName = None,
) -> None:
    """Pair the sentences of a document and its translation. Doubtful pairs are left out."""
    from dejadit import formats
    from dejadit.files import aligning
    from dejadit.memory import resources
    from dejadit.text.languages import Languages, normalise

    formats.memory_writer(output)
    if output.exists() and any(p.exists() and output.samefile(p) for p in (original, translation)):
        raise DejaditError(f"{output} is an input. Choose another name.")
    languages = Languages(*map(normalise, resources.languages(source, target)))
    found = aligning.align(original, translation, languages, _scorer(languages, model))
    for path in found.unpaired:
        console.say(f"{path} has no counterpart.")
    console.say_skipped(found.skipped)
    if not found.pairs:
        raise DejaditError(f"No sentence of {translation} surely translates one of {original}.")
    found.export(output)
    console.say(f"Pairs: {len(found.pairs):,}. Left out: {len(found.skipped):,}.")


def _scorer(languages: "Languages", model: list[str] | None) -> "Scorer | None":
    try:
        return dejadit.Translator(*languages, model=model).scorer()
    except DejaditError as error:
        if model:
            raise
        console.say(f"Aligning with no model, which leaves more out. {error}")
        return None
