"""`swim.score`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from swim import builtin
from swim.errors import SwimError, unknown
from swim.essay import Essay
from swim.essay_files import check_output, checked_text, read_essays, save_essays
from swim.scoring.kinds import load_scorer, measure
from swim.task import Task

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


def score(
    essays: Essays,
    *,
    task: str | None = None,
    scorer: str | Path | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> list[Essay]:
    """The essays, in order, with `measured` and `flags`. `task` is for those that name none."""
    if out is not None:
        check_output(Path(out), overwrite)
    loaded = load_scorer(Path(scorer) if scorer else builtin.SCORER)
    scored = measure(loaded, given_essays(essays, loaded.card.tasks, task))
    if out is not None:
        traits = {
            kind: list(dict.fromkeys(name for essay in scored for name in getattr(essay, kind)))
            for kind in ("target", "ratings", "measured")
        }
        save_essays(scored, Path(out), traits, overwrite)
    return scored
