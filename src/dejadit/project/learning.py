"""Translating a project's files, with its own human translations as the first memory."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from dejadit.files.translating import FileTranslation
from dejadit.formats.entry import Entry
from dejadit.memory.memory import Memory
from dejadit.memory.resources import resources
from dejadit.project.config import Config
from dejadit.record.facts import By
from dejadit.translator import Translator


def translate(
    config: Config, files: Sequence[FileTranslation], others: Iterable[FileTranslation]
) -> None:
    """`others` are the language's files that are up to date."""
    languages = files[0].languages
    given = resources(config.source, config.targets, config.memories, config.glossaries)
    memories, glossaries = next((m, g) for pair, m, g in given if pair == languages)
    if entries := list(_human_pairs(itertools.chain(others, files))):
        scope = f"file:{config.folder!a}"
        memories.insert(0, Memory.from_entries("project", languages, entries, scope))
    Translator(
        *languages,
        memory=memories,
        glossary=glossaries,
        model=(lambda: config.models) if config.models else None,
        options=config.options,
        sensitive=config.sensitive,
    ).translate_files(files)


def _human_pairs(files: Iterable[FileTranslation]) -> Iterator[Entry]:
    """A copy of its source is left out, since it is more often untranslated than right."""
    for file in files:
        for state in (s for s in file.output.states if s.is_approved and s.by is not By.MEMORY):
            assert state.target
            entry = Entry(state.slot.source, state.target, state.slot.context)
            is_copy = entry.source.text == entry.target.text and " " in entry.source.text.strip()
            if not (entry.fault() or is_copy):
                yield entry
