"""A grader that is a program: JSON Lines in, JSON Lines out, and no shell."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from swim.errors import SwimError
from swim.uses.audit.graders.protocol import Crash, Row, Said, parsed

_LONGEST_LINE = 1_000_000
_SHELL_WORD = re.compile(r"\|\|?|&&|;|<|\d?>.*")
_KEY_LIKE = re.compile(r"(?!-|.*\.[a-z]{1,5}$)(?:(?=.*\d)\S{8,}|\S{20,})")  # no flag, and no file's name
# Unbuffered, so that a Python grader that hangs or is killed does not take its scores with it.
_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}


def split_command(command: str) -> list[str]:
    try:
        arguments = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise SwimError(f"Cannot read the grader's command: {error}. Check its quotes.") from error
    if any(map(_SHELL_WORD.fullmatch, arguments)):
        raise SwimError("The grader runs without a shell, so pipes and redirects do not work. Put them in a script.")
    return arguments


class CommandGrader:
    def __init__(self, arguments: Sequence[str], name: str | None = None, source: Path | None = None) -> None:
        if not arguments or not shutil.which(arguments[0]):
            raise SwimError(
                "The grader's command does not start with a program that can be run. Write it like "
                '--grader "python my_grader.py", or give module:function, a URL, or a model such as openai:NAME.'
            )
        self.arguments = list(arguments)
        scripts = [Path(argument) for argument in arguments[:2] if os.path.isfile(argument)]  # noqa: PTH113 (any length)
        # Any other argument may be a key.
        self.name = name or " ".join(dict.fromkeys(path.name for path in (Path(arguments[0]), *scripts)))
        values = (argument.partition("=")[2] or argument for argument in arguments[1:])
        self.secrets = [] if name else list(filter(_KEY_LIKE.fullmatch, values))
        self.identity = self.arguments, [path.stat().st_mtime_ns for path in (*scripts, source) if path]

    @contextmanager
    def sitting(self, rows: Sequence[Row]) -> Iterator[Iterator[Said]]:
        with tempfile.TemporaryFile() as essays:  # a pipe would block on a grader that never reads
            essays.writelines(json.dumps(row).encode() + b"\n" for row in rows)
            essays.seek(0)
            try:
                process = subprocess.Popen(
                    self.arguments,
                    stdin=essays,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=os.environ | _ENVIRONMENT,
                    start_new_session=True,
                )
            except OSError as error:
                raise SwimError(f"Cannot start {self.name}: {error.strerror}. Name its interpreter first.") from error
        try:
            yield _output(process)
        finally:
            _kill_tree(process)


def _lines(stream: IO[bytes] | None) -> Iterator[str]:
    assert stream
    with stream:
        while line := stream.readline(_LONGEST_LINE):
            if text := line.decode(errors="replace").strip():
                yield text


def _output(process: subprocess.Popen[bytes]) -> Iterator[Said]:
    last_words: deque[str] = deque(maxlen=1)
    listener = threading.Thread(target=last_words.extend, args=(_lines(process.stderr),), daemon=True)
    listener.start()
    for line in _lines(process.stdout):
        value = parsed(line)
        for item in value if isinstance(value, list) else [value]:
            yield item if isinstance(item, dict) else line
    if code := process.wait():
        listener.join(1)
        raise Crash(": ".join([f"exit code {code}" if code > 0 else f"signal {-code}", *last_words]))


def _kill_tree(process: subprocess.Popen[bytes]) -> None:
    """Its descendants, even those that left its group, and its group, even those whose parent has gone."""
    family = []
    if process.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    process.wait()
