"""Figures with 95% bootstrap intervals."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swim.agreement import Resampled, interval, number, resampled_sums
from swim.evaluation.results import Figure

UNDEFINED = Figure(value=None)


def figure(values: Resampled) -> Figure:
    value = number(values[0])
    return UNDEFINED if value is None else Figure(value=value, interval=interval(values[1:]))


@dataclass(frozen=True)
class Bootstrap:
    """Each figure draws afresh from the seed, so it does not depend on what else was measured."""

    resamples: int
    seed: int

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def sums(self, columns: NDArray[np.float64]) -> NDArray[np.float64]:
        return resampled_sums(columns, self.resamples, self.rng())

    def mean(self, values: Iterable[float | None]) -> Figure:
        """Of the values that are defined. A single one has no interval."""
        defined = np.array([value for value in values if value is not None], float)
        if len(defined) < 2:
            return Figure(value=float(defined[0])) if len(defined) else UNDEFINED
        return figure(self.sums(defined[:, None])[:, 0] / len(defined))
