"""What becomes of a translation whose source has changed."""

from collections.abc import Callable, Iterator, Sequence

from dejadit.files import history
from dejadit.files.translating import FileTranslation
from dejadit.formats.documents.base import ReadOptions
from dejadit.formats.entry import Entry
from dejadit.record.output import Outdated
from dejadit.text.aligning.aligner import Scorer
from dejadit.text.segment import Segment

_CLEARLY = 2.0  # In log-probability.


def old_pairs(files: Sequence[FileTranslation], scorer: Callable[[], Scorer | None]) -> list[Entry]:
    """To serve as matches. An edit that translates the new source is accepted instead."""
    found = (entry for file in files if file.pending for entry in _pairs(file, scorer))
    return [entry for entry in found if not entry.fault()]


def _pairs(file: FileTranslation, scorer: Callable[[], Scorer | None]) -> Iterator[Entry]:
    states = [state for state in file.output.states if state.outdated and not state.target]
    every = [*file.output.others, *(state.outdated for state in states if state.outdated)]
    wanted = {each.source for each in every if isinstance(each.source, str)} - {"-"}
    texts = (
        history.earlier_texts(ReadOptions(file.report.source, *file.languages), wanted)
        if wanted
        else {}
    )

    def source_of(each: Outdated) -> str:
        return texts.get(each.source, "") if isinstance(each.source, str) else each.source.text

    for state in states:
        each = state.outdated
        if each and each.is_edited and source_of(each) and (score := scorer()):
            old, new = score(
                [(text, each.target.text) for text in (source_of(each), state.slot.source.text)]
            )
            if new > max(old, 0) + _CLEARLY:
                every.remove(each)
                file.accept(state)
    for each in every:
        yield Entry(Segment(source_of(each)), Segment(each.target.text))
