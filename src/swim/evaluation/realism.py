"""Compare a run's errors, vocabulary and syntax with real students', for weak and strong writers apart."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from swim.agreement import resampled_sums
from swim.essay import Essay
from swim.evaluation.bootstrap import Bootstrap, figure
from swim.evaluation.results import Cohort, Comparison, Realism
from swim.rubric import OVERALL, Profile
from swim.task import Task
from swim.text.analysis import ANY_LANGUAGE, Analyser, Analysis

COHORTS = ("low", "high", "all")
_TOLERANCE = 1e-9

Analysed = Iterable[tuple[Essay, Analysis]]


@dataclass(frozen=True)
class _Sample:
    task: str
    level: float | None
    values: list[float]

    def is_in(self, cohort: str) -> bool:
        if cohort == "all" or self.level is None:
            return cohort == "all"
        return self.level <= 1 / 3 + _TOLERANCE if cohort == "low" else self.level >= 2 / 3 - _TOLERANCE


def overall_share(essay: Essay, tasks: Mapping[str, Task]) -> float | None:
    """Overall from 0 to 1, as asked or else as rated; for a profile without Overall, the mean of its traits."""
    return share_of(essay.target or essay.ratings, tasks[essay.task])


def share_of(profile: Profile, task: Task) -> float | None:
    shares = task.rubric.normalise(profile)
    return shares.get(OVERALL, fmean(shares.values())) if shares else None


def compare(
    analysed: Analysed, real_analysed: Analysed, tasks: Mapping[str, Task], analyser: Analyser, bootstrap: Bootstrap
) -> Realism:
    """Real essays are weighted so that each task has the same share of a cohort as it has in the run.

    Of a run in several languages, only the English essays count.
    """
    analysed = list(analysed)
    in_english = any(found.measures.keys() - ANY_LANGUAGE for _, found in analysed)
    names = analyser.measures if in_english else list(ANY_LANGUAGE)
    run, real = (
        [
            _Sample(essay.task, overall_share(essay, tasks), [found.measures[name] for name in names])
            for essay, found in side
            if found.measures.keys() >= set(names)
        ]
        for side in (analysed, real_analysed)
    )
    return Realism(
        checker="LanguageTool" if analyser.languagetool else "embedded",
        cohorts={
            name: _cohort([s for s in run if s.is_in(name)], [s for s in real if s.is_in(name)], names, bootstrap)
            for name in COHORTS
        },
        without_level=sum(sample.level is None for sample in run),
    )


def _cohort(run: list[_Sample], real: list[_Sample], names: Sequence[str], bootstrap: Bootstrap) -> Cohort:
    wanted, held = Counter(sample.task for sample in run), Counter(sample.task for sample in real)
    real = [sample for sample in real if sample.task in wanted]
    matched = [sample for sample in run if sample.task in held] or run
    measures, rng = {}, bootstrap.rng()
    if real:  # first, so that runs with the same real essays get the same intervals for them
        theirs = _means(real, [wanted[s.task] / held[s.task] for s in real], bootstrap.resamples, rng)
    if matched:
        ours = _means(matched, [1] * len(matched), bootstrap.resamples, rng)
        measures = {
            name: Comparison(
                run=figure(ours[:, column]),
                real=figure(theirs[:, column]) if real else None,
                difference=figure(ours[:, column] - theirs[:, column]) if real else None,
            )
            for column, name in enumerate(names)
        }
    return Cohort(essays=len(matched), real_essays=len(real), unmatched=len(run) - len(matched), measures=measures)


def _means(
    samples: Sequence[_Sample], weights: Sequence[float], resamples: int, rng: np.random.Generator
) -> NDArray[np.float64]:
    """A column for each measure. Row 0 is the sample's own mean; the rest are its resamples'."""
    columns = np.array([[1, *sample.values] for sample in samples], float) * np.array(weights)[:, None]
    sums = resampled_sums(columns, resamples, rng)
    if len(samples) == 1:
        sums[1:] = np.nan
    return sums[:, 1:] / sums[:, :1]
