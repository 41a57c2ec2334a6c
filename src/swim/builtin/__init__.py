"""What ships with swim: eight tasks, a writer and a scorer."""

import tomllib
from functools import cache
from pathlib import Path

from swim.task import Task

FOLDER = Path(__file__).parent
WRITER = FOLDER / "writer"
SCORER = FOLDER / "scorer"


@cache
def builtin_tasks() -> dict[str, Task]:
    wording = tomllib.loads((FOLDER / "tasks" / "wording" / "traits.toml").read_text("utf-8"))
    tasks = {}
    for file in sorted((FOLDER / "tasks").glob("*.toml")):
        fields = tomllib.loads(file.read_text("utf-8"))
        for trait in fields["traits"].values():
            trait |= wording[trait.pop("wording")]
        tasks[file.stem] = Task.from_dict({"id": file.stem} | fields)
    return tasks
