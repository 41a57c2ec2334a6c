"""A model's files, from a folder or from the Hugging Face hub."""

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from swim.errors import SwimError
from swim.progress import say
from swim.storage import is_intact, needing_room

# On a GPU, transformers would fetch and run kernels from the hub at each start, and so fail offline.
os.environ.setdefault("USE_HUB_KERNELS", "0")

_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_OTHER_FORMATS = ["onnx/*", "openvino/*", "runs/*"]
_INDEX = "model.safetensors.index.json"
_CHECKED = ("*config.json", "tokenizer.json", _INDEX, "*.safetensors")
_TOKENIZERS = ("tokenizer.json", "vocab.*", "*.model")


def model_folder(name: str, revision: str | None = None) -> Path:
    """A model that the hub's cache holds whole is used as it is, without a word to the hub."""
    if Path(name).is_dir():
        if damaged := _damaged_file(Path(name)):
            raise SwimError(f"{damaged} is damaged. Restore it, or download the model again.")
        return Path(name)
    from huggingface_hub import constants

    try:
        with needing_room(Path(constants.HF_HUB_CACHE)):
            return _snapshot(name, revision)
    except SwimError:
        raise
    except Exception as error:  # the hub's client raises its transport's errors as well as its own
        cause = str(error).strip().partition("\n")[0][:160]
        raise SwimError(
            f"Cannot get '{name}' from the Hugging Face hub, and it is not a folder ({type(error).__name__}: {cause}). "
            "Check the name and the connection, or set HF_ENDPOINT to a mirror. The hub is needed only once."
        ) from error


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import constants, model_info, snapshot_download

    fetch = partial(snapshot_download, name, revision=revision, allow_patterns=_FILES, ignore_patterns=_OTHER_FORMATS)
    damaged = None
    with suppress(FileNotFoundError):
        cached = Path(str(fetch(local_files_only=True)))
        if damaged := _damaged_file(cached):
            say(f"{damaged} is damaged, so the model is downloaded again.")
        elif _is_complete(cached):
            return cached
    # This fails at once, where the download would retry for half a minute.
    model_info(name, revision=revision, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    folder = Path(str(fetch(force_download=bool(damaged))))
    if damaged := _damaged_file(folder):
        raise SwimError(f"{damaged} came damaged. Repeat the command to download it again.")
    return folder


def _damaged_file(folder: Path) -> Path | None:
    return next((path for pattern in _CHECKED for path in folder.glob(pattern) if not is_intact(path)), None)


def _is_complete(folder: Path) -> bool:
    """A download may have been cut off between files, or another program may have fetched only some."""
    index = folder / _INDEX
    weights = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in _TOKENIZERS)
    return has_tokenizer and all((folder / name).exists() for name in {"config.json", *weights})
