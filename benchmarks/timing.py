"""Time a whole command, start-up included, with its peak memory, and print tables of such figures."""

import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from resource import struct_rusage


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def peak_megabytes(usage: struct_rusage) -> float:
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def timed(*command: object) -> Run:
    """The peak is never below this process's own, so call it from one that has loaded little."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        messages.seek(0)
        if status:
            raise RuntimeError(f"{command} failed:\n{messages.read()[-2000:]}")
        return Run(seconds, peak_megabytes(usage), output.read(), usage.ru_utime + usage.ru_stime)


def timed_swim(*arguments: object) -> Run:
    return timed(sys.executable, "-m", "swim", *arguments)


class Table:
    """Markdown, printed a row at a time. A measure that fails costs only its own cell, and fails `close`."""

    def __init__(self, *headings: str) -> None:
        self._failures: list[str] = []
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    def cell(self, measure: Callable[..., object], *arguments: object) -> object:
        try:
            return measure(*arguments)
        except Exception:
            self._failures.append(traceback.format_exc())
            return "failed"

    def close(self) -> None:
        if self._failures:
            sys.exit("\n".join(["", *self._failures]))
