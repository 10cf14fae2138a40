"""Reading filled-in sheets: means, intervals and agreement between raters."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dejadit.errors import DejaditError
from dejadit.evaluation import bootstrap
from dejadit.evaluation.rating_sheets import KEY_FILE, SCALES
from dejadit.formats import table
from dejadit.formats.reading import reading

_HEADINGS = {"id": re.compile("id"), **{name: re.compile(rf"{name}\b.*") for name in SCALES}}
_LEVEL = re.compile(r"([1-4])(?:[.,]0*)?")
_LEVELS = 4


class _Rating(NamedTuple):
    scale: str
    rater: str
    line: int
    systems: tuple[str, ...]


@dataclass(frozen=True)
class Mean:
    value: float
    interval: bootstrap.Interval  # 95%, resampling lines.
    ratings: int


@dataclass(frozen=True)
class Ratings:
    raters: int
    blank: int  # Cells that were left empty.
    means: dict[str, dict[str, Mean]]  # By system, then by scale.
    agreement: dict[str, float | None]  # Krippendorff's ordinal alpha, by scale.


def read_ratings(paths: Sequence[Path], key_file: Path | None = None) -> Ratings:
    """`paths` are sheets, or folders of them. The key lies beside the first, unless it is named."""
    sheets = [
        sheet
        for path in paths
        for sheet in (
            sorted(filter(table.is_table, path.glob("[!.~]*"))) if path.is_dir() else [path]
        )
    ]
    key = _read_key(key_file or (paths[0] if paths[0].is_dir() else paths[0].parent) / KEY_FILE)
    levels: dict[_Rating, int] = {}
    for sheet in sheets:
        for line, rating, level in _read_sheet(sheet, key):
            if level and levels.get(rating, 0) not in (0, level):
                raise DejaditError(f"{sheet}, line {line}: this row was rated differently before.")
            levels[rating] = level or levels.get(rating, 0)
    given = {rating: level for rating, level in levels.items() if level}
    if not given:
        raise DejaditError("The sheets hold no ratings yet. Fill in adequacy and fluency, 1 to 4.")
    return _summarise(given, len(levels) - len(given))


def _read_key(path: Path) -> dict[str, Any]:
    with reading(path):
        try:
            return dict(json.loads(path.read_bytes())["rows"])
        except (ValueError, KeyError, TypeError) as error:
            raise DejaditError(f"{path} is not the key that `rate export` wrote.") from error


def _read_sheet(path: Path, key: dict[str, Any]) -> Iterator[tuple[int, _Rating, int]]:
    rows = table.read_rows(path)
    headers = (table.find_columns(cells, _HEADINGS) for _, cells in rows)
    columns = next((found for found in headers if len(found) == len(_HEADINGS)), None)
    if not columns:
        raise DejaditError(f"{path} lacks the header row, with id, adequacy and fluency.")
    for line, cells in rows:
        row_id, *values = map(str.strip, table.pick(cells, [columns[name] for name in _HEADINGS]))
        if not row_id:  # A total or a remark below the table.
            continue
        if not (row := key.get(row_id.lower())):
            raise DejaditError(f"{path}, line {line}: the key has no row {row_id!r}. Check --key.")
        for scale, value in zip(SCALES, values, strict=True):
            level = _LEVEL.fullmatch(value)
            if value and not level:
                raise DejaditError(f"{path}, line {line}: {scale} is {value!r}, not 1, 2, 3 or 4.")
            rating = _Rating(scale, row["rater"], row["line"], tuple(row["systems"]))
            yield line, rating, int(level[1]) if level else 0


def _summarise(levels: dict[_Rating, int], blank: int) -> Ratings:
    by_line: dict[tuple[str, str], dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    by_item: dict[str, dict[object, list[int]]] = {scale: defaultdict(list) for scale in SCALES}
    for rating, level in levels.items():
        by_item[rating.scale][rating.line, rating.systems].append(level)
        for system in rating.systems:
            by_line[system, rating.scale][rating.line].append(level)
    means: dict[str, dict[str, Mean]] = defaultdict(dict)
    for (system, scale), lines in sorted(by_line.items()):
        sums = np.array([(sum(each), len(each)) for _, each in sorted(lines.items())])
        samples = bootstrap.totals(bootstrap.draws(len(sums)), sums)
        total, count = sums.sum(axis=0).tolist()
        means[system][scale] = Mean(
            total / count, bootstrap.interval(samples[:, 0] / samples[:, 1]), count
        )
    agreement = {scale: ordinal_alpha(list(items.values())) for scale, items in by_item.items()}
    return Ratings(len({rating.rater for rating in levels}), blank, dict(means), agreement)


def ordinal_alpha(items: Sequence[Sequence[int]]) -> float | None:
    """1 is full agreement and 0 is chance. None where no two ratings can be compared."""
    together = np.zeros((_LEVELS, _LEVELS))
    for levels in items:
        counts = np.bincount(levels, minlength=_LEVELS + 1)[1:]
        together += (np.outer(counts, counts) - np.diag(counts)) / max(len(levels) - 1, 1)
    totals = together.sum(axis=0)
    ranks = np.cumsum(totals) - totals / 2
    distances = np.subtract.outer(ranks, ranks) ** 2
    expected = (np.outer(totals, totals) * distances).sum()
    return (
        float(1 - (totals.sum() - 1) * (together * distances).sum() / expected)
        if expected
        else None
    )
