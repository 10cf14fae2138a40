"""A Transformer's stacks as whole graphs in half precision, with attention inside, for a GPU.

Keys and values stay on the device, in one pool for each layer. A graph writes into a pool, and its
output is bound to the pool's own memory, so nothing is copied.
"""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from dejadit.models.prepare.graph import Graph
from dejadit.models.prepare.network import Attention, Network, Stack, feed_forward, fuse
from dejadit.models.runtime.output_layer import SHORTLIST

_HIDDEN_AWAY = -1e9


def write_whole_graphs(network: Network, folder: Path) -> None:
    for name, stack in network.encoders().items():
        (folder / f"{name}.onnx").write_bytes(_encoder(network, stack))
    (folder / "decoder.onnx").write_bytes(_decoder(network.decoder))
    graph = Graph("half", "final")
    count = np.array([min(SHORTLIST, len(network.output.weight))])
    _, tokens = graph.op_of_many(2, "TopK", network.output(graph, "final"), count, sorted=0)
    output = graph.serialise(tokens, types={tokens: (TensorProto.INT64, 2)})
    (folder / "output.onnx").write_bytes(output)


class _Attending:
    """Rows are padded: `places` [row, query] picks tokens, and `back` [token] undoes that."""

    def __init__(self, graph: Graph, stack: Stack, name: str, biased: bool) -> None:
        self._graph, self._heads = graph, stack.heads
        self._keys = graph.input(f"{name}_keys", TensorProto.INT64, 2)  # [row, key] slots
        # [row, query, key]: a line of the bias table, whose last line hides the key.
        gaps = graph.input(f"{name}_gaps", TensorProto.INT64, 3)
        bias = stack.relative_bias if biased else None
        lines = [
            np.zeros(stack.heads) if bias is None else bias,
            np.full(stack.heads, _HIDDEN_AWAY),
        ]
        table = np.vstack(lines).astype(np.float32)
        self._bias = graph.op("Transpose", graph.op("Gather", table, gaps), perm=[0, 3, 1, 2])

    def __call__(self, queries: str, pool: str) -> tuple[str, str]:
        """The result [token, width], and the attention [row, head, query, key]."""
        op = self._graph.op

        def by_head(x: str, *order: int) -> str:
            return op("Transpose", op("Reshape", x, np.array([0, 0, self._heads, -1])), perm=order)

        gathered = op("Cast", op("Gather", pool, self._keys), to=TensorProto.FLOAT)
        keys, values = self._graph.op_of_many(2, "Split", gathered, axis=2, num_outputs=2)
        queries = by_head(op("Gather", queries, "places"), 0, 2, 1, 3)
        shares = op(
            "Softmax", op("Add", op("MatMul", queries, by_head(keys, 0, 2, 3, 1)), self._bias)
        )
        result = op(
            "Transpose", op("MatMul", shares, by_head(values, 0, 2, 1, 3)), perm=[0, 2, 1, 3]
        )
        return op("Gather", op("Flatten", result, axis=2), "back"), shares


def _new_graph(layers: int) -> tuple[Graph, list[str]]:
    graph = Graph("half", "hidden")
    for name, rank in (("places", 2), ("back", 1), ("slots", 2)):
        graph.input(name, TensorProto.INT64, rank)
    return graph, [graph.input(f"pool{layer}", TensorProto.FLOAT16, 2) for layer in range(layers)]


def _stored(graph: Graph, pool: str, keys_and_values: str) -> str:
    halves = graph.op("Cast", keys_and_values, to=TensorProto.FLOAT16)
    return graph.op("ScatterND", pool, "slots", halves)


def _projected(graph: Graph, body: Attention, x: str) -> list[str]:
    """Queries; and keys and values side by side."""
    width = len(body.query.weight)
    projection = fuse(body.query, body.key, body.value)(graph, x)
    return graph.op_of_many(2, "Split", projection, np.array([width, 2 * width]), axis=1)


def _encoder(network: Network, stack: Stack) -> bytes:
    graph, pools = _new_graph(len(network.decoder.layers))
    attend, hidden = _Attending(graph, stack, "own", biased=True), "hidden"
    for block, following in stack.layers:
        assert isinstance(block.body, Attention)
        attended, _ = attend(*_projected(graph, block.body, block.before(graph, hidden)))
        hidden = block.after(graph, graph.op("Add", hidden, block.body.output(graph, attended)))
        hidden = feed_forward(graph, hidden, following)
    hidden = graph.op("Gather", hidden, graph.input("seen", TensorProto.INT64, 1))
    projected = network.cross_keys_and_values(stack, graph, hidden)
    parts = graph.op_of_many(len(pools), "Split", projected, axis=1, num_outputs=len(pools))
    pools = [_stored(graph, pool, part) for pool, part in zip(pools, parts, strict=True)]
    return graph.serialise(*pools, types=dict.fromkeys(pools, (TensorProto.FLOAT16, 2)))


def _decoder(stack: Stack) -> bytes:
    graph, pools = _new_graph(len(stack.layers))
    own, source = _Attending(graph, stack, "own", True), _Attending(graph, stack, "source", False)
    hidden, shares, key = "hidden", [], ""
    for layer, (first, cross, last) in enumerate(stack.layers):
        assert isinstance(first.body, Attention) and isinstance(cross.body, Attention)
        queries, new = _projected(graph, first.body, first.before(graph, hidden))
        pools[layer] = _stored(graph, pools[layer], new)
        attended, _ = own(queries, pools[layer])
        hidden = first.after(graph, graph.op("Add", hidden, first.body.output(graph, attended)))
        attended, share = source(cross.body.query(graph, cross.before(graph, hidden)), pools[layer])
        hidden = cross.after(graph, graph.op("Add", hidden, cross.body.output(graph, attended)))
        key, hidden = hidden, feed_forward(graph, hidden, last)
        shares.append(share)
    key = graph.op("Identity", stack.layers[-1][-1].before(graph, key))
    by_token = graph.op("Transpose", graph.op("Concat", *shares, axis=1), perm=[0, 2, 3, 1])
    mixed = graph.op("MatMul", by_token, graph.input("mixtures", TensorProto.FLOAT, 2))
    attention = graph.op(
        "Gather", graph.op("Flatten", mixed, axis=2), "back"
    )  # [token, key × mixture]
    types = dict.fromkeys(pools, (TensorProto.FLOAT16, 2))
    return graph.serialise(*pools, stack.final(graph, hidden), key, attention, types=types)
