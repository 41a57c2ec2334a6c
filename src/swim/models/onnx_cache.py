"""Merge and convert a writer once, into the user's cache."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from swim.models.hub import model_folder
from swim.models.weights import ADAPTER_FILE, MergedWeights
from swim.progress import progress, say
from swim.storage import cache_folder, reading_saved, staged, write_json

_GRAPH_VERSION = 5
_CHECKSUMS = "checksums.json"
_CHUNK_BYTES = 1 << 20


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
    with reading_saved("writer", adapter):
        key = hashlib.sha256(f"{_GRAPH_VERSION} {base} {revision}".encode() + (adapter / ADAPTER_FILE).read_bytes())
    folder = cache_folder() / "writers" / key.hexdigest()[:20]
    if _is_as_saved(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _is_as_saved(folder):
            if folder.exists():
                say(f"The converted writer in {folder} is damaged, so it is made again.")
            for remains in (folder, *folder.parent.glob(f".{folder.name}.*")):
                shutil.rmtree(remains, ignore_errors=True)
            _convert(base, revision, adapter, folder)
    return folder


def _convert(base: str, revision: str | None, adapter: Path, folder: Path) -> None:
    from swim.models.onnx_export import export

    source = model_folder(base, revision)
    with reading_saved("writer", adapter):
        weights = MergedWeights(source, adapter)
    say(f"Preparing the writer from {base}. This happens once.")
    with staged(folder) as scratch, progress("Converting", weights.config["num_hidden_layers"]) as advance:
        with reading_saved("model", source):
            export(weights, scratch, advance)
        shutil.copyfile(source / "tokenizer.json", scratch / "tokenizer.json")
        write_json(scratch / _CHECKSUMS, {path.name: _checksum(path) for path in scratch.iterdir()})


def _is_as_saved(folder: Path) -> bool:
    """Damaged int8 weights still load, and write nonsense."""
    try:
        checksums = dict(json.loads((folder / _CHECKSUMS).read_bytes()))
        return all(_checksum(folder / name) == checksum for name, checksum in checksums.items())
    except (FileNotFoundError, TypeError, ValueError):
        return False


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
