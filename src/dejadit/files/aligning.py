"""Making a memory's file from old translations."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dejadit import formats, paths
from dejadit.errors import DejaditError
from dejadit.formats.entry import Entry, Skipped
from dejadit.formats.pairing import pair_folders
from dejadit.record.aligning import aligned
from dejadit.text.aligning.aligner import Scorer
from dejadit.text.languages import Languages


@dataclass
class Alignment:
    languages: Languages
    pairs: list[Entry] = field(default_factory=list)
    skipped: list[Skipped] = field(
        default_factory=list
    )  # The source's sentences that are left out.
    unpaired: Sequence[Path] = ()  # Files that only one of two folders has.

    def export(self, file: paths.StrPath) -> None:
        """Write TMX or TSV, as the name's ending says."""
        writer = formats.memory_writer(Path(file))
        with paths.staged(Path(file)) as scratch:
            writer.write(scratch, self.languages, lambda: self.pairs)


def align(
    source: Path, translation: Path, languages: Languages, scorer: Scorer | None
) -> Alignment:
    if source.is_dir() != translation.is_dir():
        raise DejaditError(f"Name two files or two folders, not {source} and {translation}.")
    files, alone = (
        pair_folders(source, translation) if source.is_dir() else ([(source, translation)], [])
    )
    found = Alignment(languages, unpaired=alone)
    for pair in files:
        for item in aligned(*pair, languages, scorer, in_parts=True):
            if isinstance(item, Skipped):
                found.skipped.append(item)
            elif fault := item.fault():
                found.skipped.append(Skipped(str(pair[0]), item.line, fault))
            else:
                found.pairs.append(item)
    return found
