"""`dejadit evaluate` and `dejadit rate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dejadit.cli import arguments, console
from dejadit.errors import DejaditError
from dejadit.options import Options

if TYPE_CHECKING:
    from dejadit.evaluation.comparison import Comparison

rate = typer.Typer(no_args_is_help=True, help="Have people rate systems, blind.")

TestFile = Annotated[
    Path | None, typer.Argument(help="Sources with references. By default, part of the memory.")
]
Methods = Annotated[
    list[str] | None, typer.Option("--method", help="A method, or paste for the best match alone.")
]
Templates = Annotated[list[str] | None, typer.Option("--template", help="For the prompt method.")]
Models = Annotated[list[str] | None, typer.Option("--model", metavar="HUB_ID|FOLDER")]
Others = Annotated[
    list[str] | None,
    typer.Option("--compare", metavar="LABEL=FILE", help="Another engine's output, line by line."),
]


def _comparison(context: typer.Context, options: Options, lines: int) -> "Comparison":
    """From the options that `evaluate` and `rate export` share."""
    from dejadit.evaluation.comparison import Comparison
    from dejadit.evaluation.systems import System, as_compared, combine, default_systems
    from dejadit.memory import resources

    given = context.params
    memories = resources.open_memories(given["memory"], given["source"], given["target"])
    others = [item.partition("=") for item in given["compare"] or ()]
    compare = {label: file for label, _, file in others if label and file}
    if len(compare) < len(others):
        raise DejaditError("Write each --compare as LABEL=FILE, with a label of its own.")
    comparison = Comparison(
        given["test"], memories, given["source"], given["target"], None, compare, lines
    )
    local = replace(options, llm=None, llm_url=None, llm_below=None)
    models = as_compared(given["model"] or (), comparison.languages, local)
    settings = (given["template"] or (), models, local)
    systems = combine(given["method"] or (), *settings)
    systems = systems or default_systems(bool(memories), bool(compare), *settings)
    systems += [System(options.llm, options, next(iter(models), None))] if options.llm else []
    return replace(comparison, systems=systems)


def evaluate(
    context: typer.Context,
    test: TestFile = None,
    source: arguments.Source = None,
    target: arguments.Target = None,
    memory: arguments.Memories = None,
    method: Methods = None,
    template: Templates = None,
    model: Models = None,
    compare: Others = None,
    llm: arguments.Llm = None,
    llm_url: arguments.LlmUrl = None,
    llm_below: arguments.LlmBelow = None,
    threshold: arguments.Threshold = None,
    beam: arguments.BeamWidth = 1,
    device: arguments.DeviceOption = "cpu",
    reuse: Annotated[bool, typer.Option(help="Whether exact matches skip the model.")] = True,
    lines: Annotated[int, typer.Option(help="The most lines to hold out.")] = 500,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Try thresholds and match counts.")
    ] = False,
    sensitive: Annotated[
        Path | None, typer.Option(help="Sentences that must come out right.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="An HTML page to write.")] = None,
    as_json: arguments.Json = False,
) -> None:
    """Score systems side by side. Exits 1 if a sensitive sentence fails."""
    from dejadit.evaluation.tables import tables

    if report and not report.parent.is_dir():
        raise DejaditError(f"Cannot write {report}: its folder does not exist.")
    options = Options(
        beam=beam,
        threshold=threshold,
        reuse=reuse,
        device=device,
        llm=llm,
        llm_url=llm_url,
        llm_below=llm_below,
    )
    found = _comparison(context, options, lines).evaluate(sensitive, sweep)
    if report:
        from dejadit.evaluation.report import write_report

        write_report(found, report)
    if as_json:
        print(console.to_json(found))
    else:
        heading = [f"{found.test}: {found.lines:,} lines"] if found.lines else []
        heading += [f"{found.sensitive_sentences} sensitive sentences"] if sensitive else []
        print(console.visible(f"{'; '.join(heading)}; {found.languages}. {found.verdict()}"))
        for title, rows in tables(found).items():
            print(f"\n{title}")
            console.print_table(rows)
        print("", *(f"{name}: {text}" for name, text in found.signatures.items()), sep="\n")
    raise typer.Exit(1 if found.failures else 0)


@rate.command()
def export(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the sheets.")],
    test: TestFile = None,
    source: arguments.Source = None,
    target: arguments.Target = None,
    memory: arguments.Memories = None,
    method: Methods = None,
    template: Templates = None,
    model: Models = None,
    compare: Others = None,
    raters: Annotated[int, typer.Option(help="How many sheets to write.")] = 3,
    lines: Annotated[int, typer.Option(help="How many lines to sample.")] = 150,
    ending: Annotated[Literal["xlsx", "csv"], typer.Option("--format")] = "xlsx",
) -> None:
    """Write a shuffled sheet for each rater, with the human reference among the systems."""
    from dejadit.evaluation import rating_sheets

    comparison = _comparison(context, Options(), lines)
    print(*rating_sheets.export(comparison, output, raters, lines, ending), sep="\n")
    console.say(f"Keep {output / rating_sheets.KEY_FILE} from the raters: it names the systems.")


@rate.command("import")
def import_sheets(
    sheets: Annotated[list[Path], typer.Argument(help="Filled-in sheets, or their folder.")],
    key: Annotated[
        Path | None, typer.Option(help="By default, key.json beside the sheets.")
    ] = None,
    as_json: arguments.Json = False,
) -> None:
    """Give each system's mean ratings, with intervals, and the agreement between raters."""
    from dejadit.evaluation.ratings import read_ratings

    ratings = read_ratings(sheets, key)
    if as_json:
        print(console.to_json(ratings))
        return
    rows = [
        [system, scale, f"{m.value:.2f}", "{:.2f}–{:.2f}".format(*m.interval), str(m.ratings)]
        for system, means in ratings.means.items()
        for scale, m in means.items()
    ]
    console.print_table([["System", "Scale", "Mean", "95% interval", "Ratings"], *rows])
    print(f"\n{ratings.raters} raters; {ratings.blank} cells left blank.")
    for scale, alpha in ratings.agreement.items():
        shown = "–" if alpha is None else f"{alpha:.2f}"
        print(f"Agreement on {scale} (Krippendorff's alpha): {shown}")
