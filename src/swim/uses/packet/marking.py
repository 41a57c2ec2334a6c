"""Raters' agreement with a packet's key and with each other."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from swim.agreement import agreement
from swim.uses.packet.key import ORIGIN, Key
from swim.uses.packet.sheets import Sheet

_RESAMPLES = 1000
_Z = 1.96
_Scores = list[tuple[int, str, float, float]]
"""An essay's place, a trait, and two opinions of it."""


@dataclass(frozen=True)
class Match:
    """How two opinions compare, over the scores that both gave. Differences are in steps of the scale."""

    scores: int
    exact: float
    adjacent: float
    """The share within one step, exact ones included."""
    lean: float
    """How far the first is above the second on average."""
    qwk: float | None
    """Taken on each task and trait, then averaged. None where it is undefined."""
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Guessing:
    """One rater in a blind test."""

    answered: int
    right: int
    interval: tuple[float, float]
    """Wilson's 95% interval for the share that is right."""
    p: float
    """The chance of getting so many or more right by tossing a coin."""
    synthetic_passed: int
    real_accused: int


@dataclass(frozen=True)
class Dispute:
    essay: int
    trait: str
    key: float
    given: dict[str, float]


@dataclass(frozen=True)
class Marks:
    code: str
    blind: bool
    with_key: dict[str, Match]
    by_trait: dict[str, dict[str, Match]]
    """With the key, by rater and then trait."""
    between: list[tuple[str, str, Match]]
    guessing: dict[str, Guessing]
    """Empty but for a blind packet."""
    disputes: list[Dispute]
    """Where raters are more than a step from the key on average, or in a blind test mostly wrong; the widest first."""


def marks(key: Key, sheets: Mapping[str, Sheet]) -> Marks:
    truth = {
        place: {ORIGIN: float(one.synthetic)} if key.blind else one.levels for place, one in enumerate(key.answers)
    }
    keyed = {rater: scores for rater, sheet in sheets.items() if (scores := _shared(sheet, truth))}
    pairs = ((first, second, _shared(sheets[first], sheets[second])) for first, second in combinations(sheets, 2))
    return Marks(
        key.code,
        key.blind,
        {rater: _match(key, scores) for rater, scores in keyed.items()},
        {
            rater: {
                name: _match(key, own) for name in key.columns if (own := [one for one in scores if one[1] == name])
            }
            for rater, scores in keyed.items()
        },
        [(first, second, _match(key, scores)) for first, second, scores in pairs if scores],
        {rater: _guessing(scores) for rater, scores in keyed.items() if key.blind},
        _disputes(key, keyed),
    )


def _shared(first: Sheet, second: Sheet) -> _Scores:
    both = [(place, name) for place in sorted(first) for name in first[place] if name in second.get(place, ())]
    return [(place, name, first[place][name], second[place][name]) for place, name in both]


def _step(key: Key, place: int, trait: str) -> float:
    return 1 if key.blind else key.tasks[key.answers[place].task].rubric[trait].scale.step


def _match(key: Key, scores: _Scores) -> Match:
    gaps = [round((first - second) / _step(key, place, name)) for place, name, first, second in scores]
    pairs: dict[int, tuple[str, dict[str, float], dict[str, float]]] = {}
    for place, name, first, second in scores:
        _, firsts, seconds = pairs.setdefault(place, ("" if key.blind else key.answers[place].task, {}, {}))
        firsts[name], seconds[name] = first, second
    found = agreement(pairs.values(), _RESAMPLES)
    exact, adjacent = (fmean(abs(gap) <= most for gap in gaps) for most in (0, 1))
    return Match(len(gaps), exact, adjacent, fmean(gaps), found.trait_qwk, found.trait_interval)


def _guessing(scores: _Scores) -> Guessing:
    wrong = [truth for _, _, said, truth in scores if said != truth]
    count, right = len(scores), len(scores) - len(wrong)
    middle, half = right + _Z**2 / 2, _Z * math.sqrt(right * len(wrong) / count + _Z**2 / 4)
    interval = max((middle - half) / (count + _Z**2), 0), min((middle + half) / (count + _Z**2), 1)
    p = sum(math.comb(count, some) for some in range(right, count + 1)) / 2**count
    return Guessing(count, right, interval, p, wrong.count(1), wrong.count(0))


def _disputes(key: Key, keyed: Mapping[str, Sequence[tuple[int, str, float, float]]]) -> list[Dispute]:
    found: dict[tuple[int, str], Dispute] = {}
    for rater, scores in keyed.items():
        for place, name, given, level in scores:
            found.setdefault((place, name), Dispute(place + 1, name, level, {})).given[rater] = given

    def width(one: Dispute) -> float:
        return fmean(abs(given - one.key) for given in one.given.values()) / _step(key, one.essay - 1, one.trait)

    return sorted((one for one in found.values() if width(one) > (0.5 if key.blind else 1)), key=width, reverse=True)
