"""Convert a Llama-type model to an int8 ONNX graph that updates its attention cache in place."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper

from swim.models.decoding import TOP_K
from swim.models.onnx_graph import CONTRIB, Graph
from swim.models.onnx_session import open_session
from swim.models.weights import MergedWeights

_TRIAL_TOKENS, _COMMON_TOKENS = 96, 8000
_HEADROOM = 1.6


def export(weights: MergedWeights, folder: Path, advance: Callable[[], None] = lambda: None) -> None:
    """Write `model.onnx`, `embeddings.npy` and `shape.json`. Calls `advance` after each layer."""
    config = weights.config
    heads, groups = config["num_attention_heads"], config["num_key_value_heads"]
    width = config.get("head_dim") or config["hidden_size"] // heads
    epsilon = config["rms_norm_eps"]
    graph, state = Graph(), "embedded"
    rotary = [graph.constant(table) for table in _rotary_tables(config, width)]
    caches, scalings = [], []
    for index in range(config["num_hidden_layers"]):
        layer, cache = f"model.layers.{index}", [f"keys{index}", f"values{index}"]
        caches += cache
        normed = graph.norm(state, weights[f"{layer}.input_layernorm"], epsilon)
        packed = graph.linear(normed, np.concatenate([weights[f"{layer}.self_attn.{part}_proj"] for part in "qkv"]))
        scalings.append([graph.constant(np.ones(1, np.float32)) for _ in range(2)])
        attended = graph.add(
            "GroupQueryAttention",
            [graph.add("Mul", [packed, scalings[-1][0]]), "", "", *cache, "last_positions", "longest", *rotary],
            [f"attended{index}", *(f"new_{name}" for name in cache)],
            domain=CONTRIB,
            num_heads=heads,
            kv_num_heads=groups,
            do_rotary=1,
        )
        attended = graph.add("Mul", [attended, scalings[-1][1]])
        state = graph.add("Add", [state, graph.linear(attended, weights[f"{layer}.self_attn.o_proj"])])
        normed = graph.norm(state, weights[f"{layer}.post_attention_layernorm"], epsilon)
        gate = graph.linear(normed, weights[f"{layer}.mlp.gate_proj"])
        gate = graph.add("QuickGelu", [gate], domain=CONTRIB, alpha=1.0)  # with alpha 1, this is SiLU
        gated = graph.add("Mul", [gate, graph.linear(normed, weights[f"{layer}.mlp.up_proj"])])
        state = graph.add("Add", [state, graph.linear(gated, weights[f"{layer}.mlp.down_proj"])])
        advance()
    embeddings = weights["model.embed_tokens"]
    last = graph.norm(
        graph.add("Gather", [state, graph.constant(np.array([-1]))], axis=1), weights["model.norm"], epsilon
    )
    logits = graph.linear(last, embeddings if config.get("tie_word_embeddings") else weights["lm_head"])
    graph.add("TopK", [logits, graph.constant(np.array([min(TOP_K, len(embeddings))]))], ["logits", "candidates"])

    trial = embeddings[np.random.default_rng(0).integers(min(len(embeddings), _COMMON_TOKENS), size=_TRIAL_TOKENS)]
    _shrink_caches(graph, caches, scalings, trial[: config["max_position_embeddings"]], groups, width)
    model = _model(graph, caches, TensorProto.INT8)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="weights.bin")
    np.save(folder / "embeddings.npy", embeddings.astype(np.float16))
    shape = {"caches": caches, "groups": groups, "width": width, "window": config["max_position_embeddings"]}
    (folder / "shape.json").write_text(json.dumps(shape), "utf-8")


def _model(graph: Graph, caches: list[str], cache_type: int) -> onnx.ModelProto:
    def typed(kind: int, *names: str) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, kind, None) for name in names]

    inputs = typed(TensorProto.FLOAT, "embedded") + typed(TensorProto.INT32, "last_positions", "longest")
    outputs = typed(TensorProto.FLOAT, "logits") + typed(TensorProto.INT64, "candidates")
    inputs += typed(cache_type, *caches)
    outputs += typed(cache_type, *(f"new_{name}" for name in caches))
    return graph.model("writer", inputs, outputs)


def _shrink_caches(
    graph: Graph, caches: list[str], scalings: list[list[str]], trial: NDArray[np.float32], groups: int, width: int
) -> None:
    """Keep keys and values in int8, each channel scaled by how large it grows on some common tokens.

    The attention kernel is faster without scales of its own, so `scalings` name constants that apply them around it.
    """
    session = open_session(_model(graph, caches, TensorProto.FLOAT).SerializeToString())
    inputs = dict.fromkeys(caches, np.zeros((1, groups, 0, width), np.float32))
    sizes = {"last_positions": np.array([len(trial) - 1], np.int32), "longest": np.array(len(trial), np.int32)}
    seen = session.run([f"new_{name}" for name in caches], inputs | sizes | {"embedded": trial[None]})
    attentions = [node for node in graph.nodes if node.op_type == "GroupQueryAttention"]
    one = graph.constant(np.ones(1, np.float32))
    for node, (before, after), keys, values in zip(attentions, scalings, seen[::2], seen[1::2], strict=True):
        keys = np.hypot(keys, np.roll(keys, width // 2, -1))  # later positions turn one channel into its partner
        keys, values = (np.abs(part[0]).max(1) * _HEADROOM / 127 + 1e-9 for part in (keys, values))
        sharing = helper.get_node_attr_value(node, "num_heads") // groups
        graph.change(before, np.concatenate([keys.repeat(sharing, 0), 1 / keys, 1 / values]).ravel())
        graph.change(after, values.repeat(sharing, 0).ravel())
        node.input.extend(["", "", "", one, one])
        settings = {"k_quant_type": "PER_TENSOR", "v_quant_type": "PER_TENSOR", "kv_cache_bit_width": 8}
        node.attribute.extend(helper.make_attribute(name, value) for name, value in settings.items())


def _rotary_tables(config: Mapping[str, Any], width: int) -> list[NDArray[np.float32]]:
    theta = (config.get("rope_parameters") or config).get("rope_theta", 10_000)
    angles = np.outer(np.arange(config["max_position_embeddings"]), theta ** -(np.arange(0, width, 2) / width))
    return [np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)]
