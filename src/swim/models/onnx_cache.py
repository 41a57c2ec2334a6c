"""Merge and convert a writer once, into the user's cache."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from swim.models.hub import model_folder
from swim.models.weights import ADAPTER_FILE, MergedWeights
from swim.progress import progress, say
from swim.storage import cache_folder, staged

_GRAPH_VERSION = 2


def convertible(config: Mapping[str, Any]) -> bool:
    """Whether the int8 engine can run a model with this `config.json`."""
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return (
        config.get("model_type") == "llama"
        and config.get("hidden_act") == "silu"
        and rope.get("rope_type", "default") == "default"
        and not (config.get("attention_bias") or config.get("mlp_bias"))
        and (config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]) % 16 == 0
    )


def converted(base: str, revision: str | None, adapter: Path) -> Path:
    """The folder of the converted model. A second run at the same time waits for the first one's."""
    key = hashlib.sha256(f"{_GRAPH_VERSION} {base} {revision}".encode() + (adapter / ADAPTER_FILE).read_bytes())
    folder = cache_folder() / "writers" / key.hexdigest()[:20]
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            from swim.models.onnx_export import export

            source = model_folder(base, revision)
            say(f"Preparing the writer from {base}. This happens once.")
            weights = MergedWeights(source, adapter)
            with staged(folder) as scratch, progress("Converting", weights.config["num_hidden_layers"]) as advance:
                export(weights, scratch, advance)
                shutil.copyfile(source / "tokenizer.json", scratch / "tokenizer.json")
    return folder
