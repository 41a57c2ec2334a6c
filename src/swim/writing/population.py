"""What real students on one task are like: their profiles, and how each kind of student writes."""

import math
import random
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist, fmean
from typing import Any

import numpy as np

from swim.essay import Essay
from swim.rubric import Profile, Rubric
from swim.task import Task

GRID = np.linspace(0, 1, 25)
QUANTILES = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.93, 0.97, 0.99])
_NEIGHBOURS = 15
ENOUGH_TO_STAND_ALONE = 150
_ESSAYS_TO_HALF_TRUST = 3  # a task's own length counts by half where it has so few essays

_Measured = tuple[Essay, Mapping[str, float]]

# Each measure follows the trait that it is evidence for, so that moving one trait moves its own measure.
# Length follows the general level alone.
DRIVERS = {
    "spelling": ("conventions", "language"),
    "casing": ("conventions", "language"),
    "grammar": ("conventions", "language"),
    "punctuation": ("conventions", "language"),
    "capitals": ("conventions", "language"),
    "rarity": ("word_choice", "language"),
    "sentence": ("sentence_fluency", "narrativity"),
    "linking": ("organization", "narrativity"),
    "variety": ("content",),
}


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
            quantiles[name] = [_quantiles_near(point, levels, values) for point in GRID]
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

    @cached_property
    def middle(self) -> float:
        """Students' mean general level."""
        return float(np.average(self._levels, weights=self.counts)) if self.profiles else 0.5

    @property
    def typical_words(self) -> float:
        """The length of a middling student's essay."""
        return self._value_at("words", self.middle, 0.5)

    def with_lengths(self, factor: float) -> "Population":
        lengths = (np.array(self.quantiles["words"]) * factor).round(1).tolist()
        return replace(self, quantiles=self.quantiles | {"words": lengths})

    def draw_class(self, size: int, rng: random.Random) -> list[Profile]:
        """Profiles in a real class's proportions: one from each equal slice of the students, ranked by level."""
        order = np.argsort(self._levels, kind="stable")
        cumulative = np.cumsum(np.array(self.counts)[order])
        ranks = array("d", ((place + rng.random()) / size * cumulative[-1] for place in range(size)))
        rng.shuffle(ranks)
        drawn = order[cumulative.searchsorted(ranks)]
        # Students with one profile share it, so that a class of millions fits in memory.
        profiles = {place: dict(zip(self.rubric.names, self.profiles[place], strict=True)) for place in set(drawn)}
        return [profiles[place] for place in drawn]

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
        return self._value_at(measure, driving_level(measure, self.rubric, profile), NormalDist().cdf(deviation))

    def _value_at(self, measure: str, level: float, rank: float) -> float:
        along_grid = [np.interp(rank, QUANTILES, row) for row in self.quantiles[measure]]
        return float(np.interp(level, GRID, along_grid))


def fit_populations(tasks: Mapping[str, Task], measured: Sequence[_Measured]) -> dict[str, Population]:
    """A task with few essays, or none, gets the students of all tasks with its rubric, at its own length."""
    own: dict[str, list[_Measured]] = {}
    alike: dict[tuple[Rubric, str], list[_Measured]] = {}
    pool_of = {name: (task.rubric, task.language) for name, task in tasks.items()}
    for row in measured:
        own.setdefault(row[0].task, []).append(row)
        alike.setdefault(pool_of[row[0].task], []).append(row)
    populations, pools = {}, {}
    for name, task in tasks.items():
        rows, pool = own.get(name, []), alike.get(pool_of[name], [])
        if len(rows) >= ENOUGH_TO_STAND_ALONE or 0 < len(rows) == len(pool):
            populations[name] = Population.fit(task.rubric, [e.ratings for e, _ in rows], [m for _, m in rows])
        elif pool:
            if pool_of[name] not in pools:
                pools[pool_of[name]] = _pooled(task.rubric, pool)
            population, factors = pools[pool_of[name]]
            populations[name] = population.with_lengths(factors.get(name, 1))
    return populations


def _pooled(rubric: Rubric, pool: Sequence[_Measured]) -> tuple[Population, dict[str, float]]:
    """One population, and how much longer each task's essays are than others of their level."""
    levels = np.array([(1, rubric.general_level(essay.ratings)) for essay, _ in pool])
    lengths = np.log([max(measures["words"], 1) for _, measures in pool])
    beyond: dict[str, list[float]] = {}
    for (essay, _), extra in zip(pool, lengths - levels @ np.linalg.lstsq(levels, lengths)[0], strict=True):
        beyond.setdefault(essay.task, []).append(extra)
    factors = {name: math.exp(sum(extra) / (len(extra) + _ESSAYS_TO_HALF_TRUST)) for name, extra in beyond.items()}
    evened = [{**measures, "words": measures["words"] / factors[essay.task]} for essay, measures in pool]
    return Population.fit(rubric, [essay.ratings for essay, _ in pool], evened), factors


def _quantiles_near(point: float, levels: np.ndarray, values: np.ndarray) -> list[float]:
    distances = np.abs(levels - point)
    reach = max(np.sort(distances)[:_NEIGHBOURS][-1], 0.025) + 1e-9
    return [round(value, 3) for value in np.quantile(values[distances <= reach], QUANTILES).tolist()]
