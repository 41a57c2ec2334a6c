"""From what a user gives as a task to a `Task`. Every verb goes through here."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from swim.builtin import builtin_tasks
from swim.errors import SwimError, unknown
from swim.general import general_task
from swim.task import Task, checked_task, fingerprint

GivenTask = str | Path | Task
_FILE_NAME = re.compile(r".{1,260}\.(?:txt|md|docx?|pdf)", re.IGNORECASE)


def resolve_task(
    task: GivenTask | None,
    known: Mapping[str, Task] | None = None,
    *,
    prompt: str | None = None,
    passage: str | Path | None = None,
    kind: str | None = None,
    grade: int | None = None,
    words: int | None = None,
) -> Task | None:
    """An id among `known` or the built-in tasks, a .toml file, a `Task`, or a bare prompt. None if none is given.

    `passage` is the text, or a `Path` to it. A new task never gets the id of a known one that it differs from.
    """
    if prompt is None:
        details = {"passage": passage, "kind": kind, "grade": grade, "words": words}
        if stray := [name for name, value in details.items() if value is not None]:
            raise SwimError(f"--{stray[0]} goes with --prompt. Give a prompt, or set {stray[0]} in a task file.")
        return None if task is None else find_task(task, known)
    if task is not None:
        raise SwimError("Give a task or a prompt, not both.")
    if isinstance(passage, Path):
        from swim.small_files import read_plain

        passage = read_plain(passage, "passage")
    elif passage and _FILE_NAME.fullmatch(passage):
        raise SwimError(f"The passage '{passage}' looks like a file's name. Give its text or, in Python, a `Path`.")
    return find_task(general_task(prompt, passage or "", kind, grade, words), known)


def find_task(task: GivenTask, known: Mapping[str, Task] | None = None) -> Task:
    tasks = builtin_tasks() | dict(known or {})
    by_id = {name.lower(): found for name, found in tasks.items()}
    if not isinstance(task, Task):
        name = str(task).strip()
        if name.lower() in by_id:
            return by_id[name.lower()]
        if not is_task_file(name):
            raise SwimError(f"{unknown('task', name, tasks)} For your own, give a .toml file or --prompt.")
        from swim.task_files import read_task

        task = read_task(Path(name))
    namesake = by_id.get(checked_task(task).id.lower())
    if namesake is None:
        return task
    return replace(task, id=namesake.id if namesake.is_same(task) else _distinct_id(task))


def is_task_file(name: str) -> bool:
    return name.strip().lower().endswith(".toml")


def tasks_with(known: Mapping[str, Task], task: Task | None) -> dict[str, Task]:
    """The tasks that rows of essays may name, once a user has given `task`. For `read_essays`."""
    if task is None:
        return dict(known)
    # A writer that knew another task by this id gave its essays the longer one.
    return dict(known) | ({} if task.id in known else {_distinct_id(task): task}) | {task.id: task}


def _distinct_id(task: Task) -> str:
    scales = " ".join(f"{trait.name} {trait.scale}" for trait in task.rubric)
    return f"{task.id}-{fingerprint(f'{task.prompt} {task.passage} {scales}')}"
