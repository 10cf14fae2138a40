"""`dejadit memory`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

import dejadit
from dejadit.cli import arguments, console

app = typer.Typer(no_args_is_help=True, help="Import, search and keep translation memories.")
MemoryName = Annotated[str, typer.Argument(help="The memory's name.")]


@app.command("import")
def import_files(
    name: MemoryName,
    files: Annotated[
        list[Path],
        typer.Argument(help="Bilingual files, or sources each followed by its translation."),
    ],
    source: arguments.Source = None,
    target: arguments.Target = None,
    model: Annotated[
        str | None, typer.Option(metavar="HUB_ID|FOLDER", help="To help align documents.")
    ] = None,
    as_json: arguments.Json = False,
) -> None:
    """Add the files' units: all of them, or on an error none."""
    from dejadit.memory import resources

    scorer = (
        dejadit.Translator(*resources.languages(source, target), model=model).scorer()
        if model
        else None
    )
    memory, report = dejadit.Memory.import_into(name, files, source, target, scorer=scorer)
    if as_json:
        print(console.to_json(report))
        return
    print(
        f"{memory.name} ({memory.store.languages}): {report.added:,} added, "
        f"{report.duplicates:,} duplicates, {len(report.skipped):,} skipped"
    )
    console.say_skipped(report.skipped)


@app.command()
def add(
    name: MemoryName,
    source_text: Annotated[str, typer.Argument(metavar="SOURCE")],
    target_text: Annotated[str, typer.Argument(metavar="TARGET")],
    context: Annotated[str, typer.Option(help="Tells translations of one source apart.")] = "",
    source: arguments.Source = None,
    target: arguments.Target = None,
) -> None:
    """Add one unit and print its id. With --from and --to, a new memory is created."""
    from dejadit.formats.entry import checked_entry

    checked_entry(source_text, target_text, context)  # Before a memory is created for it.
    print(dejadit.Memory.open(name, source, target).add(source_text, target_text, context))


@app.command("list")
def list_memories(as_json: arguments.Json = False) -> None:
    """List the memories, with their languages and sizes."""
    hint = "There are no memories yet. Make one with `dejadit memory import`."
    console.print_records(dejadit.Memory.all(), as_json, hint)


@app.command()
def search(
    name: MemoryName,
    text: Annotated[
        str | None, typer.Argument(help="By default, each line of standard input.")
    ] = None,
    limit: Annotated[int, typer.Option(help="The most matches to show.")] = 5,
    min_score: Annotated[float, typer.Option(help="The lowest score to show, 0 to 1.")] = 0.5,
    source: arguments.Source = None,
    as_json: arguments.Json = False,
) -> None:
    """Show the units whose sources are most like the text."""
    from dejadit.cli.stdin import line_batches
    from dejadit.memory import resources

    memory = resources.open_memory(name, source)
    for lines in line_batches() if text is None else [[text]]:
        texts = [line.rstrip("\r\n") for line in lines] if text is None else lines
        for query, matches in zip(texts, memory.search_batch(texts, limit, min_score), strict=True):
            if as_json:
                print(console.to_json({"source": query, "matches": matches}), flush=True)
                continue
            print(console.visible(query), *(() if matches else ["  (no match)"]), sep="\n")
            for match in matches:
                label = f"  {match.score:4.0%}  #{match.id}  "
                print(label + console.visible(match.source))
                print(" " * len(label) + console.visible(match.target), flush=True)


@app.command()
def export(
    name: MemoryName,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .tmx or .tsv file.")],
) -> None:
    """Write the memory to a file."""
    dejadit.Memory.open(name).export(output)


@app.command()
def terms(
    name: MemoryName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .tsv glossary to write.")
    ] = None,
    as_json: arguments.Json = False,
) -> None:
    """List the words that the memory translates consistently, the commonest first."""
    from dejadit.memory import resources

    memory = resources.open_memory(name)
    found = memory.terms()
    if output:
        dejadit.Glossary.from_terms(memory.store.languages, found).export(output)
        console.say(f"Terms: {len(found):,}.")
    else:
        console.print_records(found, as_json, "The memory has no terms yet. One takes three units.")


@app.command()
def concordance(
    name: MemoryName,
    text: Annotated[str, typer.Argument(help="A word or phrase of either language.")],
    side: Annotated[
        Literal["both", "source", "target"], typer.Option(help="Where to look.")
    ] = "both",
    limit: Annotated[int, typer.Option(help="The most units to show.")] = 20,
    as_json: arguments.Json = False,
) -> None:
    """Show the units that hold the text."""
    from dejadit.memory import resources

    units = resources.open_memory(name).concordance(text, side, limit)
    hits = [_Hit(unit.id, unit.source.text, unit.target.text, unit.context) for unit in units]
    console.print_records(hits, as_json, "No unit holds that text.")


@dataclass(frozen=True)
class _Hit:
    id: int
    source: str
    target: str
    context: str


@app.command()
def edit(
    name: MemoryName,
    unit_id: Annotated[int, typer.Argument(metavar="ID")],
    source: Annotated[str | None, typer.Option(help="The new source text.")] = None,
    target: Annotated[str | None, typer.Option(help="The new target text.")] = None,
    context: Annotated[str | None, typer.Option(help="The new context.")] = None,
) -> None:
    """Change a unit, and print its new id."""
    print(dejadit.Memory.open(name).edit(unit_id, source, target, context))


@app.command()
def undo(name: MemoryName) -> None:
    """Take back the latest import."""
    files, count = dejadit.Memory.open(name).undo()
    print(console.visible(f"Removed {count:,} units, from {', '.join(files)}"))


@app.command()
def remove(
    name: MemoryName, ids: Annotated[list[int], typer.Argument(help="Ids of units.")]
) -> None:
    """Remove units."""
    dejadit.Memory.open(name).remove(*ids)


@app.command()
def delete(name: MemoryName) -> None:
    """Delete the memory, its index and its cached states."""
    dejadit.Memory.open(name).delete()
    console.say(f"Deleted {name}.")


@app.command()
def warm(
    name: MemoryName, model: arguments.ModelName = None, device: arguments.DeviceOption = "cpu"
) -> None:
    """Run every unit through the model now, so that translating is at full speed at once."""
    memory = dejadit.Memory.open(name)
    options = dejadit.Options(device=device)
    (report,) = dejadit.Translator(
        memory.source, memory.target, memory=memory, model=model, options=options
    ).warm()
    print(f"{memory.name}: {report.units:,} units are warm")
    if report.left_out:
        console.say(f"The cache has no room for {report.left_out:,} more. Raise DEJADIT_CACHE_MB.")


@app.command()
def tune(
    name: MemoryName, model: arguments.ModelName = None, as_json: arguments.Json = False
) -> None:
    """Refit recall's gate to this memory and model, and keep it if it wins on held-out units."""
    from dejadit.evaluation import tuning

    found = tuning.tune(dejadit.Memory.open(name), model)
    print(
        console.to_json(found)
        if as_json
        else f"{name}: {found.shipped:.1f} BLEU with the shipped gate and {found.tuned:.1f} tuned, "
        f"on {found.lines} held-out units. The {'tuned' if found.kept else 'shipped'} one is used."
    )
