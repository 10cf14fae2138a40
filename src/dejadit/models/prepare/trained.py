"""The record that marks a folder as made by `dejadit train`."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dejadit.errors import DejaditError, damaged
from dejadit.models.prepare.checkpoint import read_json

FORMAT = 1  # Every earlier format must keep opening.
FILE = "training.json"
SECOND_ENCODER = "matches."  # Before the names of rat-sep's other encoder's weights.


@dataclass(frozen=True)
class Record:
    architecture: str
    source: str
    target: str
    matches: int  # For each sentence; 0 for a model that takes none.
    base: str | None
    settings: dict[str, Any]  # How it was trained. Translating reads none of this.
    format: int = FORMAT

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=2, ensure_ascii=False) + "\n"


def read_record(folder: Path) -> Record | None:
    if not (folder / FILE).exists():
        return None
    fields = read_json(folder / FILE)
    if fields.get("format") not in range(1, FORMAT + 1):
        raise DejaditError(
            f"The model {folder} has format {fields.get('format')}, from a newer dejadit. "
            "Upgrade dejadit to use it."
        )
    try:
        return Record(**fields)
    except TypeError as error:
        raise damaged(folder / FILE, error) from error
