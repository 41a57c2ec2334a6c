"""Quadratic weighted kappa, and its averages over tasks and traits as the SWIM paper takes them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swim.grouping import grouped
from swim.rubric import Profile

Pair = tuple[str, Profile, Profile]
"""A task's id and two opinions of one essay."""
Resampled = NDArray[np.float64]
"""A statistic of a sample, then of each of its resamples; NaN where undefined."""

MIN_ESSAYS_AT_FIXED_LENGTH = 20
_LENGTH_DEGREE = 3
_RESAMPLES_AT_ONCE = 100


def resampled_sums(columns: NDArray[np.float64], resamples: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """The sum of each column, then its sums over rows drawn with replacement."""
    count, sums = len(columns), [columns.sum(0, keepdims=True)]
    for start in range(0, resamples, _RESAMPLES_AT_ONCE):
        drawn = rng.integers(count, size=(min(_RESAMPLES_AT_ONCE, resamples - start), count))
        sums.append(np.array([np.bincount(row, minlength=count) for row in drawn], float) @ columns)
    return np.concatenate(sums)


def _terms(levels: NDArray[np.float64], lengths: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
    """What each essay adds to the sums that kappa needs. `levels` has a column for each opinion."""
    rest = levels - levels.mean(0)
    if lengths is not None:
        curve = np.vander(np.sqrt(lengths / max(lengths.max(), 1)), _LENGTH_DEGREE + 1)
        rest -= curve @ np.linalg.lstsq(curve, rest)[0]
    return np.column_stack([np.ones(len(levels)), np.diff(levels) ** 2, rest, rest.prod(1)])


def _kappas(sums: NDArray[np.float64]) -> Resampled:
    """Disagreement by chance is the observed one plus twice the covariance."""
    _, observed, first, second, product = (sums / np.maximum(sums[:, :1], 1)).T
    by_chance = observed + 2 * (product - first * second)
    defined = (by_chance > 1e-9) & (sums[:, 0] > 1)
    return np.where(defined & defined[0], 1 - observed / np.where(defined, by_chance, 1), np.nan)


def number(value: ArrayLike) -> float | None:
    return None if np.isnan(value) else float(np.asarray(value))


def qwk(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Cohen's kappa with quadratic weights: 1 - E[(a - b)²] / (var a + var b + (mean a - mean b)²).

    It uses the distances between the levels themselves, so levels that nobody gave still count. It is undefined
    (None) for fewer than two essays, and when both sides give one and the same level throughout.
    """
    levels = np.array([first, second], float).T
    return number(_kappas(_terms(levels).sum(0, keepdims=True))[0]) if len(first) else None


@dataclass(frozen=True)
class Kappas:
    """Kappa for each task and trait. Tasks are never pooled, and an undefined kappa is left out of every average."""

    cells: dict[str, dict[str, Resampled]]
    resamples: int

    @classmethod
    def of(
        cls, pairs: Sequence[Pair], resamples: int = 0, seed: int = 0, lengths: Sequence[int] | None = None
    ) -> "Kappas":
        """Essays are resampled within each task.

        With `lengths`, chance is two opinions that are independent *given the essay's length*: each is fitted with
        a cubic in the root of the length, and only what the fits leave over earns credit.
        """
        places = grouped(range(len(pairs)), lambda place: pairs[place][0])
        rng, cells = np.random.default_rng(seed), {}
        for task, group in sorted(places.items()):
            held = None if lengths is None else np.array([lengths[place] for place in group], float)
            cells[task] = _task_kappas([pairs[place] for place in group], held, resamples, rng)
        return cls(cells, resamples)

    def by_trait(self) -> dict[str, Resampled]:
        traits = dict.fromkeys(trait for row in self.cells.values() for trait in row)
        return {trait: self._mean(row[trait] for row in self.cells.values() if trait in row) for trait in traits}

    def by_task(self) -> dict[str, Resampled]:
        return {task: self._mean(row.values()) for task, row in self.cells.items()}

    def trait_level(self, traits: Collection[str] | None = None) -> Resampled:
        """Averaged over tasks, then over all traits or the given ones."""
        return self._mean(values for name, values in self.by_trait().items() if traits is None or name in traits)

    def task_level(self) -> Resampled:
        """Averaged over traits, then over tasks."""
        return self._mean(self.by_task().values())

    def _mean(self, arrays: Iterable[Resampled]) -> Resampled:
        stack = np.ma.masked_invalid(np.array(list(arrays)).reshape(-1, self.resamples + 1))
        return np.ma.filled(stack.mean(0), np.nan) if len(stack) else np.full(self.resamples + 1, np.nan)


def _task_kappas(
    pairs: Sequence[Pair], lengths: NDArray[np.float64] | None, resamples: int, rng: np.random.Generator
) -> dict[str, Resampled]:
    traits = list(dict.fromkeys(name for _, first, second in pairs for name in first if name in second))
    terms = np.zeros((len(pairs), len(traits), 5))
    for column, trait in enumerate(traits):
        rows = [row for row, (_, first, second) in enumerate(pairs) if trait in first and trait in second]
        if lengths is None or len(rows) >= MIN_ESSAYS_AT_FIXED_LENGTH:
            levels = np.array([(pairs[row][1][trait], pairs[row][2][trait]) for row in rows], float)
            terms[rows, column] = _terms(levels, None if lengths is None else lengths[rows])
    sums = resampled_sums(terms.reshape(len(pairs), -1), resamples, rng).reshape(resamples + 1, len(traits), 5)
    return {trait: _kappas(sums[:, column]) for column, trait in enumerate(traits)}


@dataclass(frozen=True)
class Agreement:
    """An undefined kappa is None, and is left out of every average."""

    cells: dict[str, dict[str, float | None]]
    """By task, then trait. Tasks are never pooled: their scales differ."""
    by_trait: dict[str, float | None]
    by_task: dict[str, float | None]
    trait_qwk: float | None
    """Averaged over tasks, then over traits."""
    task_qwk: float | None
    """Averaged over traits, then over tasks."""
    essays: int
    trait_interval: tuple[float, float] | None = None
    task_interval: tuple[float, float] | None = None


def agreement(pairs: Iterable[Pair], resamples: int = 0, seed: int = 0) -> Agreement:
    """With `resamples`, adds 95% bootstrap intervals, drawing essays within each task."""
    listed = list(pairs)
    kappas = Kappas.of(listed, resamples, seed)
    trait_level, task_level = kappas.trait_level(), kappas.task_level()

    def points(arrays: Mapping[str, Resampled]) -> dict[str, float | None]:
        return {name: number(values[0]) for name, values in arrays.items()}

    return Agreement(
        cells={task: points(row) for task, row in kappas.cells.items()},
        by_trait=points(kappas.by_trait()),
        by_task=points(kappas.by_task()),
        trait_qwk=number(trait_level[0]),
        task_qwk=number(task_level[0]),
        essays=len(listed),
        trait_interval=interval(trait_level[1:]),
        task_interval=interval(task_level[1:]),
    )


def interval(resampled: NDArray[np.float64]) -> tuple[float, float] | None:
    """The middle 95% of a statistic's defined resamples."""
    defined = resampled[~np.isnan(resampled)]
    return (float(np.quantile(defined, 0.025)), float(np.quantile(defined, 0.975))) if len(defined) else None
