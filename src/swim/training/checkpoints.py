"""Resuming a trainer, and saving what it learned."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model_state_dict
from safetensors.torch import save_file

from swim.models.weights import ADAPTER_FILE
from swim.progress import say
from swim.storage import write_json

CHECKPOINTS = "checkpoints"


def _saved_step(checkpoint: Path) -> int:
    """0 for a checkpoint that a kill left half written: the trainer's state is the last file to be saved."""
    try:
        return int(json.loads((checkpoint / "trainer_state.json").read_text("utf-8"))["global_step"])
    except (OSError, ValueError):
        return 0


def run_to_the_end(trainer: Any) -> None:
    """Train, from the newest whole checkpoint if there is one."""
    whole = filter(_saved_step, Path(trainer.args.output_dir).glob("checkpoint-*"))
    newest = max(whole, key=_saved_step, default=None)
    if newest:
        say(f"Resuming from step {_saved_step(newest)}.")
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        trainer.train(resume_from_checkpoint=str(newest) if newest else None)


def save_adapter(model: Any, folder: Path, base: str) -> None:
    """In PEFT's layout, at half precision."""
    weights = {
        name: value.to("cpu", torch.float16).contiguous() for name, value in get_peft_model_state_dict(model).items()
    }
    save_file(weights, folder / ADAPTER_FILE, metadata={"format": "pt"})
    config = model.peft_config["default"].to_dict() | {"base_model_name_or_path": base, "inference_mode": True}
    write_json(folder / "adapter_config.json", config | {"target_modules": sorted(config["target_modules"])})
