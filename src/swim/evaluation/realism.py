"""Compare a run's errors, vocabulary and syntax with real students', for weak and strong writers apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from swim.agreement import interval
from swim.essay import Essay
from swim.rubric import OVERALL
from swim.task import Task
from swim.text.analysis import Analysis, analyse, analysis_key
from swim.text.mistakes import KINDS, Mistake

__all__ = ["MEASURES", "Analysis", "Cohort", "Mistake", "Realism", "analyse", "analysis_key", "compare"]

MEASURES = (*KINDS, "mattr", "clauses", "depth")
"""The first three are errors per 100 words; `clauses` and `depth` are per sentence."""
COHORTS = ("low", "high", "all")
_TOLERANCE = 1e-9


class Estimate(BaseModel):
    """A mean over essays, with its 95% bootstrap interval; there is none for a single essay."""

    mean: float
    interval: tuple[float, float] | None


class Comparison(BaseModel):
    run: Estimate
    real: Estimate | None = None
    difference: Estimate | None = None
    """The run's mean less the real one."""


class Cohort(BaseModel):
    essays: int
    real_essays: int
    unmatched: int
    """The run's essays that were left out because their task has no real essay in this cohort."""
    measures: dict[str, Comparison]
    """By the names in `MEASURES`; empty when the cohort has no essays."""


class Realism(BaseModel):
    checker: str
    """Either `embedded` or `LanguageTool`."""
    cohorts: dict[str, Cohort]
    """`low` (Overall in the lowest third of its scale), `high` (in the highest third) and `all`."""
    without_words: int
    without_level: int
    """Essays that count only towards `all`."""

    def rows(self) -> list[dict[str, object]]:
        """The figures as one flat table."""
        return [
            {"cohort": name, "measure": measure, "essays": cohort.essays, "real_essays": cohort.real_essays}
            | {
                column: value
                for side, estimate in comparison
                for column, value in zip(
                    (side, f"{side}_low", f"{side}_high"),
                    (estimate.mean, *(estimate.interval or (None, None))) if estimate else (None,) * 3,
                    strict=True,
                )
            }
            for name, cohort in self.cohorts.items()
            for measure, comparison in cohort.measures.items()
        ]


@dataclass(frozen=True)
class _Sample:
    task: str
    level: float | None
    values: list[float | None]

    def is_in(self, cohort: str) -> bool:
        if cohort == "all" or self.level is None:
            return cohort == "all"
        return self.level <= 1 / 3 + _TOLERANCE if cohort == "low" else self.level >= 2 / 3 - _TOLERANCE


def compare(
    essays: Sequence[Essay],
    analyses: Sequence[Analysis],
    tasks: Mapping[str, Task],
    real_essays: Sequence[Essay] = (),
    real_analyses: Sequence[Analysis] = (),
    *,
    languagetool: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Realism:
    """Real essays are weighted so that each task has the same share of a cohort as it has in the run."""
    run, real = _samples(essays, analyses, tasks), _samples(real_essays, real_analyses, tasks)
    rng = np.random.default_rng(seed)
    return Realism(
        checker="LanguageTool" if languagetool else "embedded",
        cohorts={
            name: _cohort([s for s in run if s.is_in(name)], [s for s in real if s.is_in(name)], resamples, rng)
            for name in COHORTS
        },
        without_words=len(essays) - len(run),
        without_level=sum(sample.level is None for sample in run),
    )


def _samples(essays: Sequence[Essay], analyses: Sequence[Analysis], tasks: Mapping[str, Task]) -> list[_Sample]:
    return [
        _Sample(essay.task, _level(essay, tasks), [*map(found.rate, KINDS), found.mattr, found.clauses, found.depth])
        for essay, found in zip(essays, analyses, strict=True)
        if found.words and found.depth is not None
    ]


def _level(essay: Essay, tasks: Mapping[str, Task]) -> float | None:
    """Overall from 0 to 1, as asked or else as rated; for a profile without Overall, the mean of its traits."""
    shares = tasks[essay.task].rubric.normalise(essay.target or essay.ratings) if essay.task in tasks else {}
    return shares.get(OVERALL, fmean(shares.values())) if shares else None


def _cohort(run: list[_Sample], real: list[_Sample], resamples: int, rng: np.random.Generator) -> Cohort:
    wanted, held = Counter(sample.task for sample in run), Counter(sample.task for sample in real)
    real = [sample for sample in real if sample.task in wanted]
    matched = [sample for sample in run if sample.task in held] or run
    measures = {}
    if matched:
        ours = _means(matched, np.ones(len(matched)), resamples, rng)
        measures = {name: Comparison(run=_estimate(ours[:, column])) for column, name in enumerate(MEASURES)}
    if real:
        theirs = _means(real, np.array([wanted[s.task] / held[s.task] for s in real]), resamples, rng)
        for column, name in enumerate(MEASURES):
            measures[name].real = _estimate(theirs[:, column])
            measures[name].difference = _estimate(ours[:, column] - theirs[:, column])
    return Cohort(essays=len(matched), real_essays=len(real), unmatched=len(run) - len(matched), measures=measures)


def _means(
    samples: list[_Sample], weights: NDArray[np.float64], resamples: int, rng: np.random.Generator
) -> NDArray[np.float64]:
    """A column for each measure. Row 0 is the sample's own mean; the rest are its resamples'."""
    values, count = np.array([sample.values for sample in samples], float), len(samples)
    means = np.full((resamples + 1, len(MEASURES)), np.nan)
    means[0] = weights @ values / weights.sum()
    for row in range(1, resamples + 1 if count > 1 else 1):
        drawn = weights * np.bincount(rng.integers(count, size=count), minlength=count)
        means[row] = drawn @ values / drawn.sum()
    return means


def _estimate(means: NDArray[np.float64]) -> Estimate:
    return Estimate(mean=float(means[0]), interval=interval(means[1:]))
