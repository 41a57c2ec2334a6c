"""Convert a Llama-type model to an int8 ONNX graph that updates its attention cache in place."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _Attention:
    """One layer's attention in the graph, with the constants that scale what goes into its cache and what comes out."""

    node: onnx.NodeProto
    groups: int
    before: str
    after: str

    @property
    def caches(self) -> list[str]:
        return list(self.node.input[3:5])


def export(weights: MergedWeights, folder: Path, advance: Callable[[], None] = lambda: None) -> None:
    """Write `model.onnx`, `embeddings.npy` and `shape.json`. Calls `advance` after each layer."""
    config = weights.config
    width = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    epsilon = config["rms_norm_eps"]
    graph, state = Graph(), "embedded"
    rotary = [graph.constant(table) for table in _rotary_tables(config, width)]
    attentions: list[_Attention] = []
    for index in range(config["num_hidden_layers"]):
        layer = f"model.layers.{index}"
        packed, output, groups = _unpruned_attention(weights, layer)
        if groups:
            normed = graph.norm(state, weights[f"{layer}.input_layernorm"], epsilon)
            before, after = (graph.constant(np.ones(size, np.float32)) for size in (len(packed), output.shape[1]))
            source = graph.add("Mul", [graph.linear(normed, packed), before])
            names = [f"keys{index}", f"values{index}"]
            attended = graph.add(
                "GroupQueryAttention",
                [source, "", "", *names, "last_positions", "longest", *rotary],
                [f"attended{index}", *(f"new_{name}" for name in names)],
                domain=CONTRIB,
                num_heads=output.shape[1] // width,
                kv_num_heads=groups,
                do_rotary=1,
            )
            attentions.append(_Attention(graph.nodes[-1], groups, before, after))
            state = graph.add("Add", [state, graph.linear(graph.add("Mul", [attended, after]), output)])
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
    caches = {name: attention.groups for attention in attentions for name in attention.caches}
    _shrink_caches(graph, attentions, caches, trial[: config["max_position_embeddings"]], width)
    model = _model(graph, caches, TensorProto.INT8)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="weights.bin")
    np.save(folder / "embeddings.npy", embeddings.astype(np.float16))
    shape = {"caches": caches, "width": width, "window": config["max_position_embeddings"]}
    (folder / "shape.json").write_text(json.dumps(shape), "utf-8")


def _unpruned_attention(weights: MergedWeights, layer: str) -> tuple[NDArray[np.float32], NDArray[np.float32], int]:
    """The weights for queries, keys and values in one, those for the output, and how many groups of heads are left."""
    groups, output = weights.config["num_key_value_heads"], weights[f"{layer}.self_attn.o_proj"]
    kept = output.any(0).reshape(groups, -1).any(1)

    def left(rows: NDArray[np.float32]) -> NDArray[np.float32]:
        return rows[kept.repeat(len(rows) // groups)]

    packed = np.concatenate([left(weights[f"{layer}.self_attn.{part}_proj"]) for part in "qkv"])
    return packed, left(output.T).T, int(kept.sum())


def _model(graph: Graph, caches: Collection[str], cache_type: int) -> onnx.ModelProto:
    def typed(kind: int, *names: str) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, kind, None) for name in names]

    inputs = typed(TensorProto.FLOAT, "embedded") + typed(TensorProto.INT32, "last_positions", "longest")
    outputs = typed(TensorProto.FLOAT, "logits") + typed(TensorProto.INT64, "candidates")
    inputs += typed(cache_type, *caches)
    outputs += typed(cache_type, *(f"new_{name}" for name in caches))
    return graph.model("writer", inputs, outputs)


def _shrink_caches(
    graph: Graph, attentions: list[_Attention], caches: Mapping[str, int], trial: NDArray[np.float32], width: int
) -> None:
    """Keep keys and values in int8, each channel scaled by how large it grows on some common tokens.

    The scales are applied around the attention, whose kernel is faster without any.
    """
    session = open_session(_model(graph, caches, TensorProto.FLOAT).SerializeToString())
    inputs = {name: np.zeros((1, groups, 0, width), np.float32) for name, groups in caches.items()}
    sizes = {"last_positions": np.array([len(trial) - 1], np.int32), "longest": np.array(len(trial), np.int32)}
    seen = session.run([f"new_{name}" for name in caches], inputs | sizes | {"embedded": trial[None]})
    one = graph.constant(np.ones(1, np.float32))
    for attention, keys, values in zip(attentions, seen[::2], seen[1::2], strict=True):
        keys = np.hypot(keys, np.roll(keys, width // 2, -1))  # later positions turn one channel into its partner
        keys, values = (np.abs(part[0]).max(1) * _HEADROOM / 127 + 1e-9 for part in (keys, values))
        sharing = helper.get_node_attr_value(attention.node, "num_heads") // attention.groups
        graph.change(attention.before, np.concatenate([keys.repeat(sharing, 0), 1 / keys, 1 / values]).ravel())
        graph.change(attention.after, values.repeat(sharing, 0).ravel())
        attention.node.input.extend(["", "", "", one, one])
        settings = {"k_quant_type": "PER_TENSOR", "v_quant_type": "PER_TENSOR", "kv_cache_bit_width": 8}
        attention.node.attribute.extend(helper.make_attribute(name, value) for name, value in settings.items())


def _rotary_tables(config: Mapping[str, Any], width: int) -> list[NDArray[np.float32]]:
    theta = (config.get("rope_parameters") or config).get("rope_theta", 10_000)
    angles = np.outer(np.arange(config["max_position_embeddings"]), theta ** -(np.arange(0, width, 2) / width))
    return [np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)]
