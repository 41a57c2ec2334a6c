"""A judge that sees only how long an essay is. It shows how much of an agreement length alone explains."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from swim.corpus.store import by_task
from swim.scoring.protocol import Score, ScorerCard
from swim.text.words import word_count

if TYPE_CHECKING:
    from swim.scoring.training import ScorerJob


def _root_length(text: str) -> float:
    return float(word_count(text) ** 0.5)


def fit(job: "ScorerJob") -> dict[str, Any]:
    """For each task and trait, a line in the root of the length that gives the ratings' mean and spread."""
    job.refuse_options()
    lines: dict[str, dict[str, list[float]]] = {}
    for name, essays in by_task(job.essays).items():
        lines[name] = {}
        for trait in job.tasks[name].rubric.names:
            rated = [(_root_length(essay.text), essay.ratings[trait]) for essay in essays if trait in essay.ratings]
            if rated:
                lengths, levels = np.array(rated).T
                slope = levels.std() / max(lengths.std(), 1e-9)
                lines[name][trait] = [float(slope), float(levels.mean() - slope * lengths.mean())]
    return {"lines": lines}


class LengthScorer:
    def __init__(self, card: ScorerCard) -> None:
        self.card = card

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        lines = self.card.details["lines"][task]
        estimates = (
            {trait: slope * _root_length(text) + at_0 for trait, (slope, at_0) in lines.items()} for text in texts
        )
        return [Score.rounded(self.card.tasks[task], estimate) for estimate in estimates]


def load(folder: Path, card: ScorerCard) -> LengthScorer:
    return LengthScorer(card)
