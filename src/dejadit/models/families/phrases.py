"""The phrase-based system: its tables are used as Thot wrote them."""

import shutil
from pathlib import Path

from dejadit.errors import damaged
from dejadit.models.prepare.checkpoint import Config
from dejadit.models.runtime.interface import Precision
from dejadit.models.tokenizers import word_level

vocabulary, tokenizer_files = word_level.vocabulary, word_level.tokenizer_files
MAX_TOKENS = 122  # Sentences are split to half of this: the search grows fast with their length.


def convert(checkpoint: Path, config: Config, folder: Path, precision: Precision) -> Config:
    for name, size in config["files"].items():
        # Thot reads a table that is cut off without complaint.
        if (checkpoint / Path(name).name).stat().st_size != size:
            raise damaged(checkpoint / name, f"it should have {size:,} bytes")
        shutil.copyfile(checkpoint / Path(name).name, folder / Path(name).name)
    search = {name: config[name] for name in ("weights", "jumps")}
    return {"kind": "phrases", "start": word_level.START, "max_tokens": MAX_TOKENS, **search}
