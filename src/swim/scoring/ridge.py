"""The last steps that scorers share: kernel ridge regression, spread restored, and levels from its output."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from swim.errors import SwimError
from swim.essay import Essay
from swim.scoring.features import features
from swim.scoring.protocol import Score
from swim.scoring.screening import Screen, fit_topic
from swim.task import Task

Arrays = dict[str, NDArray[Any]]
ESSAYS_A_FIT = 4000
_LIMIT = 4  # standard deviations; a line should not be trusted further out


def fully_rated(task: Task, essays: Sequence[Essay]) -> tuple[list[str], list[Essay], NDArray[np.float64]]:
    """The traits that people rated, the essays rated on all of those, and their ratings from 0 to 1."""
    traits = [name for name in task.rubric.names if any(name in essay.ratings for essay in essays)]
    whole = [essay for essay in essays if all(name in essay.ratings for name in traits)]
    if not traits or len(whole) < 2:
        raise SwimError(f"Too few essays on {task.id} are rated on every trait. Fill in their ratings.")
    return traits, whole, np.array([list(task.rubric.normalise(essay.ratings).values()) for essay in whole])


def standardised(values: NDArray[Any], mean: NDArray[Any] | float, spread: NDArray[Any]) -> NDArray[Any]:
    return np.clip((values - mean) / spread, -_LIMIT, _LIMIT)


def kernel_ridge(
    kernel: Callable[[slice], NDArray[Any]],
    predicted: Callable[[NDArray[Any]], NDArray[Any]],
    targets: NDArray[Any],
    penalties: Sequence[float],
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Dual weights and leave-one-out predictions. `kernel` is that of some rows, and `predicted` applies duals to all.

    A fit takes the cube of its rows in time and their square in memory, so many rows get the mean of several fits.
    """
    count = math.ceil(len(targets) / ESSAYS_A_FIT)
    duals, corrections = np.zeros_like(targets), np.zeros_like(targets)
    for part in (slice(start, None, count) for start in range(count)):
        own = kernel(part)
        duals[part], left_out = _best_fit(own, targets[part], penalties)
        corrections[part] = left_out - own @ duals[part]
    return duals / count, (predicted(duals) + corrections) / count


def _best_fit(
    kernel: NDArray[Any], targets: NDArray[Any], penalties: Sequence[float]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """At the penalty with the least leave-one-out error."""
    eigenvalues, vectors = np.linalg.eigh(kernel.astype(np.float64))
    fits = []
    for penalty in penalties:
        inverse = 1 / (eigenvalues + penalty)
        duals = vectors @ (inverse[:, None] * (vectors.T @ targets))
        fits.append((duals, duals / (vectors**2 @ inverse)[:, None]))
    duals, errors = min(fits, key=lambda fit: float((fit[1] ** 2).sum()))
    return duals, targets - errors


def fit_head(
    task: Task, design: NDArray[Any], essays: Sequence[Essay], shares: NDArray[Any], penalties: Sequence[float]
) -> Arrays:
    """A line from the rows of `design` to the ratings, and what `head_scores` needs to screen essays.

    Regression shrinks to the mean, which kappa punishes, so the line is stretched until its leave-one-out
    predictions have the ratings' spread.
    """
    centre = design.mean(0)
    centred = design - centre
    duals, left_out = kernel_ridge(
        lambda part: centred[part] @ centred[part].T + 1,
        lambda duals: centred @ (centred.T @ duals) + duals.sum(0),
        shares - shares.mean(0),
        penalties,
    )
    weights = centred.T @ duals * shares.std(0) / np.maximum(left_out.std(0), 1e-9)
    topic = fit_topic(task, [features(essay.text, task.language) for essay in essays])
    return {"weights": weights, "intercept": shares.mean(0) - centre @ weights} | topic


def head_scores(
    task: Task, traits: Sequence[str], head: Arrays, design: NDArray[Any], texts: Sequence[str]
) -> list[Score]:
    """Text that is no answer to the task gets the lowest levels, and a flag."""
    screen = Screen(task, head)
    scales, scores = [task.rubric[name].scale for name in traits], []
    for text, shares in zip(texts, (design @ head["weights"] + head["intercept"]).tolist(), strict=True):
        flags = screen.flags(features(text, task.language))
        estimates = [scale.denormalise(0 if flags else share) for scale, share in zip(scales, shares, strict=True)]
        scores.append(Score.rounded(task, dict(zip(traits, estimates, strict=True)), flags))
    return scores


def under_task(task: str, arrays: Arrays) -> Arrays:
    """One task's arrays, named to share a file with the other tasks'."""
    return {f"{task}/{name}": np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}


def load_weights(path: Path, tasks: Iterable[str]) -> Arrays:
    saved = load_file(path)
    if lacking := set(tasks) - {key.rpartition("/")[0] for key in saved}:
        raise ValueError(f"{path.name} has nothing for {min(lacking)}")
    return saved


def of_task(task: str, saved: Mapping[str, NDArray[Any]]) -> Arrays:
    return {key.rpartition("/")[2]: array for key, array in saved.items() if key.rpartition("/")[0] == task}
