"""Practice essays: one answer each to many different tasks, so that a writer learns to read a task."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from swim.errors import SwimError
from swim.essay import Essay
from swim.general import general_task
from swim.settings import Settings
from swim.tables import read_rows
from swim.task import Task


class _Practice(Settings):
    prompt: str
    text: str
    level: Annotated[int, Field(ge=1, le=6)]
    passage: str = ""
    kind: str | None = None


def read_practice(path: Path) -> list[tuple[Task, Essay]]:
    """A table with `prompt`, `text` and `level` on the general rubric, and optionally `passage` and `kind`."""
    pairs = []
    for number, row in enumerate(read_rows(path, lambda names: "prompt" in names, "'prompt', 'text' and 'level'")):
        with row.blamed():
            given = _Practice.of(**row.cells)
            task = general_task(given.prompt, given.passage, given.kind)
        levels = dict.fromkeys(task.rubric.names, float(given.level))
        # As one block, like ASAP's essays: the layout must not tell the model which kind of writing is wanted.
        pairs.append((task, Essay(f"practice-{number}", task.id, " ".join(given.text.split()), ratings=levels)))
    if not pairs:
        raise SwimError(f"{path} has no practice essays. Add a row for each.")
    return pairs
