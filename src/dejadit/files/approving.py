"""Recording that a person has read machine output, and found it right."""

from collections.abc import Collection
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.files.saving import save
from dejadit.files.translating import FileOptions, FileRun, FileTranslation
from dejadit.formats.documents.base import Mark
from dejadit.paths import StrPath
from dejadit.record.facts import UNAPPROVED, By
from dejadit.record.output import State
from dejadit.text.languages import normalise


def approve(
    translation: StrPath,
    keys: Collection[str] = (),
    lines: Collection[int] = (),
    options: FileOptions | None = None,
    language: str | None = None,
) -> int:
    """All of the file, or only the keys and lines that are named. Returns how many that was."""
    path, run = Path(translation), FileRun()
    lock = run.locks.that_knows(path)
    known = lock.sections.get(lock.name(path), []) if lock and path.is_file() else []
    if not language and len(tags := sorted({each.languages.target for each in known})) > 1:
        raise DejaditError(f"{path} holds {', '.join(tags)}. Choose one with --to.")
    section = (
        lock.section(path, normalise(language or known[0].languages.target))
        if lock and known
        else None
    )
    if not (lock and section):
        raise DejaditError(f"No dejadit.lock knows {path}, so it counts as a person's already.")
    source, languages = lock.path.parent / section.source, section.languages
    how = options or FileOptions()
    file = FileTranslation(
        source, path, languages, FileOptions(False, True, how.source_column, how.target_column), run
    )
    states = file.output.states
    named = {key for state in states for key in (state.slot.key, state.slot.context)}
    for name in (
        *(key for key in keys if key not in named),
        *set(lines) - {s.line for s in states},
    ):
        raise DejaditError(
            f"{path} has no translation {'on line' if name in lines else 'with the key'} {name!r}."
        )
    chosen = [s for s in states if s.slot.key in keys or s.slot.context in keys or s.line in lines]
    count = sum(_approve(file, state, bool(chosen)) for state in chosen or states)
    if waiting := [slot for slot in file.pending if slot.source.text.strip()]:
        raise DejaditError(
            f"{source}, line {waiting[0].line}: this is new or has changed. Translate it first."
        )
    save([file])
    return count


def _approve(file: FileTranslation, state: State, is_named: bool) -> bool:
    """An outdated one is approved if it has been edited since, or if it is named."""
    if not state.target and state.outdated and (is_named or state.outdated.is_edited):
        file.accept(state)
    elif (
        not state.target or state.slot.locked or (state.by not in UNAPPROVED and state.is_reviewed)
    ) or (not is_named and state.by not in UNAPPROVED):
        return False
    assert state.target
    if file.document.has_marks:
        state.slot.fill(state.target, Mark("reviewed", 0, review=False))
    state.by = By.PERSON
    return True
