"""Which essays land within one level on every trait, by a judge that picked none of them."""

from pathlib import Path

import numpy as np
from figures import saved_essays, share

from swim.corpus.store import Corpus
from swim.evaluation.judges import Panelist, _train_once, judge_folder

_RESAMPLES = 2000


def _is_hit(essay, rubric):
    return all(
        trait.name in essay.measured
        and abs(trait.scale.index(essay.measured[trait.name]) - trait.scale.index(essay.target[trait.name])) <= 1
        for trait in rubric
    )


def count(corpus, ours, theirs):
    """Each side's hits, and a 95% interval for their ratio, drawing profiles. An essay that is missing is a miss."""
    corpus = Corpus.load(Path(corpus))
    folder = judge_folder(corpus, 0, "linguistic", {})
    _train_once(corpus, 0, folder, "linguistic", {})
    judge = Panelist.load("linguistic", folder)
    first, second = (
        {e.id: _is_hit(e, corpus.tasks[e.task].rubric) for e in judge.judge(saved_essays(Path(file)), corpus.tasks)}
        for file in (ours, theirs)
    )
    sides = np.array([[side.get(name, False) for name in first] for side in (first, second)])
    drawn = sides[:, np.random.default_rng(0).integers(len(first), size=(_RESAMPLES, len(first)))].sum(-1)
    return {
        "hits": sides.sum(1).tolist(),
        "shares": [share(side) for side in sides.tolist()],
        "interval": np.percentile(drawn[0] / np.maximum(drawn[1], 1), [2.5, 97.5]).tolist(),
    }
