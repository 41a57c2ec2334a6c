"""Seeded folds, and essays that would leak across them."""

import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from swim.corpus.store import FOLDS, Corpus, by_task
from swim.essay import Essay
from swim.provenance import comparable
from swim.rubric import OVERALL


def with_seeded_folds(essays: Sequence[Essay], seed: int) -> list[Essay]:
    """Deal each task's essays to the folds by Overall, or else by mean rating. Copies of one text share a fold."""
    rng = random.Random(seed)
    folds: dict[str, int] = {}
    for group in by_task(essays).values():
        for essay in sorted(group, key=lambda essay: (_level(essay), rng.random())):
            folds.setdefault(comparable(essay.text), len(folds) % FOLDS)
    return [replace(essay, fold=folds[comparable(essay.text)]) for essay in essays]


def _level(essay: Essay) -> float:
    return essay.ratings.get(OVERALL, fmean(essay.ratings.values() or [0]))


def leaks(corpus: Corpus, fold: int) -> list[str]:
    """A sentence for each held-out essay whose text is also in the training split."""
    trained = {comparable(essay.text): essay.id for essay in corpus.split(fold, "train")}
    return [
        f"{name.capitalize()} essay {essay.id} has the same text as training essay {trained[comparable(essay.text)]}."
        for name in ("dev", "test")
        for essay in corpus.split(fold, name)
        if comparable(essay.text) in trained
    ]
