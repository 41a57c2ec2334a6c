"""Can a classifier tell a run's essays from real ones on the same tasks and at the same levels?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.errors import SwimError, require_extra
from swim.essay import Essay
from swim.evaluation.bootstrap import Bootstrap, figure
from swim.evaluation.discourse import Read
from swim.evaluation.pools import Pools
from swim.evaluation.realism import overall_share
from swim.evaluation.results import Detector, Figure
from swim.evaluation.tells import auc, telling_measures, telling_phrases
from swim.provenance import fingerprint
from swim.scoring.features import WORD_BINS, features, sparse_rows
from swim.task import ENGLISH, Task
from swim.text.plain import blind

MIN_PAIRS = 20
_FOLDS = 5
_BANDS = 4  # so that levels match to within a quarter of the scale
_GRAM_C, _STATE_C = 10.0, 0.01


def matched(run: Sequence[Essay], real: Sequence[Essay], tasks: Mapping[str, Task]) -> list[tuple[int, int]]:
    """Places of a run's essay and a real one on the same task, in the same band of Overall where it has a level.

    No text takes part twice: a classifier would know it again, and the figure would not be that of unseen essays.
    """

    def band(essay: Essay) -> int | None:
        share = overall_share(essay, tasks)
        return None if share is None else round(share * _BANDS)

    ours = _first_of_each(run)
    waiting: dict[str, dict[int | None, list[int]]] = {}
    for text, place in reversed(_first_of_each(real).items()):
        if text not in ours:
            waiting.setdefault(real[place].task, {}).setdefault(band(real[place]), []).append(place)
    pairs = []
    for place in ours.values():
        bands, own = waiting.get(run[place].task, {}), band(run[place])
        if queues := [queue for other, queue in bands.items() if queue and own in (None, other)]:
            pairs.append((place, min(queues, key=lambda queue: queue[-1]).pop()))
    return pairs


def _first_of_each(essays: Sequence[Essay]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, essay in enumerate(essays):
        places.setdefault(fingerprint(essay.text), place)
    return places


def detect(
    run: Sequence[Essay],
    real: Sequence[Essay],
    read: Read,
    real_read: Read,
    tasks: Mapping[str, Task],
    bootstrap: Bootstrap,
    pools: Pools | None = None,
) -> Detector:
    """Essays come in random order. The encoder's detector gets those that it has read.

    A topic can tell on an essay, so pairs cross the tasks of a pool only where there are too few without.
    """
    require_extra("evaluate", "sklearn")
    pairs, across_tasks = matched(run, real, tasks), 0
    if pools and len(pairs) < MIN_PAIRS:
        pairs = matched(pools.pooled(run), pools.pooled(real), pools.tasks)
        across_tasks = sum(run[one].task != real[other].task for one, other in pairs)
    if len(pairs) < MIN_PAIRS:
        raise SwimError(
            f"It needs {MIN_PAIRS} different essays, each with a real one on its task and at its level, and there "
            f"are {len(pairs)}. Give it more essays."
        )
    ours, theirs = [blind(run[place].text) for place, _ in pairs], [blind(real[place].text) for _, place in pairs]
    by_kind, sizes = {"n-gram": _held_out_auc(_grams(ours + theirs), _GRAM_C, bootstrap)}, {"n-gram": len(pairs)}
    language = next((found for place, _ in pairs if (found := tasks[run[place].task].language) != ENGLISH), ENGLISH)
    pairs = matched([essay for essay, _ in read], [essay for essay, _ in real_read], tasks)
    if len(pairs) >= MIN_PAIRS:
        states = np.array([read[place][1].states for place, _ in pairs] + [real_read[p][1].states for _, p in pairs])
        by_kind["encoder"] = _held_out_auc((states - states.mean(0)) / (states.std(0) + 1e-6), _STATE_C, bootstrap)
        sizes["encoder"] = len(pairs)
    stronger = max(by_kind, key=lambda kind: by_kind[kind].value or 0)
    return Detector(
        pairs=sizes[stronger],
        auc=by_kind[stronger],
        stronger=stronger,
        by_kind=by_kind,
        overused=(phrases := telling_phrases(ours, theirs))[0],
        underused=phrases[1],
        measures=telling_measures(ours, theirs, language),
        across_tasks=across_tasks,
    )


def _grams(texts: Sequence[str]) -> Any:
    """Tf-idf of word 1- and 2-grams beside that of character 2- to 4-grams."""
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import TfidfTransformer

    found = list(map(features, texts))
    counts = sparse_rows(found, [one.counts for one in found])
    parts = counts[:, :WORD_BINS], counts[:, WORD_BINS:]
    return hstack([TfidfTransformer().fit_transform(part) for part in parts], "csr")


def _held_out_auc(rows: Any, strength: float, bootstrap: Bootstrap) -> Figure:
    """`rows` holds the run's essays and then their matches. A pair stays together in folds and in resamples."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    count = rows.shape[0] // 2
    labels, folds = np.repeat([1, 0], count), PredefinedSplit(np.tile(np.arange(count) % _FOLDS, 2))
    model = LogisticRegression(C=strength, solver="liblinear", dual=True, random_state=0)
    scores: NDArray[np.float64] = cross_val_predict(model, rows, labels, cv=folds, method="decision_function")
    draws = [np.arange(count), *bootstrap.rng().integers(count, size=(bootstrap.resamples, count))]
    return figure(np.array([auc(scores[drawn], scores[count + drawn]) for drawn in draws]))
