"""Build an ONNX graph whose matrix products are in int8."""

import math
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

CONTRIB = "com.microsoft"
_BLOCK = 64
_INPUT_STEPS = 127
_WEIGHT_STEPS = 64  # with more, a sum of two products can overflow on a processor without VNNI
_ZERO = np.array(128, np.uint8)


def _hadamard(size: int) -> NDArray[np.float32]:
    """A rotation that spreads an outlier over its block. Given to inputs and weights alike, it cancels out."""
    places = np.arange(size)
    return ((-1.0) ** np.bitwise_count(places[:, None] & places) / size**0.5).astype(np.float32)


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, TensorProto] = {}
        self._quantised: dict[str, tuple[str, str]] = {}

    def constant(self, value: NDArray[Any]) -> str:
        self.change(name := f"constant{len(self._constants)}", value)
        return name

    def change(self, constant: str, value: NDArray[Any]) -> None:
        self._constants[constant] = numpy_helper.from_array(value, constant)

    def add(self, kind: str, inputs: list[str], outputs: list[str] | None = None, **attributes: Any) -> str:
        outputs = outputs or [f"value{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs[0]

    def model(self, name: str, inputs: list[Any], outputs: list[Any]) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        graph = helper.make_graph(self.nodes, name, inputs, outputs, list(self._constants.values()))
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def linear(self, source: str, weight: NDArray[np.float32]) -> str:
        mixing = _hadamard(math.gcd(weight.shape[1], _BLOCK))
        if source not in self._quantised:
            self._quantised[source] = self._quantise(source, mixing)
        values, largest = self._quantised[source]
        mixed = (weight.reshape(-1, len(mixing)) @ mixing).reshape(weight.shape)
        steps = np.maximum(np.abs(mixed).max(1), 1e-12) / _WEIGHT_STEPS
        rounded = np.rint(mixed / steps[:, None]).astype(np.int8).T
        inputs = [values, self.constant(rounded), largest, self.constant(steps / _INPUT_STEPS), self.constant(_ZERO)]
        return self.add("MatMulIntegerToFloat", inputs, domain=CONTRIB)

    def _quantise(self, source: str, mixing: NDArray[np.float32]) -> tuple[str, str]:
        """Each token's values as bytes, and the largest of them. A scale a token keeps drafts apart in a batch."""
        blocks = self.add("Reshape", [source, self.constant(np.array([0, 0, -1, len(mixing)]))])
        mixed = self.add("MatMul", [blocks, self.constant(mixing)])
        mixed = self.add("Reshape", [mixed, self.constant(np.array([0, 0, -1]))])
        largest = self.add("ReduceMax", [self.add("Abs", [mixed]), self.constant(np.array([-1]))])
        step = self.constant(np.array(1 / _INPUT_STEPS, np.float32))
        return self.add("QuantizeLinear", [self.add("Div", [mixed, largest]), step, self.constant(_ZERO)]), largest

    def norm(self, source: str, weight: NDArray[np.float32], epsilon: float) -> str:
        return self.add("SimplifiedLayerNormalization", [source, self.constant(weight)], epsilon=epsilon, axis=-1)
