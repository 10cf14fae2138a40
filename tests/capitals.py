"""Runs over files with a stand-in translator that writes in capitals, so that results are exact."""

from dejadit import FileOptions, Match, Result
from dejadit.files.saving import save
from dejadit.files.translating import FileTranslation
from dejadit.text import markup, placeholders
from dejadit.text.languages import Languages
from dejadit.text.segment import build


def capitals(segment):
    parts = markup.lift_tags(segment).parts()
    return markup.lower_tags(
        build(placeholders.upper(p) if isinstance(p, str) else p for p in parts)
    )


def fill(file):
    for slot in file.pending:
        target, match = capitals(slot.source), Match(1, "a <b>", "c", 0.86)
        file.fill(
            slot, Result(slot.source.text, target.text, "adapted", 0.5, [match], [], target.codes)
        )


def run(source, output, languages=("en", "de"), **options):
    file = FileTranslation(source, output, Languages(*languages), FileOptions(**options))
    fill(file)
    save([file])
    return file


def sync_in_capitals(monkeypatch):
    """Returns a list, which gains each source that `sync` translates."""
    asked = []

    def translate(config, files, others):
        for file in files:
            asked.extend(slot.source.text for slot in file.pending if slot.source.text.strip())
            fill(file)

    monkeypatch.setattr("dejadit.project.learning.translate", translate)
    return asked
