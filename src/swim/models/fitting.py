"""What every fine-tuning shares: batches by length, the trainer's arguments, checkpoints and resuming."""

import ctypes
import json
import math
import platform
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch.nn.utils.rnn import pad_sequence

from swim.models.fit_settings import FitSettings
from swim.models.torch_weights import has_bf16
from swim.processes import process_count
from swim.progress import say
from swim.storage import CHECKPOINTS

PAD_TO_MULTIPLE = 16  # few distinct shapes, so that matrix kernels are reused
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

Item = TypeVar("Item")


def keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the kernel, only to fault it in again on the next step."""
    if platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 2**31 - 1)


def batches_by_length(
    items: Iterable[Item], length: Callable[[Item], int], max_items: int, max_tokens: int
) -> list[list[Item]]:
    """Batches of items of like length, so that next to nothing is spent on padding."""
    batches: list[list[Item]] = []
    for item in sorted(items, key=length):
        if batches and len(batches[-1]) < max_items and (len(batches[-1]) + 1) * length(item) <= max_tokens:
            batches[-1].append(item)
        else:
            batches.append([item])
    return batches


def padded(sequences: Sequence[Sequence[int]], value: int, multiple: int = PAD_TO_MULTIPLE) -> torch.Tensor:
    block = pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=value)
    return torch.nn.functional.pad(block, (0, -block.shape[1] % multiple), value=value)


def model_inputs(sequences: Sequence[Sequence[int]], pad: int = 0) -> dict[str, torch.Tensor]:
    return {"input_ids": padded(sequences, pad), "attention_mask": padded([[1] * len(ids) for ids in sequences], 0)}


def trainer_arguments(settings: FitSettings, out: Path) -> dict[str, Any]:
    """For `TrainingArguments` and its subclasses. Each row of the data set is taken to be a whole batch."""
    return {
        "output_dir": str(out / CHECKPOINTS),
        "num_train_epochs": settings.epochs,
        "max_steps": settings.max_steps or -1,
        "learning_rate": settings.learning_rate,
        "lr_scheduler_type": "cosine",
        "warmup_steps": settings.warmup,
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": math.ceil(settings.accumulation / process_count()),
        "ddp_find_unused_parameters": False,
        "bf16": has_bf16(),
        "use_cpu": not torch.cuda.is_available(),
        "remove_unused_columns": False,
        "save_steps": settings.save_every,
        "save_total_limit": 2,
        "logging_steps": 10,
        "report_to": "none",
        "seed": settings.seed,
    }


def _saved_step(checkpoint: Path) -> int:
    """0 for a checkpoint that a kill left half written: the trainer's state is the last file to be saved."""
    try:
        return int(json.loads((checkpoint / "trainer_state.json").read_text("utf-8"))["global_step"])
    except (OSError, ValueError):
        return 0


def run_to_the_end(trainer: Any) -> None:
    """Train, from the newest whole checkpoint if there is one."""
    keep_freed_memory()
    whole = filter(_saved_step, Path(trainer.args.output_dir).glob("checkpoint-*"))
    newest = max(whole, key=_saved_step, default=None)
    if newest:
        say(f"Resuming from step {_saved_step(newest)}.")
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        trainer.train(resume_from_checkpoint=str(newest) if newest else None)
