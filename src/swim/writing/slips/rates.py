"""How many errors of each kind a student makes."""

import random
from statistics import NormalDist

import numpy as np

from swim.rubric import Profile
from swim.text.style import Style
from swim.writing.population import GRID, QUANTILES, Population, driving_level
from swim.writing.slips.counting import KINDS, survey

_SHARED_CARELESSNESS = 0.3  # a writer who makes many errors of one kind tends to make more of the others
# A student makes no error of a kind below this many standard deviations of carelessness, and more in step above it.
# Nearly all misspell a little, while few leave out capitals and those few do it often.
_ONSET = {"spelling": -1.6, "grammar": -1.3, "casing": 0.0, "capitals": 0.2, "punctuation": -1.3}
_MOST_CARELESS = 2.2
# Raters' noise flattens the fall in errors from the lowest rating to the highest, and a few writers steepen it.
_STEEPNESS = (1.7, 2.8)
_TOP_PERCENTILE = 1.4  # the mean of the worst hundredth, as a multiple of where it begins


def measure_errors(text: str) -> Style:
    """What a population must know of an essay's errors, per 100 words."""
    return found.rates if (found := survey(text)) else dict.fromkeys(KINDS, 0.0)


def draw_error_rates(population: Population, profile: Profile, seed: int) -> Style:
    """One student's errors per 100 words. They have the mean of real students with this profile, and less spread."""
    rng = random.Random(f"errors {seed}")
    shared = rng.gauss(0, _SHARED_CARELESSNESS**0.5)
    rates = {}
    for kind, onset in _ONSET.items():
        carelessness = min(rng.gauss(shared, (1 - _SHARED_CARELESSNESS) ** 0.5), _MOST_CARELESS)
        if kind in population.quantiles:
            mean = _mean_rate(population, kind, driving_level(kind, population.rubric, profile))
            usual = NormalDist().pdf(onset) - onset * NormalDist().cdf(-onset)
            rates[kind] = mean * max(carelessness - onset, 0) / usual
    return rates


def _mean_rate(population: Population, kind: str, level: float) -> float:
    """From an exponential curve through the levels' means, since the highest and lowest levels have few students."""
    rows = np.array(population.quantiles[kind])
    means = np.trapezoid(rows, QUANTILES) + (1 - QUANTILES[-1]) * _TOP_PERCENTILE * rows[:, -1]
    weights = np.exp(-0.5 * ((GRID - population.middle) / max(population.spread, 0.1)) ** 2)
    weights /= weights.sum()
    if not (overall := weights @ means):
        return 0.0
    offsets = GRID - weights @ GRID
    steepness = np.clip(-(weights * offsets) @ means / (weights @ offsets**2) / overall, *_STEEPNESS)
    curve = overall * np.exp(-steepness * GRID) / (weights @ np.exp(-steepness * GRID))
    return float(min(np.interp(level, GRID, curve), 2 * means.max()))
