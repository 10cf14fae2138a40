"""Lines of text."""

import re
from pathlib import Path

from dejadit.formats.reading import open_text


def read_lines(path: Path) -> list[str]:
    with open_text(path) as text:
        return list(text)


def on_one_line(target: str) -> str:
    """A unit's target may hold line breaks, but one line in must give one line out."""
    return re.sub(r"(?<!\s)\s*?[\r\n]\s*", " ", target)
