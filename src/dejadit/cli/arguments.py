"""Options that several commands share, and what they name."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dejadit.errors import DejaditError

if TYPE_CHECKING:
    from dejadit import Memory

Source = Annotated[str | None, typer.Option("--from", metavar="LANG", help="The source language.")]
Target = Annotated[str | None, typer.Option("--to", metavar="LANG", help="The target language.")]
Json = Annotated[bool, typer.Option("--json", help="Write one JSON object a line.")]
Beam = Annotated[int, typer.Option(help="The beam's width; 1 is greedy search.")]
Threshold = Annotated[
    float | None, typer.Option(metavar="SCORE", help="The lowest fuzzy score to use, from 0 to 1.")
]
ModelName = Annotated[
    str | None,
    typer.Option("--model", metavar="HUB_ID|FOLDER", help="By default, the pair's best model."),
]
Memories = Annotated[
    list[str] | None,
    typer.Option("--memory", metavar="NAME|FILE", help="Repeat it for several, the first on top."),
]


def open_memory(name: str, source: str | None = None, target: str | None = None) -> "Memory":
    """A stored memory, or else a file. This never creates a stored one."""
    from dejadit import Memory, formats

    path = Path(name)
    if formats.is_memory_file(path) and name not in [info.name for info in Memory.all()]:
        return Memory.from_file(path, source, target)
    memory = Memory.open(name)
    memory.check_languages(source, target)
    return memory


def open_memories(
    names: Sequence[str] | None, source: str | None, target: str | None
) -> list["Memory"]:
    """The first supplies the languages for the others, where the user did not."""
    memories = []
    for name in names or ():
        memories.append(open_memory(name, source, target))
        source, target = source or memories[0].source, target or memories[0].target
    return memories


def languages(
    source: str | None, target: str | None, memories: Sequence["Memory"] = ()
) -> tuple[str, str]:
    if memories:
        return source or memories[0].source, target or memories[0].target
    if not (source and target):
        raise DejaditError("Say which languages to translate between, with --from and --to.")
    return source, target
