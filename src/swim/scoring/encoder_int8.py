"""A BERT encoder as an int8 ONNX graph, for CPUs without bf16. A text's states do not depend on its batch."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from swim.models.machine import usable_cores
from swim.models.onnx_graph import CONTRIB, Graph
from swim.models.onnx_session import open_session

_INPUTS = ("ids", "capitals", "mask", "places")


def is_convertible(config: Any) -> bool:
    return (config.model_type, getattr(config, "hidden_act", None)) == ("bert", "gelu") and not config.is_decoder


class Int8Encoder:
    def __init__(self, model: Any, capital: NDArray[np.float32]) -> None:
        self._session = open_session(_export(model, capital))

    def window_means(self, batches: Iterable[NDArray[np.int32]]) -> list[NDArray[np.float32]]:
        """Each batch is the tokens, capitals and mask of its windows. Each core takes a batch at a time."""
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(self._means, batches))

    def _means(self, batch: NDArray[np.int32]) -> NDArray[np.float32]:
        inputs = dict(zip(_INPUTS, (*batch, np.arange(batch.shape[2], dtype=np.int32)), strict=True))
        weights = (batch[2] / batch[2].sum(1, keepdims=True)).astype(np.float32)
        return np.hstack([np.einsum("bt,btw->bw", weights, layer) for layer in self._session.run(None, inputs)])


def _export(model: Any, capital: NDArray[np.float32]) -> bytes:
    """Its outputs are the states of the middle layer and of the last."""
    config, graph = model.config, Graph()
    weights = {name: value.numpy() for name, value in model.state_dict().items()}

    def linear(source: str, name: str) -> str:
        return graph.linear(source, weights[f"{name}.weight"])

    def added_and_normed(first: str, second: str, norm: str) -> str:
        constants = [graph.constant(weights[f"{norm}.{part}"]) for part in ("weight", "bias")]
        inputs = [graph.add("Add", [first, second]), *constants]
        return graph.add("LayerNormalization", inputs, epsilon=config.layer_norm_eps)

    def block_end(source: str, skip: str, name: str) -> str:
        biased = graph.add("Add", [linear(source, f"{name}.dense"), graph.constant(weights[f"{name}.dense.bias"])])
        return added_and_normed(biased, skip, f"{name}.LayerNorm")

    segment = weights["embeddings.token_type_embeddings.weight"][0]
    tokens, cases, places = (
        graph.add("Gather", [graph.constant(table), index])
        for table, index in (
            (weights["embeddings.word_embeddings.weight"], "ids"),
            (np.stack([segment, segment + capital]), "capitals"),
            (weights["embeddings.position_embeddings.weight"], "places"),
        )
    )
    states = [added_and_normed(graph.add("Add", [tokens, places]), cases, "embeddings.LayerNorm")]
    for index in range(config.num_hidden_layers):
        layer, state = f"encoder.layer.{index}", states[-1]
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        bias = graph.constant(np.concatenate([weights[f"{part}.bias"] for part in parts]))
        inputs = [*(linear(state, part) for part in parts), bias, "mask"]
        attended = graph.add("MultiHeadAttention", inputs, domain=CONTRIB, num_heads=config.num_attention_heads)
        state = block_end(attended, state, f"{layer}.attention.output")
        inner = f"{layer}.intermediate.dense"
        inputs = [linear(state, inner), graph.constant(weights[f"{inner}.bias"])]
        states.append(block_end(graph.add("BiasGelu", inputs, domain=CONTRIB), state, f"{layer}.output"))
    outputs = [graph.add("Identity", [state]) for state in (states[len(states) // 2], states[-1])]
    typed = [
        [helper.make_tensor_value_info(name, kind, None) for name in names]
        for kind, names in ((TensorProto.INT32, _INPUTS), (TensorProto.FLOAT, outputs))
    ]
    return bytes(graph.model("encoder", typed[0], typed[1]).SerializeToString())
