"""The short files that people type: task files, recipes, passages and prompts."""

import tomllib
from pathlib import Path
from typing import Any

from swim.errors import SwimError
from swim.tables import file_size, read_text

MAX_FILE_BYTES = 1_000_000


def read_plain(path: Path, what: str) -> str:
    if path.suffix.lower() in (".docx", ".doc", ".pdf", ".rtf", ".odt"):
        raise SwimError(f"Cannot read the {what} in {path}. Save it as plain text.")
    if file_size(path) > MAX_FILE_BYTES:
        raise SwimError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Shorten it.")
    text = read_text(path)
    if "\0" in text:
        raise SwimError(f"{path} is not plain text. Save it as that.")
    if not text.strip():
        raise SwimError(f"{path} is empty. Put the {what} in it.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path, what: str, version: int, example: str) -> dict[str, Any]:
    """In a format no newer than `version`. `example` says where to see the right form."""
    try:
        content = tomllib.loads(read_plain(path, what))
    except (ValueError, RecursionError) as error:
        raise SwimError(f"{path}: not TOML: {error}. {example} shows the form.") from error
    if isinstance(content.get("version"), int) and content["version"] > version:
        raise SwimError(f"{path}: it is for a newer swim ({what} format {content['version']}). Upgrade swim.")
    return content
