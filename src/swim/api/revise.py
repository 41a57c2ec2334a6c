"""`swim.revise`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from swim.api.given import Essays, Given, OwnPrompt
from swim.api.writing import kept_writer
from swim.errors import SwimError
from swim.essay import Essay
from swim.essay_files import check_output, save_essays
from swim.progress import say
from swim.report.wording import counted
from swim.scoring.kinds import measure
from swim.task import Task
from swim.task_lookup import GivenTask
from swim.text.language import is_english
from swim.text.plain import has_words
from swim.uses.revise.moves import Move, moved_profile, steps_on
from swim.uses.revise.reviser import revisions
from swim.writing.new_tasks import writer_for
from swim.writing.options import WriteOptions
from swim.writing.orders import parse_profile
from swim.writing.writers import Writer

_IDS_NAMED = 5


def revise(
    essays: Essays,
    improve: Mapping[str, object] | str,
    *,
    task: GivenTask | None = None,
    model: str | Path | None = None,
    scorer: str | Path | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
    **own: Unpack[OwnPrompt],
) -> list[Essay]:
    """The next draft of each essay, in order, with traits moved as in `{"organization": +1, "conventions": -1}`.

    `task` or `prompt` is the essays' own task, if the writer does not know it. `model` is a writer from `swim train`.
    """
    asked = parse_profile(improve) if isinstance(improve, str) else improve
    if not asked:
        raise SwimError("Name what is to move, as in --improve organization=+1.")
    if out is not None:
        check_output(Path(out), overwrite)
    options = WriteOptions.of(model=model, scorer=scorer)
    if options.provider:
        raise SwimError("Revising edits a draft and prompts no model. Name a folder from `swim train`, or none.")
    writer = kept_writer(options)
    given = Given.of(task, own, writer.tasks, essays)
    firsts = given.essays(essays)
    tasks = {essay.task: given.tasks[essay.task] for essay in firsts}
    steps = {name: steps_on(task, asked) for name, task in tasks.items()}
    _check(firsts, tasks)
    writer = writer_for(writer, tasks.values())
    moves = [_move(writer, essay, steps[essay.task]) for essay in firsts]
    revised = list(revisions(writer.students, moves, seed, writer))
    stopped = [move.essay for move in moves if _falls_short(move, steps[move.task.id])]
    _mention(stopped, "a trait stops at the end of its scale")
    _mention(
        [first for first, one in zip(firsts, revised, strict=True) if one.no_room], "no room for some of the edits"
    )
    _mention(
        [essay for essay in firsts if not essay.synthetic],
        "not marked synthetic, so taken for students' own. The new drafts hold their words, and say so in `real_text`",
    )
    seconds = measure(writer.scorer, [one.essay for one in revised])
    if out is not None:
        traits = list(dict.fromkeys(name for essay in seconds for name in essay.target))
        save_essays(seconds, Path(out), {"target": traits, "measured": traits}, overwrite)
    return seconds


def _check(essays: Sequence[Essay], tasks: Mapping[str, Task]) -> None:
    for essay in essays:
        if not has_words(essay.text):
            raise SwimError(f"Essay {essay.id} has no words to revise. Remove it.")
        if not is_english(essay.text, tasks[essay.task].language):
            raise SwimError(f"Essay {essay.id} is not in English, and the edits know only English. Remove it.")


def _move(writer: Writer, essay: Essay, steps: Mapping[str, float]) -> Move:
    task = writer.tasks[essay.task]
    levels = essay.target or essay.ratings or essay.measured or writer.scorer.score(task.id, [essay.text])[0].levels
    before = writer.students.planner.complete(task, levels)
    return Move(essay, task, before, moved_profile(task, before, steps))


def _falls_short(move: Move, steps: Mapping[str, float]) -> bool:
    return any(move.before[name] + step not in move.task.rubric[name].scale for name, step in steps.items())


def _mention(essays: Sequence[Essay], what: str) -> None:
    if essays:
        ids = ", ".join(essay.id for essay in essays[:_IDS_NAMED]) + ", …" * (len(essays) > _IDS_NAMED)
        say(f"{counted(len(essays), 'essay')} ({ids}): {what}.")
