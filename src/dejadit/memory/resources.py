"""From the names that a user gives to the memories and glossaries that serve each language."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from dejadit import formats
from dejadit.errors import DejaditError
from dejadit.memory.glossary import Glossary
from dejadit.memory.memory import Memory
from dejadit.text.languages import Languages, normalise

_T = TypeVar("_T")


def is_file(name: str) -> bool:
    """A stored memory's name wins over a file's."""
    return formats.is_memory_file(Path(name)) and name not in [info.name for info in Memory.all()]


def open_memory(name: str, source: str | None = None, target: str | None = None) -> Memory:
    """A stored memory, or else a file. This never creates a stored one."""
    if is_file(name):
        return Memory.from_file(name, source, target)
    return Memory.open(name).facing(source, target)


def open_memories(
    names: Sequence[str] | None, source: str | None, target: str | None
) -> list[Memory]:
    """The first supplies the languages for the others, where the user did not."""
    memories = []
    for name in names or ():
        memories.append(open_memory(name, source, target))
        source, target = source or memories[0].source, target or memories[0].target
    return memories


def languages(
    source: str | None, target: str | None, memories: Sequence[Memory] = ()
) -> tuple[str, str]:
    if memories:
        return source or memories[0].source, target or memories[0].target
    if not (source and target):
        raise DejaditError("Say which languages to translate between, with --from and --to.")
    return source, target


def resources(
    source: str | None,
    targets: Sequence[str | None],
    memory_names: Sequence[str] | None,
    glossary_names: Sequence[str] | None,
) -> list[tuple[Languages, list[Memory], list[Glossary]]]:
    """For each target, the memories and glossaries that serve it. Each must serve one at least."""
    if len(targets) == 1:
        memories = open_memories(memory_names, source, targets[0])
        pair = Languages(*map(normalise, languages(source, targets[0], memories)))
        return [(pair, memories, [Glossary.of(name, pair) for name in glossary_names or ()])]
    pairs = [Languages(*map(normalise, languages(source, target))) for target in targets]
    by_memory = [_where_it_serves(pairs, partial(_open_for, name)) for name in memory_names or ()]
    by_glossary = [
        _where_it_serves(pairs, partial(Glossary.of, name)) for name in glossary_names or ()
    ]
    return [
        (
            pair,
            [m[pair] for m in by_memory if pair in m],
            [g[pair] for g in by_glossary if pair in g],
        )
        for pair in pairs
    ]


def _open_for(name: str, pair: Languages) -> Memory:
    path = Path(name)
    # A table with no header would pass for any pair of languages.
    if (
        path.is_file()
        and formats.is_memory_file(path)
        and not any(formats.memory_reader(path).languages(path))
    ):
        raise DejaditError(f"{path} does not say its languages. Import it, to use it with several.")
    return open_memory(name, *pair)


def _where_it_serves(
    pairs: Sequence[Languages], open_: Callable[[Languages], _T]
) -> dict[Languages, _T]:
    found, errors = {}, []
    for pair in pairs:
        try:
            found[pair] = open_(pair)
        except DejaditError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found
