"""The fast scorer: for each task, ridge regression on n-grams and surface measures, averaged with boosted trees."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.grouping import blocks
from swim.scoring import forest
from swim.scoring.features import Features, features, weighted
from swim.scoring.protocol import Score, ScorerCard
from swim.scoring.ridge import load_weights, of_task, standardised
from swim.scoring.screening import NO_FLOOR, Screen
from swim.task import Task

WEIGHTS_FILE = "weights.safetensors"
_BLOCK = 256
_TREE_SHARE = 0.4
_STRAYING = (-3.0, -1.3)  # topicality, in standard deviations of real essays, at no relevance and at full


def surface_of(found: Sequence[Features], topicalities: Sequence[float | None]) -> NDArray[np.float32]:
    return np.column_stack([[one.surface for one in found], [value or 0 for value in topicalities]]).astype(np.float32)


def blended(ridge: NDArray[Any], surface: NDArray[Any], arrays: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
    return (1 - _TREE_SHARE) * ridge + _TREE_SHARE * forest.predict(arrays, tree_inputs(surface, ridge))


def tree_inputs(surface: NDArray[Any], ridge: NDArray[Any]) -> NDArray[np.float32]:
    return np.column_stack([surface, ridge, ridge.mean(1)]).astype(np.float32)


class _TaskScorer:
    def __init__(self, task: Task, traits: Sequence[str], arrays: Mapping[str, NDArray[Any]]) -> None:
        self.task, self.arrays = task, arrays
        self.scales = {name: task.rubric[name].scale for name in traits}
        self.idf = arrays["idf"].astype(np.float32)
        self.gram_weights = arrays["gram_weights"] * arrays["gram_scale"]
        self.screen = Screen(task, arrays)

    def score(self, texts: Sequence[str]) -> list[Score]:
        arrays, found = self.arrays, [features(text, self.task.language) for text in texts]
        topicalities = list(map(self.screen.topicality, found))
        surface = standardised(surface_of(found, topicalities), arrays["surface_mean"], arrays["surface_spread"])
        ridge = np.array([weighted(one, self.idf) @ self.gram_weights.take(one.bins, 0) for one in found])
        ridge += surface @ arrays["surface_weights"] + arrays["intercept"]
        calibrated = blended(ridge, surface, arrays) @ arrays["calibration"] + arrays["shift"]
        scores = []
        relevances = np.interp(surface[:, -1], _STRAYING, (0, 1)).tolist()
        for one, shares, on_topic, relevance in zip(found, calibrated, topicalities, relevances, strict=True):
            flags = self.screen.flags_at(one, on_topic)
            estimates = {
                name: scale.low if flags else scale.denormalise(share)
                for (name, scale), share in zip(self.scales.items(), shares.tolist(), strict=True)
            }
            can_tell = self.screen.floor != NO_FLOOR and on_topic is not None
            scores.append(Score.rounded(self.task, estimates, flags, relevance if can_tell else None))
        return scores


class FastScorer:
    def __init__(self, card: ScorerCard, weights: Mapping[str, NDArray[Any]]) -> None:
        self.card, self._weights = card, weights
        self._tasks: dict[str, _TaskScorer] = {}

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        if task not in self._tasks:
            arrays = of_task(task, self._weights)
            self._tasks[task] = _TaskScorer(self.card.tasks[task], self.card.details["traits"][task], arrays)
        return [score for block in blocks(texts, _BLOCK) for score in self._tasks[task].score(block)]


def load(folder: Path, card: ScorerCard) -> FastScorer:
    return FastScorer(card, load_weights(folder / WEIGHTS_FILE, card.details["traits"]))
