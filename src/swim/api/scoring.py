"""`swim.score`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from swim import builtin
from swim.api.given import Essays, Given, OwnPrompt
from swim.essay import Essay
from swim.essay_files import check_output, save_essays
from swim.progress import say
from swim.scoring.kinds import load_scorer, measure
from swim.task import Task
from swim.task_lookup import GivenTask


def _on_new_tasks(tasks: Sequence[Task]) -> str:
    which = f"{tasks[0].id}, so the general scorer takes it"
    if len(tasks) > 1:
        which = f"{len(tasks):,} of these tasks, so the general scorer takes them"
    advice = " Its levels depend on the length that you expect: give it as `words`."
    return f"The scorer never learned {which}.{advice * any(not task.words for task in tasks)}"


def score(
    essays: Essays,
    *,
    task: GivenTask | None = None,
    scorer: str | Path | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    **own: Unpack[OwnPrompt],
) -> list[Essay]:
    """The essays, in order, with `measured` and `flags`. `task` or `prompt` is for those that name none.

    A task that the scorer never learned goes to the general scorer.
    """
    if out is not None:
        check_output(Path(out), overwrite)
    loaded = load_scorer(Path(scorer) if scorer else builtin.SCORER)
    given = Given.of(task, own, loaded.card.tasks, essays)
    read = given.essays(essays)
    used = {essay.task: given.tasks[essay.task] for essay in read}
    if new := [one for one in used.values() if not loaded.card.knows(one)]:
        say(_on_new_tasks(new))
    scored = measure(loaded, read, used)
    if out is not None:
        traits = {
            profile: list(dict.fromkeys(name for essay in scored for name in getattr(essay, profile)))
            for profile in ("target", "ratings", "measured")
        }
        save_essays(scored, Path(out), traits, overwrite)
    return scored
