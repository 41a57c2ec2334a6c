"""The general scorer's levels: where an essay stands among answers to its task, put on the task's scales.

No statistic of the new task's essays is needed. Length counts against the length that the task expects, and every
other measure against what essays of the same length and grade show.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.rubric import Scale
from swim.scoring.features import TOTALS, Features
from swim.scoring.linguistic_features import SIZES, read
from swim.scoring.ridge import Arrays, standardised
from swim.task import Task

_USUAL_WORDS = (15, 1000)
_LENGTH_WEIGHT = 40  # in effect, no penalty on length
_PENALTY, _TRAIT_PENALTY = 0.3, 1.0


def measures(text: str, found: Features) -> NDArray[np.float64]:
    """The number of words, then rates and shapes that do not simply grow with it."""
    count, linguistic = max(len(found.word_hashes), 1), read(text).measures
    totals = np.append(np.delete(found.surface[:TOTALS], [0, 3]), linguistic[3])
    return np.concatenate([[count], totals / count**0.5, found.surface[TOTALS:], linguistic[SIZES + 1 :]])


@dataclass(frozen=True)
class Sample:
    """One task's rated essays."""

    task: Task
    measures: NDArray[np.float64]
    shares: dict[str, NDArray[np.float64]]
    """Ratings from 0 to 1, by known trait."""

    @cached_property
    def words(self) -> float:
        return float(np.median(self.measures[:, 0]))

    @cached_property
    def standings(self) -> dict[str, NDArray[np.float64]]:
        return {name: (shares - shares.mean()) / shares.std() for name, shares in self.shares.items()}


def _circumstances(rows: NDArray[Any], grade: float) -> NDArray[Any]:
    return np.column_stack([np.vander(np.log(rows[:, 0].clip(*_USUAL_WORDS)), 3), np.full(len(rows), grade)])


def _grade(task: Task, grades: NDArray[Any]) -> float:
    """Within the lowest and highest that were learned from, and their mean for a task that names none."""
    return float(grades[1] if task.grade is None else np.clip(task.grade, grades[0], grades[2]))


def _design(rows: NDArray[Any], task: Task, words: float, arrays: Arrays) -> NDArray[Any]:
    unusual = rows[:, 1:] - _circumstances(rows, _grade(task, arrays["grades"])) @ arrays["usual"]
    length = np.tanh(np.log(rows[:, 0] / words) / 2)
    return np.column_stack([_LENGTH_WEIGHT * np.vander(length, 3)[:, :2], standardised(unusual, 0, arrays["spread"])])


def _steps(scale: Scale) -> float:
    return math.log(scale.index(scale.high))


def fit_levels(samples: Sequence[Sample]) -> tuple[list[str], Arrays]:
    """The known traits that can be judged, and the weights."""
    grades = [sample.task.grade for sample in samples if sample.task.grade is not None] or [0]
    arrays = {"grades": np.array([min(grades), np.mean(grades), max(grades)])}
    circumstances = np.vstack([_circumstances(one.measures, _grade(one.task, arrays["grades"])) for one in samples])
    rows = np.vstack([one.measures[:, 1:] for one in samples])
    arrays["usual"] = np.linalg.lstsq(circumstances, rows)[0]
    arrays["spread"] = (rows - circumstances @ arrays["usual"]).std(0) + 1e-3

    designs = [_design(one.measures, one.task, one.words, arrays) for one in samples]
    centre = np.mean([design.mean(0) for design in designs], 0)
    # About the centre of all tasks, not each task's own, so that a measure that shifts with the task gains no weight.
    moments = np.mean([(design - centre).T @ (design - centre) / len(design) for design in designs], 0)
    within = np.mean([np.cov(design.T) for design in designs], 0)

    def line(targets: Mapping[int, NDArray[Any]], penalty: float) -> NDArray[Any]:
        links = np.mean([designs[place].T @ target / len(target) for place, target in targets.items()], 0)
        return np.linalg.solve(moments + penalty * np.eye(len(moments)), links)

    general = {place: np.mean(list(one.standings.values()), 0) for place, one in enumerate(samples)}
    traits, lines = list(dict.fromkeys(name for one in samples for name in one.shares)), []
    for name in traits:
        own = {place: one.standings[name] - general[place] for place, one in enumerate(samples) if name in one.shares}
        weights = line(general, _PENALTY) + line(own, _TRAIT_PENALTY)
        lines.append(weights / (weights @ within @ weights) ** 0.5)
    arrays |= {"centre": centre, "weights": np.column_stack(lines)}
    return traits, arrays | _fit_scales(samples)


def _fit_scales(samples: Sequence[Sample]) -> Arrays:
    """Where raters put a middling essay, and how widely they spread a class: the fewer the levels, the wider."""
    cells = [
        (one.shares[trait.known].mean(), _steps(trait.scale), one.shares[trait.known].std())
        for one in samples
        for trait in one.task.rubric
        if trait.known in one.shares
    ]
    means, steps, spreads = np.array(cells).T
    slope = np.polyfit(steps, np.log(spreads), 1)[0] if np.ptp(steps) else 0
    return {
        "middle": np.array([np.median(means)]),
        "widths": np.array([slope, np.mean(np.log(spreads) - slope * steps)]),
    }


def estimates(
    rows: NDArray[Any], task: Task, words: float, traits: list[str], arrays: Arrays
) -> list[dict[str, float]]:
    """For each row of measures, an unrounded level on each of the task's traits that is like one of `traits`."""
    standings = (_design(rows, task, words, arrays) - arrays["centre"]) @ arrays["weights"]
    levels = {}
    for trait in task.rubric:
        if trait.known in traits:
            column, width = traits.index(trait.known), np.exp(np.polyval(arrays["widths"], _steps(trait.scale)))
            shares = arrays["middle"] + width * standings[:, column]
            levels[trait.name] = list(map(trait.scale.denormalise, shares.tolist()))
    return [{name: values[row] for name, values in levels.items()} for row in range(len(rows))]
