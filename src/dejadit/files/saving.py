"""Writing outputs together with their record, so that a run may be killed at any moment."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dejadit import paths
from dejadit.files import history
from dejadit.files.translating import FileTranslation
from dejadit.record.lock import Lock, Section


class _Pending(NamedTuple):
    path: Path
    content: bytes
    sections: list[Section]  # The last one is the new one.


def save(
    files: Sequence[FileTranslation],
    finish: Callable[[FileTranslation, Section, bytes], None] = lambda *_: None,
) -> list[FileTranslation]:
    """Returns those whose content has changed. `finish` may add stamps to a file's section.

    While the outputs are being written, the lock has both their old and their new sections.
    """
    by_lock: dict[Lock, list[_Pending]] = defaultdict(list)
    forgotten: dict[Lock, list[str]] = defaultdict(list)
    changed = []
    for file, content in [(file, file.content()) for file in files]:
        source, output = file.report.source, file.report.output
        assert output
        if output.is_char_device() or output.is_fifo():
            output.write_bytes(content)
            continue
        lock, old = file.run.locks.for_writing(source, output), file.output.record.section
        section = Section(lock.name(output), lock.name(source), file.languages)
        section.lines, section.stamps = (
            [f.line() for f in file.output.facts(content)],
            file.stamps(),
        )
        finish(file, section, content)
        is_same = output.is_file() and output.read_bytes() == content
        changed += [file] * (not is_same)
        earlier = [replace(old, output=section.output)] if old else []
        by_lock[lock].append(
            _Pending(output, content, [section] if is_same else [*earlier, section])
        )
        if old and old.output != section.output and not (lock.path.parent / old.output).exists():
            forgotten[lock].append(old.output)
        history.remember(source, file.document)
    due = {file.report.output for file in changed}
    for lock, pending in by_lock.items():
        for each in pending:
            each.path.parent.mkdir(parents=True, exist_ok=True)
        if any(each.path in due for each in pending):
            lock.update([section for each in pending for section in each.sections])
        for each in (each for each in pending if each.path in due):
            with paths.staged(each.path) as scratch:
                scratch.write_bytes(each.content)
        lock.update([each.sections[-1] for each in pending], forgotten[lock])
    return changed
