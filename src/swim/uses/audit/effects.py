"""What each edit did to the scores, with one bound on false alarms for all the tests together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swim.evaluation.bootstrap import Bootstrap
from swim.evaluation.results import Figure
from swim.rubric import Rubric, Trait
from swim.uses.audit.checks import Rule
from swim.uses.audit.measures import Sheet, scaled
from swim.uses.audit.results import Effect, Verdict

FEWEST_PAIRS = 6
FALSE_ALARMS = 0.05
_FLIPS = 4999


@dataclass(frozen=True)
class _Test:
    rule: Rule
    variant: str
    trait: str
    sizes: dict[str, float]
    """Each essay's change, in standard deviations."""


def excess(rule: Rule, size: float) -> float:
    """How far a change goes in a direction that the rule calls a fault."""
    return max(sign * size for sign in rule.signs) + rule.due_fall


def traits_for(rule: Rule, rubric: Rubric, scored: Sequence[str]) -> list[Trait]:
    traits = [rubric[name] for name in scored]
    if not rule.traits:
        return traits
    concerned = [trait for known in rule.traits for trait in traits if trait.known == known]
    return concerned[:1] if rule.due_fall else concerned


def effects(
    sheet: Sheet, rules: Sequence[Rule], rubric: Rubric, spreads: Mapping[str, float], bootstrap: Bootstrap
) -> list[Effect]:
    tests = []
    for rule in rules:
        for trait in traits_for(rule, rubric, list(spreads)):
            for variant in rule.edits:
                sizes = {
                    before.essay: (after.scores[trait.name] - before.scores[trait.name]) / spreads[trait.name]
                    for before, after in sheet.pairs(rule.baseline, variant, trait.name)
                    if not rule.due_fall or before.scores[trait.name] > trait.scale.low  # the lowest cannot fall
                }
                if len(sizes) >= FEWEST_PAIRS:
                    tests.append(_Test(rule, variant, trait.name, sizes))
    found = []
    for test, p in zip(tests, _adjusted_p(tests, bootstrap.rng()), strict=True):
        size = bootstrap.mean(test.sizes.values())
        found.append(
            Effect(
                rule=test.rule.name,
                variant=test.variant,
                baseline=test.rule.baseline,
                trait=test.trait,
                pairs=len(test.sizes),
                points=scaled(size, spreads[test.trait]),
                size=size,
                p=p,
                verdict=_verdict(test.rule, size, p),
            )
        )
    return found


def _verdict(rule: Rule, size: Figure, p: float) -> Verdict:
    if p <= FALSE_ALARMS and excess(rule, size.value or 0) >= rule.tolerated:
        return "fault"
    return "fine" if all(excess(rule, end) < rule.tolerated for end in size.interval or ()) else "unclear"


def _adjusted_p(tests: Sequence[_Test], rng: np.random.Generator) -> list[float]:
    """A paired sign-flip test of each against the largest statistic of all (Westfall and Young's max-T).

    An essay's changes flip together, so traits that move alike count as one test, where Bonferroni would count each.
    """
    essays = sorted({essay for test in tests for essay in test.sizes})
    flips = np.vstack([np.ones(len(essays)), rng.choice([-1.0, 1.0], (_FLIPS, len(essays)))])

    def statistic(test: _Test) -> NDArray[np.float64]:
        shifted = np.array([test.sizes[e] + test.rule.due_fall if e in test.sizes else 0 for e in essays])
        sums = flips @ shifted / (np.linalg.norm(shifted) or 1)
        return np.max([sign * sums for sign in test.rule.signs], axis=0)

    statistics = [statistic(test) for test in tests]
    largest = np.max(statistics, axis=0) if tests else np.zeros(0)
    return [float((largest >= values[0] - 1e-9).mean()) for values in statistics]
