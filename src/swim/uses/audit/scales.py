"""From the grader's scale to the rubric's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from swim.rubric import Profile, Rubric, Scale, Trait
from swim.trait_levels import said_scale
from swim.uses.audit.results import ORIGINAL, Graded, Problem

_TRIM = 0.4998  # of a step, past either end, as in RSMTool
_TOO_MANY_OUTSIDE = 0.15


def declared_scales(given: str | tuple[float, float] | None, rubric: Rubric) -> dict[str, Scale]:
    """`0-100` for every trait, or `overall=0-100,content=1-5`."""
    if given is None:
        return {}
    said = given if isinstance(given, str) else "{:f}:{:f}".format(*given)
    if said.count(",") == 1 and re.fullmatch(r"[\d\s.,]+", said):
        said = said.replace(",", ":")
    for_all, by_name = {}, {}
    for part in said.split(","):
        name, low, high, step = said_scale(part, "0-100, or overall=0-100,content=1-5")
        scale = Scale(low, high, step or (1 if high - low > 1 and low % 1 == high % 1 == 0 else 0.01))
        if name:
            by_name[rubric[name].name] = scale
        else:
            for_all = dict.fromkeys(rubric.names, scale)
    return for_all | by_name


@dataclass(frozen=True)
class Conversion:
    rescaled: list[str]
    problems: list[Problem]


def convert(
    texts: Sequence[Graded], asked: Mapping[str, Profile], rubric: Rubric, declared: Mapping[str, Scale]
) -> Conversion:
    """Fill in each text's `scores`. Scores on an unknown scale get the asked levels' mean and spread."""
    foreign, trimmed = {}, 0
    for trait in rubric:
        scored = [text for text in texts if trait.name in text.given]
        own, scale = declared.get(trait.name, trait.scale), trait.scale
        given = np.array([text.given[trait.name] for text in scored])
        scores = scale.low + (given - own.low) * (scale.high - scale.low) / (own.high - own.low)
        originals = [n for n, text in enumerate(scored) if text.variant == ORIGINAL and trait.name in asked[text.essay]]
        levels = np.array([asked[scored[n].essay][trait.name] for n in originals])
        if originals and _is_foreign(scores[originals], levels, trait, trait.name in declared):
            foreign[trait.name] = given.min(), given.max(), own
            scores = levels.mean() + (scores - scores[originals].mean()) * levels.std() / (scores[originals].std() or 1)
        else:
            trimmed += int((_trimmed(scores, scale) != scores).sum())
        for text, score in zip(scored, _trimmed(scores, scale).tolist(), strict=True):
            text.scores[trait.name] = round(score, 6)
    problems = []
    if foreign:
        name, (low, high, own) = next(iter(foreign.items()))
        message = (
            f"The grader seems to use another scale: its {name} scores run from {low:g} to {high:g}, where "
            f"{own.low:g} to {own.high:g} is expected. Name its scale with --grader-scale LOW-HIGH. Here they were "
            "given the asked levels' mean and spread, which hides any leniency."
        )
        problems.append(Problem(kind="other_scale", count=len(foreign), message=message, fails=True))
    if trimmed:
        message = f"{trimmed:,} of the grader's scores were outside the scale, and were trimmed to its ends."
        problems.append(Problem(kind="out_of_range", count=trimmed, message=message, fails=False))
    return Conversion(list(foreign), problems)


def _trimmed(scores: np.ndarray, scale: Scale) -> np.ndarray:
    return scores.clip(scale.low - _TRIM * scale.step, scale.high + _TRIM * scale.step)


def _is_foreign(scores: np.ndarray, levels: np.ndarray, trait: Trait, declared: bool) -> bool:
    """Many lie outside the scale, or all keep to its lower half though many essays belong higher."""
    outside = (_trimmed(scores, trait.scale) != scores).mean() > _TOO_MANY_OUTSIDE
    squeezed = scores.min() < scores.max() <= trait.scale.denormalise(0.5) and scores.max() < np.quantile(levels, 0.75)
    return bool(outside or (squeezed and not declared))
