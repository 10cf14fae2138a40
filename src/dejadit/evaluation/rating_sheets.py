"""Blind sheets for human raters, and the key that says which system wrote each row."""

import json
import random
import secrets
from collections import defaultdict
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.evaluation.comparison import Comparison
from dejadit.formats import spreadsheet, table
from dejadit.paths import staged

KEY_FILE = "key.json"
REFERENCE = "reference"
SCALES = {
    "adequacy": "4 all of the meaning, 3 most, 2 little, 1 none",
    "fluency": "4 flawless, 3 good, 2 disfluent, 1 incomprehensible",
}


def export(
    comparison: Comparison, folder: Path, raters: int, lines: int, ending: str
) -> list[Path]:
    """Every rater gets the same lines, in an order and under row ids of their own."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DejaditError(f"{folder} is not empty, and may hold ratings. Choose a new folder.")
    if min(raters, lines) < 1 or REFERENCE in comparison.compare:
        raise DejaditError(f"Ask for at least one rater and line, and no label {REFERENCE!r}.")
    available = range(len(comparison.test_set.sources))
    chosen = random.Random(0).sample(available, min(lines, len(available)))
    test = comparison.test_set.only(chosen)
    outputs = {run.label: run.outputs for run in comparison.runs(chosen)}
    outputs[REFERENCE] = test.references
    # Systems that agree share a row, so that a rater is not asked the same thing twice.
    items: dict[tuple[int, str], list[str]] = defaultdict(list)
    for label, texts in outputs.items():
        for line, text in enumerate(texts):
            items[line, text].append(label)
    key, names = {}, [f"rater-{number}" for number in range(1, raters + 1)]
    with staged(folder) as scratch:
        scratch.mkdir()
        for rater in names:
            rows = [["id", "source", "translation", *(f"{n} ({s})" for n, s in SCALES.items())]]
            for line, text in random.sample(list(items), len(items)):
                row_id = "r" + secrets.token_hex(6)  # A letter first, or it may turn into a number.
                key[row_id] = {"rater": rater, "line": chosen[line], "systems": items[line, text]}
                rows.append([row_id, test.sources[line], text, "", ""])
            write = spreadsheet.write_rating_sheet if ending == "xlsx" else table.write_csv
            write(scratch / f"{rater}.{ending}", rows)
        (scratch / KEY_FILE).write_text(json.dumps({"version": 1, "rows": key}))
    return [folder / f"{rater}.{ending}" for rater in names]
