"""One call of a verb, and the three ways to make it: by command, from Python, and through the server."""

import json
import resource
import shlex
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from timing import Run, peak_megabytes, timed, timed_swim

_GRADER = "import json, sys\nfor line in sys.stdin: print(json.dumps({'id': json.loads(line)['id'], 'overall': 2}))"
INSTANT_GRADER = shlex.join([sys.executable, "-c", _GRADER])
_FLAGS = {"class_size": "--class", "n": "-n", "start": "--from"}
_TEXTS_A_REQUEST = 200


@dataclass(frozen=True)
class Call:
    verb: str
    """As it is typed. The function has `_` for the space."""
    arguments: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    out: str | None = None
    """The name of what it saves, which goes in a folder that lasts as long as the call."""

    def options_in(self, folder: str) -> dict[str, Any]:
        return self.options | ({"out": Path(folder, self.out)} if self.out else {})


@dataclass(frozen=True)
class Inputs:
    corpus: Path
    scratch: Path

    def file(self, kind: str, count: int, task: str = "") -> Path:
        """One of the kinds in inputs.py, on one task or on all."""
        path = self.scratch / f"{task or 'all'}-{count}-{kind}"
        if not path.exists():
            timed(sys.executable, Path(__file__).with_name("inputs.py"), self.corpus, kind, count, path, task)
        return path


def by_command(call: Call) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        flags = []
        for name, value in call.options_in(folder).items():
            flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
            flags += [f"--no-{flag[2:]}"] if value is False else [flag, value]
        arguments = [one for given in call.arguments for one in (given if isinstance(given, list) else [given])]
        return timed_swim(*call.verb.split(), *arguments, *flags)


def from_python(calls: list[Call]) -> list[Run]:
    """One after another in a new process. The first includes `import swim`, and each peak is the highest so far."""
    return [Run(*figures) for figures in json.loads(_in_a_new_process("python", calls).output.splitlines()[-1])]


def through_the_server(call: Call) -> Run:
    """From the request to the answer, on a server that has just become ready. The peak is the server's."""
    run = _in_a_new_process("server", [call])
    return Run(float(run.output), run.megabytes, "", run.cpu_seconds)


def _in_a_new_process(way: str, calls: list[Call]) -> Run:
    return timed(sys.executable, __file__, way, json.dumps(list(map(asdict, calls)), default=str))


def _call(call: Call) -> tuple[float, float, str, float]:
    with tempfile.TemporaryDirectory() as folder:
        started, cpu_started = time.perf_counter(), time.process_time()
        import swim

        getattr(swim, call.verb.replace(" ", "_"))(*call.arguments, **call.options_in(folder))
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    return seconds, peak_megabytes(resource.getrusage(resource.RUSAGE_SELF)), "", cpu_seconds


def _bodies(call: Call) -> list[dict[str, Any] | None]:
    if call.verb != "score":
        return [call.options or None]
    texts: dict[str, list[str]] = {}
    with Path(call.arguments[0]).open(encoding="utf-8") as file:
        for row in map(json.loads, file):
            texts.setdefault(row["task"], []).append(row["text"])
    return [
        {"task": task, "texts": some[start : start + _TEXTS_A_REQUEST]}
        for task, some in texts.items()
        for start in range(0, len(some), _TEXTS_A_REQUEST)
    ]


def _request(call: Call) -> float:
    from page import connected

    bodies = _bodies(call)
    with connected() as client:
        started = time.perf_counter()
        for body in bodies:
            client.request("POST" if body else "GET", f"/api/{call.verb}", json=body).raise_for_status()
        return time.perf_counter() - started


if __name__ == "__main__":
    given = [Call(**fields) for fields in json.loads(sys.argv[2])]
    print(json.dumps(list(map(_call, given))) if sys.argv[1] == "python" else _request(*given))
