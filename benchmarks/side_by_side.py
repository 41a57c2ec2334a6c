"""Run a function of `peers` in a process of its own, and keep what several parts of the benchmark need."""

import json
import sys
import tempfile
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from timing import timed


def child(function: str, *arguments: object) -> SimpleNamespace:
    """The fields that `peers.MODULE.FUNCTION` returns, with the process's `whole_seconds` and `megabytes`."""
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(arguments, file, default=str)
        file.flush()
        run = timed(sys.executable, __file__, function, file.name)
    return SimpleNamespace(
        **json.loads(run.output.splitlines()[-1]), whole_seconds=run.seconds, megabytes=run.megabytes
    )


def kept(scratch: Path, name: str, measure, *arguments: object) -> SimpleNamespace:
    """Measured by the first part that asks for it."""
    file = scratch / f"measured-{name}.json"
    if not file.exists():
        file.write_text(json.dumps(vars(measure(*arguments))))
    return SimpleNamespace(**json.loads(file.read_text()))


def add_row(table, name: str, cells, *arguments: object) -> None:
    """A peer that fails costs only its own row."""
    found = table.cell(cells, *arguments)
    table.row(name, *(found if isinstance(found, tuple) else [found]))


if __name__ == "__main__":
    module, _, function = sys.argv[1].partition(".")
    with redirect_stdout(sys.stderr):
        result = getattr(import_module(f"peers.{module}"), function)(*json.loads(Path(sys.argv[2]).read_text()))
    print(f"\n{json.dumps(result)}")
