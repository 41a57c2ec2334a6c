"""Quadratic weighted kappa, and its averages over tasks and traits as the SWIM paper takes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swim.rubric import Profile

Pair = tuple[str, Profile, Profile]
"""A task's id and two opinions of one essay."""


def _kappas(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Along the last axis; NaN where undefined."""
    observed = ((first - second) ** 2).mean(-1)
    by_chance = first.var(-1) + second.var(-1) + (first.mean(-1) - second.mean(-1)) ** 2
    defined = (by_chance > 1e-12) & (first.shape[-1] > 1)
    return np.where(defined, 1 - observed / np.where(defined, by_chance, 1), np.nan)


def _number(value: ArrayLike) -> float | None:
    return None if np.isnan(value) else float(np.asarray(value))


def qwk(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Cohen's kappa with quadratic weights: 1 - E[(a - b)²] / (var a + var b + (mean a - mean b)²).

    It uses the distances between the levels themselves, so levels that nobody gave still count. It is undefined
    (None) for fewer than two essays, and when both sides give one and the same level throughout.
    """
    return _number(_kappas(np.array(first, float), np.array(second, float))) if len(first) else None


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
    groups: dict[str, list[tuple[Profile, Profile]]] = {}
    for task, first, second in pairs:
        groups.setdefault(task, []).append((first, second))
    rng = np.random.default_rng(seed)
    # Entry 0 of each array is the sample itself; the rest are its resamples.
    cells: dict[str, dict[str, NDArray[np.float64]]] = {}
    for task, group in sorted(groups.items()):
        cells[task], task_seed = {}, rng.integers(2**32)
        for trait in dict.fromkeys(name for first, _ in group for name in first):
            levels = np.array([(a[trait], b[trait]) for a, b in group if trait in a and trait in b], float).T
            if levels.size:
                cells[task][trait] = _resampled_kappas(levels, resamples, np.random.default_rng(task_seed))

    def mean(arrays: Iterable[NDArray[np.float64]]) -> NDArray[np.float64]:
        stack = np.ma.masked_invalid(np.array(list(arrays)).reshape(-1, resamples + 1))
        return np.ma.filled(stack.mean(0), np.nan) if len(stack) else np.full(resamples + 1, np.nan)

    def points(arrays: Mapping[str, NDArray[np.float64]]) -> dict[str, float | None]:
        return {name: _number(values[0]) for name, values in arrays.items()}

    traits = dict.fromkeys(trait for row in cells.values() for trait in row)
    by_trait = {trait: mean(row[trait] for row in cells.values() if trait in row) for trait in traits}
    by_task = {task: mean(row.values()) for task, row in cells.items()}
    trait_level, task_level = mean(by_trait.values()), mean(by_task.values())
    return Agreement(
        cells={task: points(row) for task, row in cells.items()},
        by_trait=points(by_trait),
        by_task=points(by_task),
        trait_qwk=_number(trait_level[0]),
        task_qwk=_number(task_level[0]),
        essays=sum(map(len, groups.values())),
        trait_interval=interval(trait_level[1:]),
        task_interval=interval(task_level[1:]),
    )


def _resampled_kappas(levels: NDArray[np.float64], resamples: int, rng: np.random.Generator) -> NDArray[np.float64]:
    count = levels.shape[1]
    parts = [_kappas(levels[:1], levels[1:])]
    for start in range(0, resamples, 100):  # in blocks, to bound memory
        drawn = rng.integers(count, size=(min(100, resamples - start), count))
        parts.append(_kappas(levels[0][drawn], levels[1][drawn]))
    return np.concatenate(parts)


def interval(resampled: NDArray[np.float64]) -> tuple[float, float] | None:
    """The middle 95% of a statistic's defined resamples."""
    defined = resampled[~np.isnan(resampled)]
    return (float(np.quantile(defined, 0.025)), float(np.quantile(defined, 0.975))) if len(defined) else None
