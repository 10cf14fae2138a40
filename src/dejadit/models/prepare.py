"""Turning a published or trained checkpoint into the files that the engine loads."""

import json
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from dejadit.errors import DejaditError
from dejadit.models import conversion, lstm, marian, phrases, t5
from dejadit.models.checkpoint import Weights, damaged, read_json
from dejadit.models.graph import Graph
from dejadit.models.interface import Precision
from dejadit.models.network import Network
from dejadit.models.runtime import PROBE_WIDTH
from dejadit.models.trained import SECOND_ENCODER, read_record
from dejadit.models.vocabulary import Direction, Vocabulary, pieces_of

_TRANSFORMERS = {"marian": marian, "t5": t5}
_WORD_LEVEL = {"dejadit-lstm": lstm, "dejadit-smt": phrases}


def family_of(config: dict[str, Any], name: str) -> ModuleType:
    kind = config.get("model_type")
    if kind not in _TRANSFORMERS:
        raise DejaditError(f"The model {name} is of type {kind!r}. Use a Marian or T5 model.")
    return _TRANSFORMERS[kind]


def read_vocabulary(checkpoint: Path, name: str) -> Vocabulary:
    record, config = read_record(checkpoint), read_json(checkpoint / "config.json")
    family = _WORD_LEVEL.get(config.get("model_type", "")) or family_of(config, name)
    try:
        vocabulary: Vocabulary = family.vocabulary(checkpoint, config)
        for side in () if vocabulary.word_level else (vocabulary.source, vocabulary.target):
            pieces_of(side.sentencepiece)
    except (KeyError, OSError, RuntimeError) as error:
        raise damaged(checkpoint, error) from error
    if record and not record.base:
        return replace(vocabulary, directions=[Direction([record.source], [record.target])])
    return vocabulary


def prepare(checkpoint: Path, folder: Path, precision: Precision, about: dict[str, str]) -> None:
    vocabulary, record = read_vocabulary(checkpoint, about["name"]), read_record(checkpoint)
    config = read_json(checkpoint / "config.json")
    architecture = record.architecture if record else "transformer"
    if precision == "half" and vocabulary.word_level:
        raise DejaditError(f"The model {about['name']} runs only on the CPU. Leave --device out.")
    folder.mkdir()
    vocabulary.save(folder)
    try:
        if family := _WORD_LEVEL.get(config["model_type"]):
            settings = family.convert(checkpoint, config, folder, precision)
        else:
            network = _network(checkpoint, config, architecture)
            settings = conversion.convert(network, folder, precision, f"Preparing {about['name']}")
    except (KeyError, FileNotFoundError) as error:
        raise damaged(checkpoint, error) from error
    probe = Graph(precision, "ones")
    ones = np.ones((PROBE_WIDTH, PROBE_WIDTH), np.float32)
    (folder / "probe.onnx").write_bytes(probe.serialise(probe.linear("ones", ones)))
    use = {
        "precision": precision,
        "architecture": architecture,
        "matches": record.matches if record else 0,
    }
    (folder / "model.json").write_text(json.dumps(about | settings | use))


def _network(checkpoint: Path, config: dict[str, Any], architecture: str) -> Network:
    family, weights = _TRANSFORMERS[config["model_type"]], Weights(checkpoint)
    network: Network = family.network(weights, config)
    if architecture != "rat-sep":
        return network
    second = family.network(weights.overlaid(SECOND_ENCODER), config).encoder
    return replace(network, second_encoder=second)
