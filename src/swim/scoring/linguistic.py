"""The linguistic scorer: a Gaussian-kernel machine on linguistic measures and a latent semantic space.

It has no encoder, n-grams or trees, so its mistakes are not those of the other kinds.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from swim.corpus.store import by_task
from swim.grouping import blocks
from swim.progress import progress
from swim.scoring.linguistic_features import SIZES, Reading, read
from swim.scoring.protocol import Score, ScorerCard
from swim.scoring.ridge import (
    Arrays,
    fit_head,
    fully_rated,
    head_scores,
    load_weights,
    of_task,
    standardised,
    under_task,
)

if TYPE_CHECKING:
    from swim.scoring.training import ScorerJob

WEIGHTS_FILE = "weights.safetensors"
_MIN_ESSAYS_A_STEM, _MAX_STEMS = 3, 2000
_TOPICS = 60
_LANDMARKS = 600
_SIZE_WEIGHT, _TOPIC_WEIGHT, _BREADTH, _CURVE_WEIGHT = 2.0, 0.7, 4.0, 1.5
_PENALTIES = (0.5, 1.0, 2.0, 4.0, 8.0)
_BLOCK = 1024


def _bags(readings: Sequence[Reading], stems: Sequence[str]) -> NDArray[np.float64]:
    """Which of the stems each essay has, as rows of length 1."""
    columns, bags = {stem: column for column, stem in enumerate(stems)}, np.zeros((len(readings), len(stems)))
    for row, reading in enumerate(readings):
        bags[row, [columns[stem] for stem in reading.stems if stem in columns]] = 1
    return bags / np.sqrt([[max(len(reading.stems), 1)] for reading in readings])


def _points(readings: Sequence[Reading], stems: Sequence[str], arrays: Arrays) -> NDArray[np.float64]:
    measures = standardised(np.array([reading.measures for reading in readings]), arrays["mean"], arrays["spread"])
    measures[:, :SIZES] *= _SIZE_WEIGHT
    return np.hstack([measures / measures.shape[1] ** 0.5, _bags(readings, stems) @ arrays["topics"]])


def _closeness(points: NDArray[Any], landmarks: NDArray[Any]) -> NDArray[Any]:
    distances = (points**2).sum(1)[:, None] + (landmarks**2).sum(1) - 2 * points @ landmarks.T
    return np.exp(-distances / (2 * _BREADTH))


def _design(points: NDArray[Any], arrays: Arrays) -> NDArray[Any]:
    """The line carries a score beyond the training essays, where a Gaussian kernel alone would fall to the mean."""
    return np.hstack([points, _closeness(points, arrays["landmarks"]) @ arrays["whitening"]])


def _fit_space(readings: Sequence[Reading]) -> tuple[list[str], Arrays]:
    users = Counter(stem for reading in readings for stem in reading.stems)
    stems = [stem for stem, count in users.most_common(_MAX_STEMS) if count >= _MIN_ESSAYS_A_STEM]
    measures, bags = np.array([reading.measures for reading in readings]), _bags(readings, stems)
    _, strengths, directions = np.linalg.svd(bags - bags.mean(0), full_matrices=False)
    spread = np.linalg.norm(strengths[:_TOPICS]) / len(bags) ** 0.5 + 1e-6
    topics = directions[:_TOPICS].T * _TOPIC_WEIGHT / spread
    arrays = {"mean": measures.mean(0), "spread": measures.std(0) + 1e-3, "topics": topics}
    landmarks = _points(readings[:: len(readings) // _LANDMARKS + 1], stems, arrays)
    values, vectors = np.linalg.eigh(_closeness(landmarks, landmarks))
    return stems, arrays | {"landmarks": landmarks, "whitening": _CURVE_WEIGHT * vectors / np.sqrt(values + 1e-3)}


def fit(job: "ScorerJob") -> dict[str, Any]:
    job.refuse_options()
    weights: dict[str, NDArray[Any]] = {}
    traits, stems = {}, {}
    with progress("Training the linguistic scorer", len(job.tasks)) as advance:
        for name, group in by_task(job.essays).items():
            traits[name], essays, shares = fully_rated(job.tasks[name], group)
            readings = [read(essay.text, job.tasks[name].language) for essay in essays]
            stems[name], arrays = _fit_space(readings)
            design = _design(_points(readings, stems[name], arrays), arrays)
            weights |= under_task(name, arrays | fit_head(job.tasks[name], design, essays, shares, _PENALTIES))
            advance()
    save_file(weights, job.folder / WEIGHTS_FILE)
    return {"traits": traits, "stems": {name: " ".join(some) for name, some in stems.items()}}


class LinguisticScorer:
    def __init__(self, card: ScorerCard, weights: Arrays) -> None:
        self.card, self._weights = card, weights

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        arrays, details, scores = of_task(task, self._weights), self.card.details, []
        for block in blocks(texts, _BLOCK):
            readings = [read(text, self.card.tasks[task].language) for text in block]
            design = _design(_points(readings, details["stems"][task].split(), arrays), arrays)
            scores += head_scores(self.card.tasks[task], details["traits"][task], arrays, design, block)
        return scores


def load(folder: Path, card: ScorerCard) -> LinguisticScorer:
    return LinguisticScorer(card, load_weights(folder / WEIGHTS_FILE, card.details["traits"]))
