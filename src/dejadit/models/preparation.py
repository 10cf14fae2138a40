"""Turning a published or trained checkpoint into the files that the engine loads."""

import json
from dataclasses import replace
from pathlib import Path

from dejadit import progress
from dejadit.errors import DejaditError, damaged
from dejadit.models.families import family_of
from dejadit.models.prepare.checkpoint import read_json
from dejadit.models.prepare.graph import Graph
from dejadit.models.prepare.trained import read_record
from dejadit.models.runtime.interface import Precision
from dejadit.models.runtime.sessions import probe_weights
from dejadit.models.tokenizers.vocabulary import Direction, Vocabulary, pieces_of


def read_vocabulary(checkpoint: Path, name: str) -> Vocabulary:
    record, config = read_record(checkpoint), read_json(checkpoint / "config.json")
    try:
        vocabulary = family_of(config, name).vocabulary(checkpoint, config)
        for side in () if vocabulary.word_level else (vocabulary.source, vocabulary.target):
            pieces_of(side.sentencepiece)
    except (KeyError, OSError, RuntimeError) as error:
        raise damaged(checkpoint, error) from error
    if record and not record.base:
        return replace(vocabulary, directions=[Direction([record.source], [record.target])])
    return replace(vocabulary, fragment_lead="") if record else vocabulary


def prepare(checkpoint: Path, folder: Path, precision: Precision, about: dict[str, str]) -> None:
    vocabulary, record = read_vocabulary(checkpoint, about["name"]), read_record(checkpoint)
    config = read_json(checkpoint / "config.json")
    architecture = record.architecture if record else "transformer"
    if precision == "half" and vocabulary.word_level:
        raise DejaditError(f"The model {about['name']} runs only on the CPU. Leave --device out.")
    folder.mkdir()
    vocabulary.save(folder)
    try:
        with progress.task(f"Preparing {about['name']}"):
            settings = family_of(config, about["name"]).convert(
                checkpoint, config, folder, precision
            )
    except (KeyError, FileNotFoundError) as error:
        raise damaged(checkpoint, error) from error
    probe = Graph(precision, "ones")
    (folder / "probe.onnx").write_bytes(probe.serialise(probe.linear("ones", probe_weights())))
    use = {
        "precision": precision,
        "architecture": architecture,
        "matches": record.matches if record else 0,
    }
    (folder / "model.json").write_text(json.dumps(about | settings | use))
