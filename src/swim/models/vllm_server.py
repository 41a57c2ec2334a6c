"""A vLLM server on loopback for as long as it is needed. It has its own process, so the GPU is free afterwards."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from swim.errors import SwimError
from swim.models.access import Access
from swim.models.hub import model_folder
from swim.models.protocol import LanguageModel
from swim.progress import say

_HOST, _NAME = "127.0.0.1", "writer"
_CONCURRENCY = 96
_WINDOW = 16_384
_START_SECONDS = 1800
_LORA_RANKS = (8, 16, 32, 64, 128, 256)  # vLLM takes no other limits
_LAUNCHERS_VARIABLES = ("RANK", "WORLD_SIZE", "LOCAL_", "GROUP_", "ROLE_", "MASTER_", "TORCHELASTIC_")


def _flags(source: Path, adapter: Path | None) -> list[str]:
    window = json.loads((source / "config.json").read_text("utf-8")).get("max_position_embeddings", _WINDOW)
    flags = ["--max-model-len", str(min(window, _WINDOW))]
    flags += ["--generation-config", "vllm"]  # the maker's repetition penalty would change every essay
    flags += ["--default-chat-template-kwargs", json.dumps({"enable_thinking": False})]
    if adapter is None:
        return [*flags, "--served-model-name", _NAME]
    rank = json.loads((adapter / "adapter_config.json").read_text("utf-8"))["r"]
    limit = next((limit for limit in _LORA_RANKS if limit >= rank), rank)
    return [*flags, "--enable-lora", "--max-lora-rank", str(limit), "--lora-modules", f"{_NAME}={adapter.resolve()}"]


def _wait_until_ready(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, HTTPException):
            connection = HTTPConnection(_HOST, port, timeout=10)
            connection.request("GET", "/health")
            if connection.getresponse().status == 200:
                return
        time.sleep(0.2)
    raise SwimError(f"vLLM did not start. {log} says why. Put that right, or leave out vllm.")


@contextmanager
def served(base: str, revision: str | None, adapter: Path | None, log: Path) -> Iterator[LanguageModel]:
    """A chat model, with a LoRA adapter if one is given."""
    from swim.models.openai_api import OpenAIModel

    source, key = model_folder(base, revision), secrets.token_hex()
    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", str(source), *_flags(source, adapter)]
    command += ["--host", _HOST, "--port", str(port)]
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_LAUNCHERS_VARIABLES)}
    variables |= {"VLLM_API_KEY": key, "VLLM_NO_USAGE_STATS": "1"}
    say(f"Starting vLLM. Its log is {log}.")
    with log.open("ab") as file, subprocess.Popen(command, stdout=file, stderr=file, env=variables) as server:
        try:
            _wait_until_ready(server, port, log)
            access = Access("openai", f"http://{_HOST}:{port}/v1", "VLLM_API_KEY", key, foreign=True)
            yield OpenAIModel(_NAME, access, _CONCURRENCY)
        finally:
            server.terminate()
