"""The word-level LSTM with Luong's global attention: its graphs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.prepare.checkpoint import Config, Weights
from dejadit.models.prepare.graph import Graph
from dejadit.models.runtime.interface import Precision
from dejadit.models.runtime.output_layer import OutputWeights
from dejadit.models.tokenizers import word_level

vocabulary, tokenizer_files = word_level.vocabulary, word_level.tokenizer_files
MAX_TOKENS = 102  # Sentences are split to half of this, which is the 50 words that it trains on.
_ONNX_GATES = [0, 3, 1, 2]  # Torch's are input, forget, cell, output.


def convert(checkpoint: Path, config: Config, folder: Path, precision: Precision) -> Config:
    weights = Weights(checkpoint)
    for name in ("source_embeddings", "target_embeddings", "score"):
        np.save(folder / f"{name}.npy", weights[f"{name}.weight"])
    OutputWeights.of(weights["output.weight"], weights["output.bias"], precision == "int8").save(
        folder
    )
    for name, graph in _graphs(weights, config, precision):
        (folder / f"{name}.onnx").write_bytes(graph)
    return {"kind": "lstm", "start": word_level.START, "max_tokens": MAX_TOKENS}


def _graphs(weights: Weights, config: Config, precision: Precision) -> Iterator[tuple[str, bytes]]:
    yield "encoder", _encoder(weights, config, precision)
    yield "decoder", _decoder(weights, config, precision)
    graph = Graph(precision, "joined")
    combined = graph.linear("joined", weights["combine.weight"])
    yield "combine", graph.serialise(graph.op("Tanh", combined))
    graph = Graph(precision, "hidden")
    logits = graph.linear("hidden", weights["output.weight"], weights["output.bias"])
    yield "output", graph.serialise(logits)


def _encoder(weights: Weights, config: Config, precision: Precision) -> bytes:
    """One sentence in; its states, their attention keys, and the decoder's first state out."""
    graph, x, last = Graph(precision, "words"), "words", []
    endings = ["", "_reverse"][: 1 + config["bidirectional"]]
    for layer in range(config["layers"]):

        def stacked(name: str, layer: int = layer) -> Floats:
            return np.stack([_gates(weights[f"encoder.{name}_l{layer}{e}"]) for e in endings])

        states, *final = graph.op_of_many(
            3,
            "LSTM",
            graph.op("Unsqueeze", x, np.array([1])),
            *(stacked("weight_ih"), stacked("weight_hh")),
            np.hstack([stacked("bias_ih"), stacked("bias_hh")]),
            hidden_size=config["width"] // len(endings),
            direction="bidirectional" if config["bidirectional"] else "forward",
        )
        x = graph.op("Flatten", states, axis=1)
        last += [graph.op("Flatten", part, axis=0) for part in final]
    keys = graph.linear(x, weights["key.weight"])
    return graph.serialise(x, keys, graph.op("Concat", *last, axis=1))


def _decoder(weights: Weights, config: Config, precision: Precision) -> bytes:
    """One step. A state is each layer's hidden vector and cell, side by side."""
    graph, x, state = Graph(precision, "fed", "state"), "fed", []
    count = 2 * config["layers"]
    before = graph.op_of_many(count, "Split", "state", axis=1, num_outputs=count)
    for layer in range(config["layers"]):
        name = f"decoder.{layer}."
        weight = np.hstack([weights[name + "weight_ih"], weights[name + "weight_hh"]])
        bias = weights[name + "bias_ih"] + weights[name + "bias_hh"]
        gates = graph.linear(graph.op("Concat", x, before[2 * layer], axis=1), weight, bias)
        admit, keep, new, show = graph.op_of_many(4, "Split", gates, axis=1, num_outputs=4)
        cell = graph.op(
            "Add",
            graph.op("Mul", graph.op("Sigmoid", keep), before[2 * layer + 1]),
            graph.op("Mul", graph.op("Sigmoid", admit), graph.op("Tanh", new)),
        )
        x = graph.op("Mul", graph.op("Sigmoid", show), graph.op("Tanh", cell))
        state += [x, cell]
    query = graph.linear(x, weights["query.weight"])
    return graph.serialise(x, query, graph.op("Concat", *state, axis=1))


def _gates(values: Floats) -> Floats:
    return values.reshape(4, -1)[_ONNX_GATES].reshape(values.shape)
