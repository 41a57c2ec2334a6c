"""What real students on one task are like: their profiles, and how each kind of student writes."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, median
from typing import Any

import numpy as np

from swim.essay import Essay
from swim.rubric import OVERALL, Profile, Rubric
from swim.task import Task

_GRID = np.linspace(0, 1, 25)
_QUANTILES = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.93, 0.97, 0.99])
_NEIGHBOURS = 15

# Each measure follows the trait that it is evidence for, so that moving one trait moves its own measure.
# Length follows the general level alone.
DRIVERS = {
    "spelling": ("conventions", "language"),
    "casing": ("conventions", "language"),
    "grammar": ("conventions", "language"),
    "rarity": ("word_choice", "language"),
    "sentence": ("sentence_fluency", "narrativity"),
    "linking": ("organization", "narrativity"),
    "variety": ("content",),
}


def general_level(shares: Mapping[str, float]) -> float:
    """Overall and the median trait, averaged: one trait out of line does not move it."""
    traits = [share for name, share in shares.items() if name != OVERALL]
    parts = [median(traits)] if traits else []
    parts += [shares[OVERALL]] if OVERALL in shares else []
    return sum(parts) / len(parts)


def driving_level(measure: str, shares: Mapping[str, float]) -> float:
    return next((shares[name] for name in DRIVERS.get(measure, ()) if name in shares), general_level(shares))


@dataclass(frozen=True)
class Population:
    """Counts and quantiles only: nothing here is one student's."""

    rubric: Rubric
    profiles: list[list[float]]
    counts: list[int]
    quantiles: dict[str, list[list[float]]]
    """For each measure, a row of quantiles at each point of a grid over its driving level."""

    @classmethod
    def fit(cls, rubric: Rubric, ratings: Sequence[Profile], measures: Sequence[Mapping[str, float]]) -> "Population":
        whole = Counter(tuple(p[name] for name in rubric.names) for p in ratings if len(p) == len(rubric.names))
        quantiles = {}
        for name in measures[0]:
            levels = np.array([driving_level(name, rubric.normalise(profile)) for profile in ratings])
            values = np.array([measure[name] for measure in measures])
            quantiles[name] = [_quantiles_near(point, levels, values) for point in _GRID]
        profiles = sorted(whole)
        return cls(rubric, [list(profile) for profile in profiles], [whole[profile] for profile in profiles], quantiles)

    def to_dict(self) -> dict[str, Any]:
        return {"profiles": self.profiles, "counts": self.counts, "quantiles": self.quantiles}

    @cached_property
    def _levels(self) -> list[float]:
        profiles = (dict(zip(self.rubric.names, levels, strict=True)) for levels in self.profiles)
        return [general_level(self.rubric.normalise(profile)) for profile in profiles]

    @cached_property
    def spread(self) -> float:
        """The standard deviation of students' general level, as a share of the scale."""
        return float(np.cov(self._levels, fweights=self.counts) ** 0.5) if len(self.profiles) > 1 else 0.0

    def draw_class(self, size: int, rng: random.Random) -> list[Profile]:
        """Profiles in a real class's proportions: one from each equal slice of the students, ranked by level."""
        order = np.argsort(self._levels, kind="stable")
        cumulative = np.cumsum(np.array(self.counts)[order])
        ranks = [(place + rng.random()) / size * cumulative[-1] for place in range(size)]
        rng.shuffle(ranks)
        drawn = order[cumulative.searchsorted(ranks)]
        return [dict(zip(self.rubric.names, self.profiles[place], strict=True)) for place in drawn]

    def complete(self, given: Profile) -> Profile:
        """Fill in the traits left out with their expected levels, given the others."""
        shares = self.rubric.normalise(given)
        known = [place for place, name in enumerate(self.rubric.names) if name in shares]
        expected = np.full(len(self.rubric.names), general_level(shares) if shares else 0.5)
        if len(self.profiles) > 1 and len(known) < len(expected):
            lows, highs = np.array([(trait.scale.low, trait.scale.high) for trait in self.rubric]).T
            seen = (np.array(self.profiles) - lows) / (highs - lows)
            expected = np.average(seen, axis=0, weights=self.counts)
            covariance = np.cov(seen.T, fweights=self.counts).reshape(len(expected), -1)
            # The ridge keeps an unseen combination, such as overall high and content low, from being magnified.
            among_known = covariance[np.ix_(known, known)] + 1e-3 * np.eye(len(known))
            surprise = np.array(list(shares.values())) - expected[known]
            expected = expected + covariance[:, known] @ np.linalg.solve(among_known, surprise)
        return {
            trait.name: given.get(trait.name, trait.scale.nearest(trait.scale.denormalise(share)))
            for trait, share in zip(self.rubric, expected.tolist(), strict=True)
        }

    def value(self, measure: str, profile: Profile, deviation: float) -> float:
        """The measure of a student `deviation` standard deviations from the median of those with this profile."""
        rank = NormalDist().cdf(deviation)
        along_grid = [np.interp(rank, _QUANTILES, row) for row in self.quantiles[measure]]
        return float(np.interp(driving_level(measure, self.rubric.normalise(profile)), _GRID, along_grid))


def fit_populations(
    tasks: Mapping[str, Task], measured: Sequence[tuple[Essay, Mapping[str, float]]]
) -> dict[str, Population]:
    groups: dict[str, list[tuple[Profile, Mapping[str, float]]]] = {}
    for essay, measures in measured:
        groups.setdefault(essay.task, []).append((essay.ratings, measures))
    return {name: Population.fit(tasks[name].rubric, *zip(*rows, strict=True)) for name, rows in groups.items()}


def _quantiles_near(point: float, levels: np.ndarray, values: np.ndarray) -> list[float]:
    distances = np.abs(levels - point)
    reach = max(np.sort(distances)[:_NEIGHBOURS][-1], 0.025) + 1e-9
    return [round(value, 3) for value in np.quantile(values[distances <= reach], _QUANTILES).tolist()]
