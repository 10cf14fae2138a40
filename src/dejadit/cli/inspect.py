"""`dejadit check` and `dejadit analyze`, which read files and change nothing."""

import functools
from pathlib import Path
from typing import Annotated

import typer

from dejadit.cli import arguments, console
from dejadit.options import Options


def check(
    files: Annotated[
        list[Path], typer.Argument(help="Bilingual files, or a source and its translation.")
    ],
    source: arguments.Source = None,
    target: arguments.Target = None,
    memory: arguments.Memories = None,
    glossary: arguments.Glossaries = None,
    formality: arguments.FormalityOption = "auto",
    sensitive: arguments.Sensitive = None,
    keep: arguments.Keep = None,
    as_json: arguments.Json = False,
) -> None:
    """Check codes, numbers, terms, address, negation and completeness. Exits 1 on a fault."""
    from dejadit.files.checking import check_file
    from dejadit.files.planning import find_inputs
    from dejadit.formats.pairing import pair_up
    from dejadit.formats.sensitive import read_rules
    from dejadit.guards.checker import Checker
    from dejadit.memory import resources
    from dejadit.memory.importing import declared_languages
    from dejadit.memory.memory import form_in_use
    from dejadit.text.terms import TermFinder

    rules, findings = read_rules(sensitive) if sensitive else [], []
    checkers: dict[object, Checker] = {}
    for path, translation in pair_up([item.path for item in find_inputs(files)]):
        first, second = declared_languages([path, *filter(None, [translation])], source, target)
        ((pair, memories, glossaries),) = resources.resources(first, [second], memory, glossary)
        if pair not in checkers:
            habits = TermFinder([each.terms() for each in memories], pair)
            form = functools.cache(functools.partial(form_in_use, formality, memories))
            checkers[pair] = Checker(
                pair,
                TermFinder(glossaries, pair),
                rules,
                form,
                habits,
                Options(keep=tuple(keep or ())).keep,
            )
        findings += check_file(path, checkers[pair], translation)
    for finding in findings:
        line = f"{finding.file}:{finding.line}: {finding.check}: {finding.message}"
        print(console.to_json(finding) if as_json else console.visible(line))
    console.say(f"Faults: {len(findings):,}.")
    raise typer.Exit(1 if findings else 0)


def analyze(
    files: Annotated[list[Path], typer.Argument(help="Files or folders.")],
    memory: arguments.Memories = None,
    source: arguments.Source = None,
    target: arguments.Target = None,
    source_column: arguments.SourceColumn = None,
    target_column: arguments.TargetColumn = None,
    as_json: arguments.Json = False,
) -> None:
    """Count words by match band and repetition."""
    from dejadit.files.counting import BANDS, WordCounter
    from dejadit.files.planning import declared_languages, find_inputs
    from dejadit.formats import bilingual, documents
    from dejadit.formats.documents.base import ReadOptions
    from dejadit.memory import resources

    paths, columns = [item.path for item in find_inputs(files)], (source_column, target_column)
    declared = declared_languages(paths[0], *columns)
    ((pair, memories, _),) = resources.resources(
        source or declared[0], [target or declared[1]], memory, None
    )
    counter, counts = WordCounter(memories, pair), {}
    for path in paths:
        document = documents.read(ReadOptions(path, *pair, columns))
        bilingual.check_languages(path, document.languages, pair)
        counts[str(path)] = counter.count(document.slots)
    if as_json:
        for name, bands in counts.items():
            print(console.to_json({"file": name, "bands": bands}))
        return
    words = {name: [bands[band].words for band in BANDS] for name, bands in counts.items()}
    words["total"] = list(map(sum, zip(*words.values(), strict=True)))
    rows = [[name, *(f"{n:,}" for n in (*row, sum(row)))] for name, row in words.items()]
    console.print_table([["Words in", *BANDS, "all"], *rows])
