"""`dejadit init`, `sync` and `approve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import dejadit
from dejadit.cli import arguments, console

if TYPE_CHECKING:
    from dejadit.project.report import FileChange, SyncReport

_SHOWN, _PROBLEMS_SHOWN = 10, 50


def init(
    source: Annotated[
        str, typer.Option("--from", metavar="LANG", help="The source language.")
    ] = "en",
    target: Annotated[str, typer.Option("--to", help="By default, those that have files.")] = "",
) -> None:
    """Write dejadit.toml from the files in this folder."""
    path = dejadit.init(".", source, [tag.strip() for tag in target.split(",") if tag.strip()])
    text = path.read_text(encoding="utf-8")
    print(text, end="")
    step = "List the target languages in it" if "targets = []" in text else "Check it"
    console.say(f"Wrote {path}. {step}, and run `dejadit sync`.")


def sync(
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Write nothing. Exit 1 if anything is missing, stale or broken."
        ),
    ] = False,
    redo_drafts: arguments.RedoDrafts = False,
    llm: arguments.Llm = None,
    llm_url: arguments.LlmUrl = None,
    llm_below: arguments.LlmBelow = None,
    as_json: arguments.Json = False,
) -> None:
    """Bring every translation that dejadit.toml names up to date."""
    given = {"llm": llm, "llm_url": llm_url, "llm_below": llm_below}
    report = dejadit.sync(
        ".", check, redo_drafts, **{k: v for k, v in given.items() if v is not None}
    )
    if as_json:
        print(console.to_json(report))
    else:
        _print(report)
    for note in report.notes:
        console.say(note)
    changed = (
        "" if check else f" Changed: {len(report.changes):,}. To review: {len(report.review):,}."
    )
    console.say(f"Files: {report.files:,}.{changed} Problems: {len(report.problems):,}.")
    raise typer.Exit(1 if check and report.problems else 0)


def _print(report: "SyncReport") -> None:
    lines = [f"{change.file}: {_describe(change)}" for change in report.changes]
    lines += ["", "Review these first:"] * bool(report.review)
    for each in report.review[:_SHOWN]:
        place = f"{each.file}, {each.key}" if each.key else each.file
        lines += [
            f"  {each.confidence:.2f}  {place}",
            *(" " * 8 + t for t in (each.source, each.target)),
        ]
        lines += [f"        Warning: {warning}" for warning in each.warnings]
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        line = f":{problem.line}" if problem.line else ""
        lines.append(f"{problem.file}{line}: {problem.kind}: {problem.message}")
    for line in lines:
        print(console.visible(line))


def _describe(change: "FileChange") -> str:
    counts = {"new": change.new, "translated again": change.redone, "moved": change.moved}
    parts = [f"{count:,} {name}" for name, count in counts.items() if count]
    if removed := [repr(name[:30]) for name in change.removed]:
        parts.append(
            f"{len(removed):,} removed ({', '.join(removed[:3] + ['…'] * (len(removed) > 3))})"
        )
    return "deleted" if change.is_deleted else ", ".join(parts) or "follows its source's layout"


def approve(
    files: Annotated[list[Path], typer.Argument(help="Translated files.")],
    key: Annotated[list[str] | None, typer.Option(help="Only this message. Repeat it.")] = None,
    line: Annotated[
        list[int] | None, typer.Option(help="Only the one on this line. Repeat it.")
    ] = None,
    target: arguments.Target = None,
    source_column: arguments.SourceColumn = None,
    target_column: arguments.TargetColumn = None,
) -> None:
    """Record that a person has read the machine's translations, and found them right."""
    options = dejadit.FileOptions(source_column=source_column, target_column=target_column)
    count = sum(dejadit.approve(file, key or (), line or (), options, target) for file in files)
    console.say(f"Approved: {count:,}.")
