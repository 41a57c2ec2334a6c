"""A model's files, from a folder or from the Hugging Face hub."""

from pathlib import Path

from swim.errors import SwimError

_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_OTHER_FORMATS = ["onnx/*", "openvino/*", "runs/*"]


def model_folder(name: str, revision: str | None = None) -> Path:
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import model_info, snapshot_download, try_to_load_from_cache

    try:
        if revision and not try_to_load_from_cache(name, "config.json", revision=revision):
            model_info(name, revision=revision)  # fails at once, where the download would retry for half a minute
        folder = snapshot_download(name, revision=revision, allow_patterns=_FILES, ignore_patterns=_OTHER_FORMATS)
    except Exception as error:  # the hub's client raises its transport's errors as well as its own
        cause = str(error).strip().partition("\n")[0][:160]
        raise SwimError(
            f"Cannot get '{name}' from the Hugging Face hub, and it is not a folder ({type(error).__name__}: {cause}). "
            "Check the name and the connection, or set HF_ENDPOINT to a mirror. The hub is needed only once."
        ) from error
    return Path(folder)
