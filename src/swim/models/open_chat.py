"""An open instruction-tuned model, on the fastest engine that can run it."""

from pathlib import Path

import torch
from transformers import AutoConfig, GenerationConfig

from swim.errors import SwimError
from swim.models.chat import ChatModel, chat_tokenizer
from swim.models.decoding import Vocabulary
from swim.models.hub import model_folder
from swim.models.onnx_cache import convertible
from swim.models.onnx_scratch import ScratchEngine
from swim.models.protocol import LanguageModel
from swim.models.torch_weights import merged_model
from swim.models.transformers_engine import TransformersEngine
from swim.models.weights import MergedWeights


def _fastest_engine(folder: Path, vocabulary: Vocabulary) -> LanguageModel:
    """On a CPU, the int8 engine where it can run the model. It also reads a shared system message only once."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False).to_dict()
    if torch.cuda.is_available() or "quantization_config" in config or not convertible(config):
        return TransformersEngine(merged_model(folder), vocabulary)
    return ScratchEngine(MergedWeights(folder, None), vocabulary)


def chat_model(name: str) -> ChatModel:
    """An instruction-tuned model from the hub or a folder."""
    folder = model_folder(name)
    tokenizer = chat_tokenizer(folder, name)
    try:
        # Many models end a turn with a token that only this file names.
        has_settings = (folder / "generation_config.json").exists()
        listed = GenerationConfig.from_pretrained(folder).eos_token_id if has_settings else None
        ends = {tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])} - {None}
        engine = _fastest_engine(folder, Vocabulary(tokenizer.backend_tokenizer, frozenset(ends)))
    except (KeyError, OSError, ValueError) as error:
        cause = str(error).partition("\n")[0][:160]
        raise SwimError(f"Cannot load {name} ({cause}). Name a causal model with safetensors weights.") from error
    return ChatModel(engine, tokenizer)
