"""What an evaluation could not measure, and what would let it."""

from collections.abc import Mapping, Sequence

from swim.agreement import MIN_ESSAYS_AT_FIXED_LENGTH
from swim.essay import Essay
from swim.evaluation.movement import MIN_ESSAYS_A_TRAIT
from swim.evaluation.results import LeftOut, Sample
from swim.task import Task
from swim.text.language import is_english

_TASKS_NAMED = 8
NO_CORPUS = LeftOut(
    what="all that needs real essays: trained judges, the real reference, the detector and copying",
    why="No corpus was named. Make one with `swim import`, and give --corpus.",
)


def of_run(
    essays: Sequence[Essay], real: Sequence[Essay], judged: Mapping[str, Sequence[Essay]], has_corpus: bool
) -> list[LeftOut]:
    tasks, found = {essay.task for essay in essays}, []
    if has_corpus and (unmatched := _without(tasks, real)):
        found.append(LeftOut(what=f"real essays on {unmatched}", why="The corpus's test split has none."))
    if not judged:
        why = "No judge knows these tasks and their scales. Give a --corpus that has them, or name a --judge."
        found.append(LeftOut(what="scores", why=why))
    for name, some in judged.items():
        if unknown := _without(tasks, some):
            why = "It did not learn those tasks on these scales, so its figures cover only the others."
            found.append(LeftOut(what=f"the scores of “{name}” on {unknown}", why=why))
    if not any(essay.target for essay in essays):
        why = "No essay has a target. Give each a `target`, or in a table columns such as target_overall."
        found.append(LeftOut(what="agreement with profiles", why=why))
    return found


def of_language(essays: Sequence[Essay], tasks: Mapping[str, Task]) -> list[LeftOut]:
    count = sum(not is_english(essay.text, tasks[essay.task].language) for essay in essays)
    what = f"errors, clauses and depth, for the {count:,} of {len(essays):,} essays that are not in English"
    return [LeftOut(what=what, why="The checker and the parser know only English.")] if count else []


def _without(tasks: set[str], essays: Sequence[Essay]) -> str:
    lacking = sorted(tasks - {essay.task for essay in essays})
    more = len(lacking) - _TASKS_NAMED
    return ", ".join(lacking[:_TASKS_NAMED]) + f" and {more} more" * (more > 0)


def of_sample(sample: Sample) -> list[LeftOut]:
    aligned, found = [(judged, judged.alignment) for judged in sample.judged.values() if judged.alignment], []
    if aligned and all(alignment.fixed_length_qwk.value is None for _, alignment in aligned):
        why = f"It needs {MIN_ESSAYS_AT_FIXED_LENGTH} essays on one task or pool, at levels that vary."
        found.append(LeftOut(what="QWK with length held fixed", why=why))
    if aligned and not any(judged.matrices for judged, _ in aligned):
        why = f"It needs {MIN_ESSAYS_A_TRAIT} essays for each asked trait, on tasks with the same traits."
        found.append(LeftOut(what="what moves when one asked trait moves", why=why))
    return found
