"""What `sync --check` finds: translations that are missing, stale or broken."""

from collections.abc import Iterator

from dejadit.files.translating import FileTranslation
from dejadit.guards.checker import broken_codes
from dejadit.project.report import Problem
from dejadit.record.output import has_text
from dejadit.text.segment import Segment


def before_a_run(file: FileTranslation, name: str) -> Iterator[Problem]:
    found = [*_waiting(file, name), *broken(file, name)]
    output = file.report.output
    if not (output and output.is_file()):
        yield Problem(name, 0, "missing", "The file does not exist.")
        return
    yield from found
    if any(map(has_text, file.pending)) or file.content() != output.read_bytes():
        gone = [f"The source no longer has {text[:60]!r}." for text in file.output.removed]
        for message in gone or ["Its source has changed, though not in its text."] * (not found):
            yield Problem(name, 0, "stale", message)


def _waiting(file: FileTranslation, name: str) -> Iterator[Problem]:
    for state in map(file.state, filter(has_text, file.pending)):
        text = repr(state.slot.source.text[:60])
        if state.outdated:
            yield Problem(name, state.line, "stale", f"Its source has changed to {text}.")
        elif not state.target:
            yield Problem(name, 0, "missing", f"{text} is not translated.")


def broken(file: FileTranslation, name: str) -> Iterator[Problem]:
    """A person may add a link or drop emphasis in a page, so only its placeholders count."""
    is_page = not (file.document.bilingual or file.document.merge)
    for state in file.output.states:
        if state.target and state.target.text.strip() and not state.slot.locked:
            texts = (Segment(s.text) if is_page else s for s in (state.slot.source, state.target))
            for message in broken_codes(next(texts), next(texts), file.languages, file.run.keep):
                yield Problem(name, state.line, "broken", message)
