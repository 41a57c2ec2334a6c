"""The essays nearest to their profiles, and furthest from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean

from swim.essay import Essay
from swim.evaluation.alignment import misses
from swim.evaluation.results import Example, Shown
from swim.task import Task
from swim.text.analysis import Analysis

_SHOWN = 3


def best_and_worst(
    judge: str,
    essays: Sequence[Essay],
    real: Sequence[Essay],
    tasks: Mapping[str, Task],
    analyse: Callable[[Sequence[Essay]], list[Analysis]],
    may_show: Callable[[Essay], bool],
) -> tuple[list[Example], list[Example]]:
    """Both kinds of essay carry the judge's levels. Without `real` essays, none stands beside them."""

    def shown(essay: Essay) -> Shown:
        mistakes = analyse([essay])[0].mistakes
        return Shown(
            id=essay.id,
            text=essay.text,
            levels=essay.target,
            measured=essay.measured,
            flags=essay.flags,
            mistakes=mistakes,
        )

    def example(essay: Essay, miss: float) -> Example:
        nearest = _nearest(essay, real, tasks[essay.task])
        beside = shown(nearest) if nearest else None
        return Example(task=essay.task, judge=judge, miss=miss, essay=shown(essay), real=beside)

    missed = [(essay, fmean(some)) for essay in essays if (some := misses(essay, tasks[essay.task]))]
    # A flagged text gets the lowest levels, which is no hit for a writer that was asked for them.
    ranked = sorted(missed, key=lambda entry: (bool(entry[0].flags), entry[1]))
    half = (len(ranked) + 1) // 2
    best, worst = (
        [example(*entry) for entry in islice((entry for entry in side if may_show(entry[0])), _SHOWN)]
        for side in (ranked[:half], ranked[half:][::-1])
    )
    return best, worst


def _nearest(essay: Essay, real: Sequence[Essay], task: Task) -> Essay | None:
    distances = [
        (fmean(some), place)
        for place, other in enumerate(real)
        if other.task == essay.task and (some := misses(replace(essay, measured=other.target), task))
    ]
    return real[min(distances)[1]] if distances else None
