"""The task and the essays that a caller gives, read the same way for every verb."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypedDict

from swim.builtin import builtin_tasks
from swim.corpus.store import read_tasks
from swim.errors import SwimError, blamed, unknown
from swim.essay import Essay
from swim.essay_files import checked_text, read_essays
from swim.tables import file_size
from swim.task import Task
from swim.task_lookup import GivenTask, is_task_file, resolve_task, tasks_with

Essays = str | Path | Iterable[Essay | str]


class OwnPrompt(TypedDict, total=False):
    """A task from a bare prompt, as `swim.write` takes it."""

    prompt: str | None
    passage: str | Path | None
    kind: str | None
    grade: int | None
    words: int | None


def take_prompt(options: dict[str, Any]) -> Any:
    """Move an `OwnPrompt`'s fields out of a verb's other options."""
    return {name: options.pop(name) for name in OwnPrompt.__annotations__ if name in options}


def _tasks_beside(essays: Essays | None) -> dict[str, Task]:
    if isinstance(essays, str | Path) and file_size(path := Path(essays)) and path.with_name("corpus.json").is_file():
        return read_tasks(path.parent)
    return {}


@dataclass(frozen=True)
class Given:
    task: Task | None
    """For essays that name none."""
    known: dict[str, Task]

    @classmethod
    def of(
        cls, task: GivenTask | None, own: OwnPrompt, known: Mapping[str, Task], essays: Essays | None = None
    ) -> Self:
        """`known` are the tasks of the models in use. `essays` in a corpus's folder bring that corpus's."""
        if stray := own.keys() - OwnPrompt.__annotations__.keys():
            raise unknown("setting", min(stray), OwnPrompt.__annotations__)
        every = builtin_tasks() | _tasks_beside(essays) | dict(known)
        by_id = isinstance(task, str) and not is_task_file(task)  # a file's task takes the place of the corpus's
        return cls(resolve_task(task, every if by_id else known, **own), every)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """All that essays may name."""
        return tasks_with(self.known, self.task)

    def essays(self, given: Essays) -> list[Essay]:
        """From a file's path, or from a list of essays or of texts. Each names one of `tasks`, and fits its rubric."""
        if isinstance(given, str | Path):
            return read_essays(Path(given), self.tasks, self.task.id if self.task else None)
        return [self._essay(essay, number) for number, essay in enumerate(given, 1)]

    def _essay(self, essay: Essay | str, number: int) -> Essay:
        if isinstance(essay, str):
            if self.task is None:
                raise SwimError("Name the task that these texts answer, such as task='asap-1'.")
            essay = Essay(str(number), self.task.id, essay)
        with blamed(f"Essay {number} of the list"):
            if not (isinstance(essay, Essay) and isinstance(essay.text, str)):
                raise SwimError("it is no text. Give a string or a `swim.Essay`, and '' for a missing one.")
            if (task := self.tasks.get(essay.task)) is None:
                raise SwimError(f"{unknown('task', essay.task, self.tasks)} For your own, give its task or prompt.")
            target, ratings = task.rubric.profile(essay.target), task.rubric.profile(essay.ratings)
            return replace(essay, task=task.id, text=checked_text(essay.text), target=target, ratings=ratings)
