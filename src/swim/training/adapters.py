"""The model that a writer's adapter is trained on, and saving the adapter."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model_state_dict
from safetensors.torch import save_file
from transformers import BitsAndBytesConfig

from swim.models.fixed_steps import is_plain
from swim.models.torch_weights import compute_type, loaded_model
from swim.models.weights import ADAPTER_FILE
from swim.storage import write_json
from swim.training import cpu

ADAPTER_CONFIG = "adapter_config.json"
_BYTES_A_VALUE, _SHARE_OF_MEMORY = 24, 0.25


def load_base(source: Path, nf4: bool, lean: bool) -> Any:
    """With `lean`, the model can be trained fast on a CPU, but cannot generate."""
    options: dict[str, Any] = {"attn_implementation": cpu.BLOCK_ATTENTION} if lean else {}
    if nf4:
        options["device_map"] = {"": torch.cuda.current_device() if torch.cuda.is_available() else "cpu"}
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=compute_type(),
        )
    return loaded_model(source, **options)


def needs_recomputing(config: Any, tokens: int) -> bool:
    """Whether a batch's activations might crowd the GPU, so that they must be worked out twice and not kept."""
    if not torch.cuda.is_available():
        return False
    if not is_plain(config):
        return True
    values = tokens * config.num_hidden_layers * (config.hidden_size + config.intermediate_size)
    return bool(values * _BYTES_A_VALUE > _SHARE_OF_MEMORY * torch.cuda.mem_get_info()[1])


@contextmanager
def tuned_for_training(model: Any) -> Iterator[None]:
    """Build a TRL trainer in this block. Its adapter stays in fp32: in bf16, small steps would be rounded away."""
    for module in model.modules():
        if hasattr(module, "cast_input_dtype_enabled") and compute_type() == torch.bfloat16:
            module.cast_input_dtype_enabled = False  # autocast would only cast the input back again
    exact = [(weight, weight.data) for weight in model.parameters() if weight.requires_grad]
    yield
    for weight, data in exact:
        weight.data = data.to(weight.device)


def save_adapter(model: Any, folder: Path, base: str) -> None:
    """In PEFT's layout, at half precision."""
    state = get_peft_model_state_dict(model, save_embedding_layers=False)
    weights = {name: value.to("cpu", torch.float16).contiguous() for name, value in state.items()}
    save_file(weights, folder / ADAPTER_FILE, metadata={"format": "pt"})
    config = model.peft_config["default"].to_dict() | {"base_model_name_or_path": base, "inference_mode": True}
    write_json(folder / ADAPTER_CONFIG, config | {"target_modules": sorted(config["target_modules"])})
