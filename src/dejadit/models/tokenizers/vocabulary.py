"""A model's tokens and languages, in one form for every family."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

from sentencepiece import SentencePieceProcessor

SPACE = "▁"


def pieces_of(model: bytes) -> list[str]:
    processor = SentencePieceProcessor(model_proto=model)
    return list(processor.id_to_piece(list(range(processor.get_piece_size()))))


@dataclass(frozen=True)
class Side:
    sentencepiece: bytes
    ids: dict[str, int]  # The model's id for each piece that it knows.


@dataclass(frozen=True)
class Direction:
    """Languages that the model translates between. An empty list means that it does not say."""

    sources: list[str]
    targets: list[str]
    instruction: str = ""  # Goes before each source.


@dataclass(frozen=True)
class Vocabulary:
    source: Side
    target: Side
    end: int
    directions: list[Direction]
    plain_punctuation: bool = False  # Trained on straight quotes and without CJK punctuation.
    word_level: bool = False  # Its tokens are whole words, and its sides have no SentencePiece.
    writes_unknown: bool = False  # Whether the unknown token in an output stands for something.
    fragment_lead: str = ""  # Put before a fragment, on both sides, it keeps the model to the text.
    # The pieces that name a source or a target language, each with its tag if that is known.
    source_labels: dict[str, str] = field(default_factory=dict)
    target_labels: dict[str, str] = field(default_factory=dict)
    forces_label: bool = False  # Whether the target's label starts the output, and not the source.

    def save(self, folder: Path) -> None:
        fields = dataclasses.asdict(self)
        for name in ("source", "target"):
            (folder / f"{name}.spm").write_bytes(fields[name]["sentencepiece"])
            fields[name] = fields[name]["ids"]
        if self.source == self.target:
            fields["target"] = None
        (folder / "vocabulary.json").write_text(json.dumps(fields))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        fields = json.loads((folder / "vocabulary.json").read_bytes())
        source = Side((folder / "source.spm").read_bytes(), fields.pop("source"))
        ids = fields.pop("target")
        target = Side((folder / "target.spm").read_bytes(), ids) if ids else source
        directions = [Direction(**direction) for direction in fields.pop("directions")]
        return cls(source, target, directions=directions, **fields)
