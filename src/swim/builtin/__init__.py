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
    files = sorted((FOLDER / "tasks").glob("*.toml"))
    return {file.stem: Task.from_dict({"id": file.stem} | tomllib.loads(file.read_text("utf-8"))) for file in files}
