"""How many errors of each kind a student makes."""

import random

from swim.rubric import Profile
from swim.text.style import Style
from swim.text.words import word_count
from swim.writing.population import Population
from swim.writing.slips.grammar import grammar_slips

_ERRORS = ("spelling", "casing", "grammar")
_SHARED_CARELESSNESS = 0.3  # a writer who makes many errors of one kind tends to make more of the others


def measure_errors(text: str) -> Style:
    """What a population must know of an essay's errors, beside its style."""
    return {"grammar": 100 * grammar_slips(text) / max(word_count(text), 1)}


def draw_error_rates(population: Population, profile: Profile, seed: int) -> Style:
    """One student's errors per 100 words."""
    rng = random.Random(f"errors {seed}")
    shared = rng.gauss(0, _SHARED_CARELESSNESS**0.5)
    own_spread = (1 - _SHARED_CARELESSNESS) ** 0.5
    return {name: population.value(name, profile, rng.gauss(shared, own_spread)) for name in _ERRORS}
