"""`dejadit translate`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from dejadit.cli import arguments, console
from dejadit.options import MethodName, Options, TemplateName
from dejadit.paths import staged

if TYPE_CHECKING:
    from dejadit import Translator


def translate(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Text files. With none, standard input is read.")
    ] = None,
    source: arguments.Source = None,
    target: arguments.Target = None,
    memory: arguments.Memories = None,
    model: arguments.ModelName = None,
    method: Annotated[MethodName, typer.Option(help="How to use the memory.")] = "auto",
    template: Annotated[
        TemplateName, typer.Option(help="How a prompt is joined.")
    ] = Options.template,
    threshold: arguments.Threshold = None,
    beam: arguments.Beam = 1,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write.")
    ] = None,
    as_json: arguments.Json = False,
) -> None:
    """Translate text, one line out for each line in."""
    from dejadit import Translator
    from dejadit.cli.stdin import line_batches
    from dejadit.formats import plain_text

    options = Options(method=method, beam=beam, template=template, threshold=threshold)
    for file in files or ():
        plain_text.check_distinct(file, output)
    batches = [plain_text.read_lines(file) for file in files] if files else line_batches()
    memories = arguments.open_memories(memory, source, target)
    source, target = arguments.languages(source, target, memories)
    translator = Translator(source, target, memory=memories, model=model, options=options)
    with _open_output(output) as stream:
        _translate_lines(translator, batches, stream, as_json)


def _translate_lines(
    translator: "Translator", batches: Iterable[list[str]], stream: TextIO, as_json: bool
) -> None:
    from dejadit.formats import plain_text

    number = 0
    for lines in batches:
        results = translator.translate_batch([line.rstrip("\r\n") for line in lines])
        for line, result in zip(lines, results, strict=True):
            number += 1
            if as_json:
                stream.write(console.to_json(result) + "\n")
                continue
            stream.write(plain_text.as_line(result.target, line, last_ending="\n"))
            for warning in result.warnings:
                console.say(f"Line {number}: {warning}")
        stream.flush()


@contextmanager
def _open_output(path: Path | None) -> Iterator[TextIO]:
    with ExitStack() as stack:
        if path is None:
            yield sys.stdout
        else:
            scratch = stack.enter_context(staged(path))
            yield stack.enter_context(scratch.open("w", encoding="utf-8", newline=""))
