"""Convert a Llama-type model to an int8 ONNX graph that updates its attention cache in place."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from swim.models.decoding import TOP_K
from swim.models.weights import MergedWeights

_BLOCK = 64  # weights and activations get a scale for each block, which tames this family's outliers
_CONTRIB = "com.microsoft"


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def add(self, kind: str, inputs: list[str], outputs: list[str] | None = None, **attributes: Any) -> str:
        outputs = outputs or [f"value{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs[0]

    def linear(self, source: str, weight: NDArray[np.float32]) -> str:
        rows, columns = weight.shape
        blocks = np.pad(weight, ((0, 0), (0, -columns % _BLOCK))).reshape(rows, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(-1), 1e-12) / 127
        quantised = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        inputs = [source, self.constant(quantised), self.constant(scales.astype(np.float32))]
        return self.add(
            "MatMulNBits", inputs, domain=_CONTRIB, K=columns, N=rows, bits=8, block_size=_BLOCK, accuracy_level=4
        )

    def norm(self, source: str, weight: NDArray[np.float32], epsilon: float) -> str:
        return self.add("SimplifiedLayerNormalization", [source, self.constant(weight)], epsilon=epsilon, axis=-1)


def export(weights: MergedWeights, folder: Path, advance: Callable[[], None] = lambda: None) -> None:
    """Write `model.onnx`, `embeddings.npy` and `shape.json`. Calls `advance` after each layer."""
    config = weights.config
    heads, groups = config["num_attention_heads"], config["num_key_value_heads"]
    width = config.get("head_dim") or config["hidden_size"] // heads
    epsilon = config["rms_norm_eps"]
    graph, state = _Graph(), "embedded"
    rotary = [graph.constant(table) for table in _rotary_tables(config, width)]
    caches = []
    for index in range(config["num_hidden_layers"]):
        layer, cache = f"model.layers.{index}", [f"keys{index}", f"values{index}"]
        caches += cache
        normed = graph.norm(state, weights[f"{layer}.input_layernorm"], epsilon)
        packed = graph.linear(normed, np.concatenate([weights[f"{layer}.self_attn.{part}_proj"] for part in "qkv"]))
        attended = graph.add(
            "GroupQueryAttention",
            [packed, "", "", *cache, "last_positions", "longest", *rotary],
            [f"attended{index}", *(f"new_{name}" for name in cache)],
            domain=_CONTRIB,
            num_heads=heads,
            kv_num_heads=groups,
            do_rotary=1,
        )
        state = graph.add("Add", [state, graph.linear(attended, weights[f"{layer}.self_attn.o_proj"])])
        normed = graph.norm(state, weights[f"{layer}.post_attention_layernorm"], epsilon)
        gate = graph.linear(normed, weights[f"{layer}.mlp.gate_proj"])
        gate = graph.add("QuickGelu", [gate], domain=_CONTRIB, alpha=1.0)  # with alpha 1, this is SiLU
        gated = graph.add("Mul", [gate, graph.linear(normed, weights[f"{layer}.mlp.up_proj"])])
        state = graph.add("Add", [state, graph.linear(gated, weights[f"{layer}.mlp.down_proj"])])
        advance()
    embeddings = weights["model.embed_tokens"]
    last = graph.norm(
        graph.add("Gather", [state, graph.constant(np.array(-1))], axis=1), weights["model.norm"], epsilon
    )
    logits = graph.linear(last, embeddings if config.get("tie_word_embeddings") else weights["lm_head"])
    graph.add("TopK", [logits, graph.constant(np.array([min(TOP_K, len(embeddings))]))], ["logits", "candidates"])

    def typed(kind: int, *names: str) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, kind, None) for name in names]

    inputs = typed(TensorProto.FLOAT, "embedded", *caches) + typed(TensorProto.INT32, "last_positions", "longest")
    outputs = typed(TensorProto.FLOAT, "logits", *(f"new_{name}" for name in caches))
    outputs += typed(TensorProto.INT64, "candidates")
    model = helper.make_model(
        helper.make_graph(graph.nodes, "writer", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=10,
    )
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="weights.bin")
    np.save(folder / "embeddings.npy", embeddings.astype(np.float16))
    shape = {"caches": caches, "groups": groups, "width": width, "window": config["max_position_embeddings"]}
    (folder / "shape.json").write_text(json.dumps(shape), "utf-8")


def _rotary_tables(config: Mapping[str, Any], width: int) -> list[NDArray[np.float32]]:
    theta = (config.get("rope_parameters") or config).get("rope_theta", 10_000)
    angles = np.outer(np.arange(config["max_position_embeddings"]), theta ** -(np.arange(0, width, 2) / width))
    return [np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)]
