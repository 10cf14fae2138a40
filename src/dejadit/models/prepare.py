"""Turning a published checkpoint into the files that the engine loads."""

import json
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from dejadit import progress
from dejadit.errors import DejaditError
from dejadit.models import marian, t5
from dejadit.models.checkpoint import Weights, damaged, read_json
from dejadit.models.graph import Graph
from dejadit.models.model import Calibration
from dejadit.models.network import Attention, Network, Stack
from dejadit.models.runtime import PROBE_WIDTH
from dejadit.models.vocabulary import pieces_of

_FAMILIES = {"marian": marian, "t5": t5}


def family_of(config: dict[str, Any], name: str) -> ModuleType:
    kind = config.get("model_type")
    if kind not in _FAMILIES:
        raise DejaditError(f"The model {name} is of type {kind!r}. Use a Marian or T5 model.")
    return _FAMILIES[kind]


def prepare(checkpoint: Path, folder: Path, int8: bool, about: dict[str, str]) -> None:
    config = read_json(checkpoint / "config.json")
    family = family_of(config, about["name"])
    folder.mkdir()
    try:
        vocabulary = family.vocabulary(checkpoint, config)
        for side in (vocabulary.source, vocabulary.target):
            pieces_of(side.sentencepiece)
        network: Network = family.network(Weights(checkpoint), config)
    except (KeyError, OSError, RuntimeError) as error:
        raise damaged(checkpoint, error) from error
    vocabulary.save(folder)
    stacks = {"encoder": network.encoder, "decoder": network.decoder}
    shapes = {side: _save_stack(folder, side, stack) for side, stack in stacks.items()}
    total = 2 + sum(shape["stages"] for shape in shapes.values())
    with progress.task(f"Preparing {about['name']}", total) as advance:
        for name, graph in network.graphs(int8):
            (folder / f"{name}.onnx").write_bytes(graph)
            advance(1)
    bias = network.output.bias
    np.save(folder / "output-weights.npy", network.output.weight.astype(np.float16))
    np.save(
        folder / "output-bias.npy",
        np.zeros(len(network.output.weight), "f") if bias is None else bias,
    )
    # Until the model is calibrated, each head is a mixture of its own.
    layers, heads = len(network.decoder.layers), network.decoder.heads
    each_head = np.eye(layers * heads, dtype=np.float32).reshape(-1, layers, heads)
    unknown = np.zeros(0, np.float32)
    Calibration(unknown, unknown, np.ascontiguousarray(each_head.swapaxes(0, 1))).save(folder)
    probe = Graph(int8, "ones")
    ones = np.ones((PROBE_WIDTH, PROBE_WIDTH), np.float32)
    (folder / "probe.onnx").write_bytes(probe.serialise(probe.linear("ones", ones)))
    limits = {"start": network.start, "max_tokens": network.max_tokens, "int8": int8}
    (folder / "model.json").write_text(json.dumps(about | limits | shapes))


def _save_stack(folder: Path, side: str, stack: Stack) -> dict[str, int]:
    positions = np.zeros((0, 0), np.float32) if stack.positions is None else stack.positions
    bias = stack.relative_bias
    np.save(folder / f"{side}-embeddings.npy", stack.embeddings)
    np.save(folder / f"{side}-positions.npy", positions)
    np.save(
        folder / f"{side}-bias.npy",
        np.zeros((1, stack.heads), np.float32) if bias is None else bias,
    )
    attentions = [b.body for layer in stack.layers for b in layer if isinstance(b.body, Attention)]
    head_size = len(attentions[0].query.weight) // stack.heads
    return {"stages": len(attentions) + 1, "heads": stack.heads, "head_size": head_size}
