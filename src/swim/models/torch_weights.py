"""Loading a model in torch, in the type that this machine computes best."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, GenerationConfig


def has_bf16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported())
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def compute_type() -> Any:
    return torch.bfloat16 if has_bf16() else torch.float32


def compute_device() -> Any:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def loaded_model(folder: Path, **options: Any) -> Any:
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=compute_type(), trust_remote_code=False, **options)
    model.generation_config = GenerationConfig()  # the maker's repetition penalty would change every draft
    return model


def merged_model(folder: Path, adapter: Path | None = None) -> Any:
    """On the GPU where there is one."""
    model = loaded_model(folder).to(compute_device())
    if adapter:
        from peft import PeftModel

        model = PeftModel.from_pretrained(model, adapter).merge_and_unload()
    return model.eval()
