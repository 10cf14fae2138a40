"""Model families. One module for each; this is the table of them."""

from pathlib import Path
from typing import Protocol

from dejadit.errors import DejaditError
from dejadit.models.families import lstm, m2m_100, marian, phrases, t5
from dejadit.models.prepare.checkpoint import Config
from dejadit.models.runtime.interface import Precision
from dejadit.models.tokenizers.vocabulary import Vocabulary


class Family(Protocol):
    def tokenizer_files(self, names: list[str]) -> list[str]:
        """Those that it needs, of a checkpoint's files."""

    def vocabulary(self, folder: Path, config: Config) -> Vocabulary:
        """Its tokens, and how it is told the languages."""

    def convert(
        self, checkpoint: Path, config: Config, folder: Path, precision: Precision
    ) -> Config:
        """Write the files that the runtime loads, and return their settings."""


# By the `model_type` in config.json.
FAMILIES: dict[str, Family] = {
    "marian": marian,
    "m2m_100": m2m_100,
    "t5": t5,
    "dejadit-lstm": lstm,
    "dejadit-smt": phrases,
}


def family_of(config: Config, name: str) -> Family:
    if (kind := config.get("model_type")) not in FAMILIES:
        raise DejaditError(
            f"The model {name} is of type {kind!r}. Use a Marian, M2M-100, NLLB, MADLAD or T5 "
            "model. For a language model, use --llm."
        )
    return FAMILIES[kind]
