"""Text files: each line is a segment, and keeps its line ending."""

import re
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.reading import open_text


def check_distinct(path: Path, output: Path | None) -> None:
    if output and output.exists() and path.exists() and output.samefile(path):
        raise DejaditError(f"{output} is the input. Choose another name for the translation.")


def read_lines(path: Path) -> list[str]:
    with open_text(path) as text:
        return list(text)


def as_line(target: str, line: str, last_ending: str = "") -> str:
    """A unit's target may hold line breaks, but one line in must give one line out."""
    return re.sub(r"\s*[\r\n]\s*", " ", target) + (line[len(line.rstrip("\r\n")) :] or last_ending)
