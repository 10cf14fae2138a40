"""The benchmark suite's layout: one folder per set, named like `postgres.en-de`."""

from dataclasses import dataclass
from pathlib import Path

from dejadit import Memory

DOMAINS = ["postgres", "libreoffice", "chat", "emea", "jrc", "canada"]
UNRELATED = "news"  # Has no memory of its own, and is translated with libreoffice's.


@dataclass(frozen=True)
class Dataset:
    folder: Path

    @classmethod
    def find(cls, data: Path, name: str) -> "Dataset":
        for folder in data.glob(f"{name}.*-*"):
            return cls(folder)
        raise SystemExit(f"{data} has no folder for the set {name!r}.")

    @property
    def name(self) -> str:
        return self.folder.stem

    @property
    def languages(self) -> list[str]:
        return self.folder.suffix[1:].split("-")

    def pairs(self, split: str) -> list[list[str]]:
        text = (self.folder / f"{split}.tsv").read_text(encoding="utf-8")
        return [line.split("\t") for line in text.rstrip("\n").split("\n")]

    def with_memory(self, split: str) -> tuple[list[list[str]], Memory]:
        """For a set with no dev file, "dev" is every eighth unit, held out of its memory."""
        memory = self.memory()
        if (self.folder / f"{split}.tsv").exists():
            return self.pairs(split), memory
        held = list(memory)[::8][:400]
        pairs = [[unit.source.text, unit.target.text] for unit in held]
        return pairs, memory.without({unit.id for unit in held})

    def memory(self) -> Memory:
        """The set's memory in the data folder, imported on first use."""
        if self.name == UNRELATED:
            return Dataset.find(self.folder.parent, "libreoffice").memory()
        if self.name in [info.name for info in Memory.all()]:
            return Memory.open(self.name)
        return Memory.import_into(self.name, [self.folder / "tm.tsv.gz"], *self.languages)[0]
