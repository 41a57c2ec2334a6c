"""A grader that is a Python function of one essay. Run as a program, this serves one that was given by name."""

import copy
import inspect
import json
import pkgutil
import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from swim.uses.audit.graders.protocol import Row, Said, answer_to

Function = Callable[[Row], Any]


class FunctionGrader:
    secrets: Sequence[str] = ()

    def __init__(self, function: Function) -> None:
        self.function = function
        self.name: str = getattr(function, "__name__", type(function).__name__)
        code = getattr(function, "__code__", None)
        source = Path(code.co_filename) if code else None
        self.identity = self.name, code and (code.co_code, code.co_firstlineno), _changed(source)

    def sitting(self, rows: Sequence[Row]) -> AbstractContextManager[Iterator[Said]]:
        return nullcontext(_answer(self.function, row) for row in rows)


def _changed(source: Path | None) -> int | None:
    return source.stat().st_mtime_ns if source and source.is_file() else None


def _answer(function: Function, row: Row) -> Said:
    try:
        reply = function(copy.deepcopy(row))
        if inspect.iscoroutine(reply):
            import asyncio

            reply = asyncio.run(reply)
    except (Exception, SystemExit) as error:
        return {"id": row["id"], "error": f"{type(error).__name__}: {error}"}
    return answer_to(row, reply)


def _serve(name: str) -> None:
    home, _, attribute = name.rpartition(":")
    if home.endswith(".py"):
        sys.path.insert(0, str(Path(home).resolve().parent))
        function = runpy.run_path(home)[attribute]
    else:
        function = pkgutil.resolve_name(name)
    for line in sys.stdin:
        # The newline first, in case the function left a line of its own open.
        print("\n" + json.dumps(_answer(function, json.loads(line)), default=str))


if __name__ == "__main__":
    _serve(sys.argv[1])
