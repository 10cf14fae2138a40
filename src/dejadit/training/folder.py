"""The output folder: always the best model so far, with the run's own files in `.training`."""

import dataclasses
import shutil
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.models.prepare import trained
from dejadit.models.prepare.checkpoint import read_json
from dejadit.models.prepare.trained import Record, read_record
from dejadit.paths import staged
from dejadit.training.history import History
from dejadit.training.report import report_page
from dejadit.training.vocabularies import write_json

_HISTORY = "history.json"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / ".training"
        self.candidate = self.work / "model"  # The model as it stands, in the folder's own form.
        self.state = self.work / "state.pt"

    def check_free(self, resume: bool) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise DejaditError(f"{self.path} is a file. Name a folder for the model.")
        ours = self.work.is_dir() or (self.path / trained.FILE).exists()
        if ours and not resume:
            raise DejaditError(
                f"{self.path} already holds a training run. Add --resume, or name another folder."
            )
        if not ours and self.path.exists() and any(self.path.iterdir()):
            raise DejaditError(f"{self.path} is not empty. Name a new folder for the model.")

    def check_same(self, record: Record) -> None:
        """A run goes on only with the data and settings that it began with."""
        before = read_record(self.candidate) or read_record(self.path) or record
        old, new = (
            {**dataclasses.asdict(r), **r.settings, "settings": 0} for r in (before, record)
        )
        if changed := [name for name in new if old.get(name) != new[name]]:
            raise DejaditError(
                f"The run in {self.path} began with other settings ({', '.join(changed)}). "
                "Repeat its command with --resume, or name another folder."
            )

    def history(self) -> History | None:
        path = self.path / _HISTORY
        return History.from_fields(read_json(path)) if path.exists() else None

    def publish_model(self) -> None:
        """The config goes last, since a folder without one is no model."""
        for file in sorted(self.candidate.iterdir(), key=lambda file: file.name == "config.json"):
            with staged(self.path / file.name) as scratch:
                shutil.copyfile(file, scratch)

    def publish_history(self, record: Record, history: History) -> None:
        with staged(self.path / "report.html") as scratch:
            scratch.write_text(report_page(record, history), encoding="utf-8")
        with staged(self.path / _HISTORY) as scratch:
            write_json(scratch, dataclasses.asdict(history))

    def tidy(self) -> None:
        for leftover in (self.work, *self.path.glob(".staged-*")):
            shutil.rmtree(leftover, ignore_errors=True)
