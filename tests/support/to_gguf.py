"""Convert SmolLM2, base or instruct, to an 8-bit GGUF file for llama.cpp.

python tests/support/to_gguf.py HuggingFaceTB/SmolLM2-135M smollm2.gguf [ADAPTER_FOLDER]
"""

import json
import sys
from pathlib import Path

import gguf

from swim.models.hub import model_folder
from swim.models.weights import MergedWeights

_Q8 = gguf.GGMLQuantizationType.Q8_0
_LAYER_MODULES = (
    "input_layernorm self_attn.q_proj self_attn.k_proj self_attn.v_proj self_attn.o_proj "
    "post_attention_layernorm mlp.gate_proj mlp.up_proj mlp.down_proj"
).split()


def to_gguf(name, out, adapter=None):
    folder = model_folder(name)
    weights = MergedWeights(folder, adapter and Path(adapter))
    config, writer = weights.config, gguf.GGUFWriter(out, "llama")
    layers, heads, groups = (config[f"num_{key}"] for key in ("hidden_layers", "attention_heads", "key_value_heads"))
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(groups)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    _add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    in_layers = [f"model.layers.{layer}.{module}" for layer in range(layers) for module in _LAYER_MODULES]
    for module in ["model.embed_tokens", *in_layers, "model.norm"]:  # the output layer is tied to the first
        weight, target = weights[module], f"{names.get_name(module)}.weight"
        if count := {"q_proj": heads, "k_proj": groups}.get(module.rpartition(".")[2]):
            # llama.cpp rotates neighbouring values, where transformers rotates a head's two halves.
            weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
        if weight.ndim == 1:
            writer.add_tensor(target, weight)
        else:
            writer.add_tensor(target, gguf.quantize(weight, _Q8), raw_dtype=_Q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return out


def _add_tokenizer(writer, folder):
    saved = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    ids, special = saved["model"]["vocab"], {token["content"] for token in saved["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


if __name__ == "__main__":
    to_gguf(*sys.argv[1:])
