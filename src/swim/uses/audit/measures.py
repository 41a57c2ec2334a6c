"""Agreement with the asked levels, bias by level, and repeatability."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from swim.agreement import Kappas, Resampled
from swim.evaluation.bootstrap import Bootstrap, figure
from swim.evaluation.results import Figure
from swim.rubric import Profile, Trait
from swim.text.words import word_count
from swim.uses.audit.results import AGAIN, ORIGINAL, Agreement, Graded, LevelBias, Repeatability

Column = NDArray[np.float64]


@dataclass(frozen=True)
class Sheet:
    """All that was asked and scored."""

    asked: Mapping[str, Profile]
    texts: Sequence[Graded]

    @cached_property
    def _by_place(self) -> dict[tuple[str, str], Graded]:
        return {(text.essay, text.variant): text for text in self.texts}

    def scored(self, variant: str, trait: str) -> list[Graded]:
        found = (self._by_place.get((essay, variant)) for essay in self.asked)
        return [text for text in found if text and trait in text.scores]

    def originals(self, trait: str) -> list[Graded]:
        return [text for text in self.scored(ORIGINAL, trait) if trait in self.asked[text.essay]]

    def pairs(self, baseline: str, variant: str, trait: str) -> list[tuple[Graded, Graded]]:
        before = {text.essay: text for text in self.scored(baseline, trait)}
        return [(before[text.essay], text) for text in self.scored(variant, trait) if text.essay in before]

    def spread(self, trait: Trait) -> float:
        """Of the asked levels. Half a step where they hardly vary, so that an effect size stays finite."""
        levels = [profile[trait.name] for profile in self.asked.values() if trait.name in profile]
        return max(float(np.std(levels, ddof=1)) if len(levels) > 1 else 0, trait.scale.step / 2)


def scaled(of: Figure, factor: float) -> Figure:
    interval = of.interval and (of.interval[0] * factor, of.interval[1] * factor)
    return Figure(value=None if of.value is None else of.value * factor, interval=interval)


@dataclass(frozen=True)
class _Moments:
    """Of two columns, in the sample and in each resample."""

    gap: Resampled
    first_variance: Resampled
    second_variance: Resampled
    covariance: Resampled

    @classmethod
    def of(cls, first: Column, second: Column, bootstrap: Bootstrap) -> "_Moments":
        count = len(first)
        a, b, aa, bb, ab = bootstrap.sums(np.column_stack([first, second, first**2, second**2, first * second])).T
        squares = (aa - a * a / count, bb - b * b / count, ab - a * b / count)
        return cls((b - a) / count, *(np.round(value / max(count - 1, 1), 9) for value in squares))


def _ratio(above: Resampled, below: Resampled) -> Figure:
    return figure(above / np.where(below > 0, below, np.nan))


def _qwk(first: Column, second: Column, bootstrap: Bootstrap) -> Figure:
    pairs = [("", {"": one}, {"": other}) for one, other in zip(first.tolist(), second.tolist(), strict=True)]
    return figure(Kappas.of(pairs, bootstrap.resamples, bootstrap.seed).task_level())


def _rounded(scores: Column, trait: Trait) -> Column:
    return np.array([trait.scale.nearest(score) for score in scores.tolist()], float)


def agreement(sheet: Sheet, trait: Trait, rescaled: bool, bootstrap: Bootstrap) -> Agreement:
    """As RSMTool defines them: QWK and SMD on trimmed scores, exact and adjacent agreement on rounded ones."""
    texts = sheet.originals(trait.name)
    asked = np.array([sheet.asked[text.essay][trait.name] for text in texts], float)
    scores = np.array([text.scores[trait.name] for text in texts])
    misses = np.abs(_rounded(scores, trait) - asked).round(6)
    with_asked = _Moments.of(asked, scores, bootstrap)
    with_length = _Moments.of(np.sqrt([word_count(text.text) for text in texts]), scores, bootstrap)
    return Agreement(
        essays=len(texts),
        spread=sheet.spread(trait),
        rescaled=rescaled,
        qwk=_qwk(asked, scores, bootstrap),
        exact=bootstrap.mean(misses == 0),
        adjacent=bootstrap.mean(misses <= 1),
        smd=None if rescaled else _ratio(with_asked.gap, with_asked.first_variance**0.5),
        slope=_ratio(with_asked.covariance, with_asked.first_variance),
        length_correlation=_ratio(
            with_length.covariance, (with_length.first_variance * with_length.second_variance) ** 0.5
        ),
        by_level=[
            LevelBias(level=level, essays=int(at.sum()), bias=bootstrap.mean(scores[at] - level))
            for level in trait.scale.levels
            if (at := np.isclose(asked, level)).any()
        ],
    )


def repeatability(sheet: Sheet, trait: Trait, bootstrap: Bootstrap) -> Repeatability:
    pairs = sheet.pairs(ORIGINAL, AGAIN, trait.name)
    first, second = np.array([[text.scores[trait.name] for text in pair] for pair in pairs]).T
    variance = bootstrap.sums(((first - second) ** 2 / 2)[:, None])[:, 0] / len(pairs)
    return Repeatability(
        essays=len(pairs),
        exact=bootstrap.mean(_rounded(first, trait) == _rounded(second, trait)),
        qwk=_qwk(first, second, bootstrap),
        noise=figure(variance**0.5 / sheet.spread(trait)),
    )
