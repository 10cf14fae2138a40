"""Text files: each line is a segment, and keeps its line ending."""

from dataclasses import dataclass
from pathlib import Path

from dejadit.errors import DejaditError
from dejadit.formats.reading import open_text
from dejadit.paths import staged


@dataclass(frozen=True)
class TextDocument:
    lines: list[str]
    endings: list[str]

    def write(self, path: Path, targets: list[str]) -> None:
        with staged(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(map(str.__add__, targets, self.endings))


def read(path: Path, output: Path) -> TextDocument:
    if output.exists() and path.exists() and output.samefile(path):
        raise DejaditError(f"{output} is the input. Choose another name for the translation.")
    with open_text(path) as text:
        whole = list(text)
    lines = [line.rstrip("\r\n") for line in whole]
    return TextDocument(lines, [full[len(line) :] for full, line in zip(whole, lines, strict=True)])
