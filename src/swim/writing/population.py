"""What real students on one task are like: their profiles, and how each kind of student writes."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, fmean
from typing import Any

import numpy as np

from swim.essay import Essay
from swim.rubric import Profile, Rubric, Scale, Trait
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
    """`Rubric.general_level`, for shares of the scale whose rubric is not at hand."""
    return Rubric(tuple(Trait(name, Scale(0, 1)) for name in shares)).general_level(shares)


def driving_level(measure: str, rubric: Rubric, profile: Profile) -> float:
    """Where a rubric rates grammar or spelling apart from other conventions, each kind of error follows its own."""
    shares = rubric.normalise(profile)
    for driver in DRIVERS.get(measure, ()):
        if alike := [trait.name for trait in rubric if trait.known == driver and trait.name in shares]:
            own = [name for name in alike if measure in name]
            unclaimed = [name for name in alike if name not in DRIVERS]
            return fmean(shares[name] for name in own or unclaimed or alike)
    return rubric.general_level(profile)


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
            levels = np.array([driving_level(name, rubric, profile) for profile in ratings])
            values = np.array([measure[name] for measure in measures])
            quantiles[name] = [_quantiles_near(point, levels, values) for point in _GRID]
        profiles = sorted(whole)
        return cls(rubric, [list(profile) for profile in profiles], [whole[profile] for profile in profiles], quantiles)

    def to_dict(self) -> dict[str, Any]:
        return {"profiles": self.profiles, "counts": self.counts, "quantiles": self.quantiles}

    @cached_property
    def _levels(self) -> list[float]:
        profiles = (dict(zip(self.rubric.names, levels, strict=True)) for levels in self.profiles)
        return [self.rubric.general_level(profile) for profile in profiles]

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
        expected = np.full(len(self.rubric.names), self.rubric.general_level(given) if shares else 0.5)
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
        return float(np.interp(driving_level(measure, self.rubric, profile), _GRID, along_grid))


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
