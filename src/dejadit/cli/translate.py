"""`dejadit translate` and `dejadit merge`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from dejadit.cli import arguments, console
from dejadit.errors import DejaditError, needs_extra
from dejadit.options import MethodName, Options, TemplateName
from dejadit.paths import staged

if TYPE_CHECKING:
    from dejadit import Translator
    from dejadit.files.translating import FileOptions, FileTranslation

_WARNINGS_SHOWN = 20
InPlace = Annotated[bool, typer.Option("--in-place", help="Write a bilingual file over itself.")]


def translate(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files or folders. With none, standard input.")
    ] = None,
    source: arguments.Source = None,
    target: Annotated[
        str | None, typer.Option("--to", help="One language, or several: de,fr.")
    ] = None,
    memory: arguments.Memories = None,
    glossary: arguments.Glossaries = None,
    model: arguments.ModelName = None,
    llm: arguments.Llm = None,
    llm_url: arguments.LlmUrl = None,
    llm_below: arguments.LlmBelow = None,
    method: Annotated[MethodName, typer.Option(help="How to use the memory.")] = "auto",
    template: Annotated[
        TemplateName, typer.Option(help="How a prompt is joined.")
    ] = Options.template,
    threshold: arguments.Threshold = None,
    formality: arguments.FormalityOption = "auto",
    beam: arguments.BeamWidth = 1,
    device: arguments.DeviceOption = "cpu",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS|local", help="Spread it over a Ray cluster.")
    ] = None,
    sensitive: arguments.Sensitive = None,
    keep: arguments.Keep = None,
    keys: Annotated[
        list[str] | None, typer.Option("--key", metavar="GLOB", help="Only these messages.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="A file, a folder or a pattern: {lang}/{name}"),
    ] = None,
    retranslate: Annotated[
        bool, typer.Option("--retranslate", help="Replace what is translated.")
    ] = False,
    redo_drafts: arguments.RedoDrafts = False,
    in_place: InPlace = False,
    source_column: arguments.SourceColumn = None,
    target_column: arguments.TargetColumn = None,
    as_json: arguments.Json = False,
) -> None:
    """Translate files, or standard input line by line."""
    from dejadit.files.planning import declared_languages, find_inputs, plan_outputs
    from dejadit.memory import resources

    options = Options(
        method=method,
        beam=beam,
        template=template,
        threshold=threshold,
        device=device,
        formality=formality,
        keep=tuple(keep or ()),
        llm=llm,
        llm_url=llm_url,
        llm_below=llm_below,
    )
    inputs = find_inputs(files or [])
    targets: Sequence[str | None] = [tag.strip() for tag in target.split(",")] if target else [None]
    if len(targets) > 1 and not (inputs and (in_place or (output and "{lang" in output))):
        raise DejaditError("For several languages, give files, and an -o that has {lang} in it.")
    if inputs and not (source and target):
        declared = declared_languages(inputs[0].path, source_column, target_column)
        source, targets = source or declared[0], targets if target else [declared[1]]
    stdout = sys.stdout
    with _translators(ray) as new:
        given = {"model": model, "options": options, "sensitive": sensitive}
        translators = [
            new(*pair, memory=memories, glossary=terms, **given)
            for pair, memories, terms in resources.resources(source, targets, memory, glossary)
        ]
        if inputs:
            from dejadit.files.translating import FileOptions

            how = FileOptions(
                retranslate, in_place, source_column, target_column, redo_drafts, tuple(keys or ())
            )
            languages = [translator.languages.target for translator in translators]
            plans = plan_outputs(files or [], inputs, output, languages, in_place, as_json)
            # In place, each language goes on in what the one before has written.
            for part in (
                [slice(n, n + 1) for n in range(len(plans))] if not output else [slice(None)]
            ):
                _translate_files(translators[part], plans[part], how, as_json, stdout)
        else:
            with _open_output(output, stdout) as stream:
                _translate_lines(translators[0], stream, as_json, all_at_once=bool(ray))
        stdout.flush()


def _translators(ray: str | None) -> AbstractContextManager[Callable[..., "Translator"]]:
    if ray is None:
        from dejadit import Translator

        return nullcontext(Translator)
    sys.stdout = sys.stderr  # Ray prints its messages there, even as the process exits.
    with needs_extra("ray", "--ray"):
        from dejadit.cluster.connection import connect

        connect(ray)
        from dejadit.cluster.translator import resumable
    return resumable()


def _translate_lines(
    translator: "Translator", stream: TextIO, as_json: bool, all_at_once: bool
) -> None:
    from dejadit.cli.stdin import line_batches
    from dejadit.formats.plain_text import on_one_line

    number = 0
    batches = line_batches()
    for lines in [[line for batch in batches for line in batch]] if all_at_once else batches:
        results = translator.translate_batch([line.rstrip("\r\n") for line in lines])
        for line, result in zip(lines, results, strict=True):
            number += 1
            if as_json:
                stream.write(console.to_json(result) + "\n")
                continue
            stream.write(on_one_line(result.target) + (line[len(result.source) :] or "\n"))
            for warning in result.warnings:
                console.say(f"Line {number}: {warning}")
        stream.flush()


@contextmanager
def _open_output(path: str | None, stdout: TextIO) -> Iterator[TextIO]:
    with ExitStack() as stack:
        if path is None:
            yield stdout
        else:
            scratch = stack.enter_context(staged(Path(path)))
            yield stack.enter_context(scratch.open("w", encoding="utf-8", newline=""))


def _translate_files(
    translators: Sequence["Translator"],
    plans: Sequence[Sequence[tuple[Path, Path | None]]],
    how: "FileOptions",
    as_json: bool,
    stdout: TextIO,
) -> None:
    """Every file is read, and every output named, before any is translated or written."""
    from dejadit.files.saving import save
    from dejadit.files.translating import FileTranslation
    from dejadit.record.lock import Locks

    locks = Locks()
    runs = [
        translator.file_run(locks, (path for path, _ in plans[0])) for translator in translators
    ]
    planned = [
        [FileTranslation(*pair, t.languages, how, run) for pair in plan]
        for t, run, plan in zip(translators, runs, plans, strict=True)
    ]
    for translator, own in zip(translators, planned, strict=True):
        translator.translate_files(own)
        save([file for file in own if file.report.output])
        for file in own:
            if not (file.report.output or as_json):
                stdout.buffer.write(file.content())
            for _, result in file.report.results if as_json else ():
                print(console.to_json(result), file=stdout)
    _summarise([file for own in planned for file in own], as_json)


def _summarise(planned: Sequence["FileTranslation"], as_json: bool) -> None:
    results = [
        (file.report.source, *item)
        for file in planned
        for item in file.report.results
        if item[1].source.strip()
    ]
    warnings = [
        f"{path}:{line}: {text}" for path, line, result in results for text in result.warnings
    ]
    for note in dict.fromkeys(note for file in planned for note in file.report.notes):
        console.say(note)
    for warning in () if as_json else warnings[:_WARNINGS_SHOWN]:
        console.say(warning)
    origins = Counter(result.origin for *_, result in results)
    repeats = len(results) - len({(result.source, result.target) for *_, result in results})
    kept = sum(file.report.kept for file in planned)
    console.say(
        f"Files: {len(planned):,}. Translated: {len(results):,} ({origins['exact']:,} exact, "
        f"{origins['adapted']:,} adapted, {origins['plain']:,} plain; "
        f"{repeats:,} of them repeats). Kept: {kept:,}. Warnings: {len(warnings):,}."
    )


def merge(
    file: Annotated[Path, typer.Argument(help="The file that was sent for review.")],
    review: Annotated[Path, typer.Argument(help="The XLIFF file that came back.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace what a person wrote into the output.")
    ] = False,
    in_place: InPlace = False,
    source_column: arguments.SourceColumn = None,
    target_column: arguments.TargetColumn = None,
) -> None:
    """Put a reviewed XLIFF file's translations into the file that it was made from."""
    from dejadit.files.review import merge_review
    from dejadit.files.translating import FileOptions

    options = FileOptions(overwrite, in_place, source_column, target_column)
    report = merge_review(file, review, output, options)
    for line in report.kept:
        console.say(f"{output}:{line}: a person's text stays, though the review has another.")
    console.say(f"Merged: {report.merged:,}. With no translation that fits: {report.unmatched:,}.")
