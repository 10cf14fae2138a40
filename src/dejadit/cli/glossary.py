"""`dejadit glossary`."""

from pathlib import Path
from typing import Annotated

import typer

import dejadit
from dejadit.cli import arguments, console
from dejadit.errors import DejaditError

app = typer.Typer(no_args_is_help=True, help="Keep required, forbidden and untranslated terms.")
GlossaryName = Annotated[str, typer.Argument(help="The glossary's name.")]
SourceTerm = Annotated[str, typer.Argument(metavar="SOURCE")]


@app.command("import")
def import_files(
    name: GlossaryName,
    files: Annotated[list[Path], typer.Argument(help="TBX, CSV, TSV or XLSX files.")],
    source: arguments.Source = None,
    target: arguments.Target = None,
    as_json: arguments.Json = False,
) -> None:
    """Add the files' terms: all of them, or on an error none."""
    report = dejadit.Glossary.import_into(name, files, source, target)
    print(
        console.to_json(report)
        if as_json
        else f"{report.added:,} added, {report.duplicates:,} duplicates"
    )


@app.command("list")
def list_glossaries(
    name: Annotated[str | None, typer.Argument(help="List this glossary's terms.")] = None,
    as_json: arguments.Json = False,
) -> None:
    """List the glossaries, or the terms of one."""
    items = list(dejadit.Glossary.open(name)) if name else dejadit.Glossary.all()
    console.print_records(
        items, as_json, "There is nothing to list. Add with `dejadit glossary import`."
    )


@app.command()
def add(
    name: GlossaryName,
    source_term: SourceTerm,
    target_term: Annotated[str, typer.Argument(metavar="[TARGET]")] = "",
    forbid: Annotated[bool, typer.Option("--forbid", help="The target must not be used.")] = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="The source is not to be translated.")
    ] = False,
    source: arguments.Source = None,
    target: arguments.Target = None,
) -> None:
    """Add one term. With --from and --to, a new glossary is created."""
    from dejadit.formats.glossaries import checked_term

    if forbid and keep:
        raise DejaditError("A term is either forbidden or kept.")
    term = checked_term(
        source_term, target_term, "forbidden" if forbid else "keep" if keep else "required"
    )
    dejadit.Glossary.open(name, source, target).add(term.source, term.target, term.kind)


@app.command()
def remove(
    name: GlossaryName,
    source_term: SourceTerm,
    target_term: Annotated[str | None, typer.Argument(metavar="[TARGET]")] = None,
) -> None:
    """Remove one pair, or every term with that source."""
    dejadit.Glossary.open(name).remove(source_term, target_term)


@app.command()
def export(
    name: GlossaryName,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .tsv file.")],
) -> None:
    """Write the glossary to a file."""
    dejadit.Glossary.open(name).export(output)


@app.command()
def delete(name: GlossaryName) -> None:
    """Delete the glossary."""
    dejadit.Glossary.open(name).delete()
