"""Building ONNX graphs from weights, one operator at a time. Values are [tokens, width]."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from dejadit.arrays import Array, Floats, int8_lines
from dejadit.errors import DejaditError
from dejadit.models.runtime.interface import Precision

_MICROSOFT = "com.microsoft"
_MATRIX: tuple[int, int] = (onnx.TensorProto.FLOAT, 2)  # A type and a rank.


class Graph:
    def __init__(self, precision: Precision, *inputs: str) -> None:
        self._precision = precision
        self._inputs = dict.fromkeys(inputs, _MATRIX)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, kind: int, rank: int) -> str:
        self._inputs[name] = (kind, rank)
        return name

    def op(self, kind: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        return self.op_of_many(1, kind, *inputs, **attributes)[0]

    def op_of_many(
        self, count: int, kind: str, *inputs: str | Array | np.generic, **attributes: Any
    ) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{kind}{len(self._nodes)}.{number}" for number in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """x · weightᵀ + bias, with `weight` as torch keeps it: [out, in]."""
        if self._precision == "float32":
            product = self.op("MatMul", x, weight.T)
        else:
            scaled = self._int8_product if self._precision == "int8" else self._half_product
            product = self.op("Mul", *scaled(x, weight))
        return product if bias is None else self.op("Add", product, bias)

    def ranking(self, x: str, weight: Floats) -> str:
        """x · weightᵀ in int8, but for a factor in each line, which leaves its order as it is."""
        return self._int8_product(x, weight)[0]

    def activate(self, x: str, name: str) -> str:
        if name == "relu":
            return self.op("Relu", x)
        if name in ("swish", "silu"):
            return self.op("QuickGelu", x, alpha=1.0, domain=_MICROSOFT)  # x · sigmoid(alpha · x)
        if name in ("gelu", "gelu_new"):
            return self.op("Gelu" if name == "gelu" else "FastGelu", x, domain=_MICROSOFT)
        raise DejaditError(f"The model uses the activation {name!r}, which is not supported.")

    def serialise(self, *outputs: str, types: Mapping[str, tuple[int, int]] | None = None) -> bytes:
        def declare(name: str) -> onnx.ValueInfoProto:
            kind, rank = self._inputs.get(name) or (types or {}).get(name, _MATRIX)
            return helper.make_tensor_value_info(name, kind, [None] * rank)

        inputs, results = list(map(declare, self._inputs)), list(map(declare, outputs))
        graph = helper.make_graph(self._nodes, "stage", inputs, results, self._constants)
        sets = [helper.make_opsetid("", 23), helper.make_opsetid(_MICROSOFT, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=sets, ir_version=10).SerializeToString()
        )

    def _constant(self, value: Array | np.generic) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _half_product(self, x: str, weight: Floats) -> tuple[str, np.float32]:
        """Large weights are scaled down, and sums stay in float32, since T5 overflows in half."""
        scale = np.float32(max(np.abs(weight).max(), 1))
        halves = (
            self.op("Cast", x, to=onnx.TensorProto.FLOAT16),
            (weight.T / scale).astype(np.float16),
        )
        return self.op("Cast", self.op("MatMul", *halves), to=onnx.TensorProto.FLOAT), scale

    def _int8_product(self, x: str, weight: Floats) -> tuple[str, str]:
        """Each token has a scale of its own, so no result depends on what shares its batch."""
        step, zero = np.float32(1 / 127), np.uint8(128)
        peak = self.op("ReduceMax", self.op("Abs", x), np.array([1]))
        # A line of zeros gives any integers here, and its peak of zero then cancels them.
        quantised = self.op("QuantizeLinear", self.op("Div", x, peak), step, zero)
        rounded, scales = int8_lines(weight, _largest_pairs(weight))
        product = self.op(
            "MatMulIntegerToFloat", quantised, rounded.T, step, scales, zero, domain=_MICROSOFT
        )
        return product, peak


def _largest_pairs(weight: Floats) -> Floats:
    """For each line, the most that two neighbours can add up to.

    x86 without VNNI adds the products of each two neighbours in 16 bits. They cannot overflow if
    the two weights sum to 128 at most. Large weights are seldom neighbours, so that costs little.
    """
    even, odd = weight[:, :-1:2], weight[:, 1::2]
    return np.maximum(np.abs(weight).max(axis=1), np.abs(even + odd).max(axis=1, initial=0))  # type: ignore[no-any-return]
