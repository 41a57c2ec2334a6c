"""What this machine offers a model."""

import os
import shutil
from importlib.util import find_spec

from swim.errors import SwimError


def usable_cores() -> int:
    if threads := os.environ.get("SWIM_THREADS", ""):
        if not threads.isdigit() or int(threads) < 1:
            raise SwimError(f"SWIM_THREADS is '{threads}'. Set it to a whole number of at least 1.")
        return int(threads)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def may_have_gpu() -> bool:
    """As far as can be told without torch, which takes seconds to load."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return not hidden and bool(shutil.which("nvidia-smi")) and all(map(find_spec, ("torch", "transformers", "peft")))


def has_gpu() -> bool:
    """Whether the `train` extra can use a CUDA GPU."""
    if not may_have_gpu():
        return False
    import torch

    return bool(torch.cuda.is_available())
