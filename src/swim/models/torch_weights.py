"""A base model with a LoRA adapter, in torch. Pruned inputs are marked as in `weights`."""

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


def attention_outputs(model: Any) -> list[Any]:
    """The adapted modules whose inputs are the attention heads."""
    return [module for name, module in model.named_modules() if name.endswith(".o_proj") and hasattr(module, "lora_A")]


def marks(module: Any) -> torch.Tensor:
    return module.lora_A["default"].weight.data


def gate(module: Any) -> torch.Tensor:
    """What the module's inputs are multiplied by from now on: 0 for the pruned ones, and 1 for the rest."""
    if not hasattr(module, "gate"):
        module.register_forward_pre_hook(lambda own, inputs: inputs[0] * own.gate.to(inputs[0].dtype))
    module.register_buffer("gate", marks(module).any(0).float(), persistent=False)
    return module.gate


def with_adapter(base: Any, adapter: Path, trainable: bool = False) -> Any:
    from peft import PeftModel

    model = PeftModel.from_pretrained(base, adapter, is_trainable=trainable)
    for module in attention_outputs(model):
        if not marks(module).any(0).all():
            gate(module)
    return model


def loaded_model(folder: Path, **options: Any) -> Any:
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=compute_type(), trust_remote_code=False, **options)
    model.generation_config = GenerationConfig()  # the maker's repetition penalty would change every draft
    return model


def merged_model(folder: Path, adapter: Path | None = None) -> Any:
    """On the GPU where there is one."""
    model = loaded_model(folder).to("cuda" if torch.cuda.is_available() else "cpu")
    if adapter:
        adapted = with_adapter(model, adapter)
        for module in attention_outputs(adapted):
            module.base_layer.weight.data *= marks(module).any(0)
        model = adapted.merge_and_unload()
    return model.eval()
