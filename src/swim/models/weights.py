"""A base model's weights with a LoRA adapter merged in, read without torch."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

ADAPTER_FILE = "adapter_model.safetensors"


def _lora_key(module: str, side: str) -> str:
    return f"base_model.model.{module}.lora_{side}.weight"


class MergedWeights:
    def __init__(self, base: Path, adapter: Path | None) -> None:
        import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, and is slow to load)

        self.config = json.loads((base / "config.json").read_text("utf-8"))
        files = [safe_open(path, "numpy") for path in sorted(base.glob("*.safetensors"))]
        self._files = {name: file for file in files for name in file.keys()}  # noqa: SIM118
        self._lora = load_file(adapter / ADAPTER_FILE) if adapter else {}
        if adapter:
            settings = json.loads((adapter / "adapter_config.json").read_text("utf-8"))
            self._scale = settings["lora_alpha"] / settings["r"]
            mergeable = {_lora_key(name.removesuffix(".weight"), side) for name in self._files for side in "AB"}
            if stray := self._lora.keys() - mergeable:  # else the bare base model would write, unnoticed
                raise ValueError(f"{base} has no weight for the adapter's {min(stray)}")

    def __getitem__(self, module: str) -> NDArray[np.float32]:
        weight = self._files[f"{module}.weight"].get_tensor(f"{module}.weight").astype(np.float32)
        down, up = (self._lora.get(_lora_key(module, side)) for side in "AB")
        if down is not None and up is not None:
            weight += self._scale * (up.astype(float) @ down.astype(float))  # exact, however many threads share it
        return weight
