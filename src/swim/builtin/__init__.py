"""What ships with swim: eight tasks, a general rubric, a writer and a scorer."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from swim.errors import unknown
from swim.known_traits import GENERAL_TRAITS
from swim.rubric import Rubric, Scale, Trait
from swim.task import KINDS, Task

FOLDER = Path(__file__).parent
WRITER = FOLDER / "writer"
SCORER = FOLDER / "scorer"
GENERAL_SCORER = FOLDER / "general_scorer"


@cache
def _wording(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / "tasks" / "wording" / f"{name}.toml").read_text("utf-8"))


@cache
def general_rubric(kind: str) -> Rubric:
    if kind not in KINDS:
        raise unknown("kind of task", kind, KINDS)
    wording = _wording("traits") | {"overall": _wording("traits")["argument_overall"]} | _wording("general")[kind]
    worded = {name: wording[name] | {"descriptors": tuple(wording[name]["descriptors"])} for name in GENERAL_TRAITS}
    return Rubric(tuple(Trait(name, Scale(1, 6), **fields) for name, fields in worded.items()))


@cache
def builtin_tasks() -> dict[str, Task]:
    tasks = {}
    for file in sorted((FOLDER / "tasks").glob("*.toml")):
        fields = tomllib.loads(file.read_text("utf-8"))
        for trait in fields["traits"].values():
            trait |= _wording("traits")[trait.pop("wording")]
        tasks[file.stem] = Task.from_dict({"id": file.stem} | fields)
    return tasks
