"""Translate a small, model-written sample without and with its memory."""

from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from dejadit import Memory, Translator

MODEL = "google-t5/t5-small"
HERE = Path(__file__).parent

lines = (HERE / "manual.txt").read_text(encoding="utf-8").splitlines()
memory = Memory.from_file(HERE / "memory.tsv", "en", "de")
without = Translator("en", "de", model=MODEL).translate_batch(lines)
followed = Translator("en", "de", model=MODEL, memory=memory).translate_batch(lines)

table = Table("English", "Without the memory", "With the memory", "Origin", show_lines=True)
for plain, result in zip(without, followed, strict=True):
    table.add_row(*map(Text, (result.source, plain.target, result.target, result.origin)))
Console().print(table)
