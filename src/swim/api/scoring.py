"""`swim.score`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from swim import builtin
from swim.errors import SwimError, unknown
from swim.essay import Essay
from swim.essay_files import check_output, checked_text, read_essays, save_essays
from swim.progress import say
from swim.scoring.kinds import load_scorer, measure
from swim.task import Task
from swim.task_lookup import GivenTask, resolve_task, tasks_with

Essays = str | Path | Iterable[Essay | str]


def given_essays(essays: Essays, tasks: Mapping[str, Task], task: str | None) -> list[Essay]:
    """Essays from a file's path, or from a list of essays or of texts on `task`."""
    if task is not None:
        known = {name.lower(): name for name in tasks}
        if task.lower() not in known:
            raise unknown("task", task, tasks)
        task = known[task.lower()]
    if isinstance(essays, str | Path):
        return read_essays(Path(essays), tasks, task)
    found = []
    for number, essay in enumerate(essays, 1):
        if not isinstance(essay, Essay):
            if task is None:
                raise SwimError("Name the task that these texts answer, such as task='asap-1'.")
            essay = Essay(str(number), task, essay)
        checked_text(essay.text)
        found.append(essay)
    return found


def _on_a_new_task(task: Task) -> str:
    advice = "" if task.words else " Its levels depend on the length that you expect: give it as `words`."
    return f"The scorer never learned {task.id}, so the general scorer takes it.{advice}"


def score(
    essays: Essays,
    *,
    task: GivenTask | None = None,
    prompt: str | None = None,
    passage: str | Path | None = None,
    kind: str | None = None,
    grade: int | None = None,
    words: int | None = None,
    scorer: str | Path | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> list[Essay]:
    """The essays, in order, with `measured` and `flags`. `task` or `prompt` is for those that name none.

    A task that the scorer never learned goes to the general scorer.
    """
    if out is not None:
        check_output(Path(out), overwrite)
    loaded = load_scorer(Path(scorer) if scorer else builtin.SCORER)
    known = loaded.card.tasks
    asked = resolve_task(task, known, prompt=prompt, passage=passage, kind=kind, grade=grade, words=words)
    tasks = tasks_with(known, asked)
    given = given_essays(essays, tasks, asked.id if asked else None)
    if asked and not loaded.card.knows(asked) and any(essay.task == asked.id for essay in given):
        say(_on_a_new_task(asked))
    scored = measure(loaded, given, tasks)
    if out is not None:
        traits = {
            profile: list(dict.fromkeys(name for essay in scored for name in getattr(essay, profile)))
            for profile in ("target", "ratings", "measured")
        }
        save_essays(scored, Path(out), traits, overwrite)
    return scored
