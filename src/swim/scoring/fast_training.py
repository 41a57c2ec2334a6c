"""Fit the fast scorer. Only sums over essays are saved, and no n-gram that fewer than three essays have."""

from collections.abc import Mapping, Sequence
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from swim.corpus.store import by_task
from swim.errors import unknown
from swim.essay import Essay
from swim.progress import progress
from swim.provenance import Provenance
from swim.scoring import forest
from swim.scoring.fast import WEIGHTS_FILE, FastScorer, blended, surface_of, tree_inputs
from swim.scoring.features import BINS, LENGTH_COLUMNS, Features, features, sparse_rows, weighted
from swim.scoring.pooling import (
    PooledScorer,
    check_learnable,
    fit_topics,
    models_card,
    pooled_essays,
    pooled_tasks,
    pools_of,
)
from swim.scoring.protocol import Scorer, ScorerCard
from swim.scoring.ridge import Arrays, fully_rated, kernel_ridge, standardised
from swim.scoring.screening import fit_topic, topicality
from swim.scoring.training import ScorerJob
from swim.task import Task

_MIN_ESSAYS_A_GRAM = 3
_SURFACE_WEIGHT, _LENGTH_WEIGHT = 0.06, 0.16
_POOLING = 0.3
_PENALTIES = (1.0, 2.5, 6.0, 15.0)
_STRETCH_POWER = 1.12
_TREES = 130
_BOOSTING = {
    "objective": "l2",
    "learning_rate": 0.03,
    "max_depth": forest.DEPTH,
    "num_leaves": 2**forest.DEPTH,
    "min_data_in_leaf": 12,
    "feature_fraction": 0.4,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}


def fit(job: ScorerJob) -> dict[str, Any]:
    job.refuse_options()
    details, weights = _fit_tasks(job.tasks, job.essays)
    save_file(weights, job.folder / WEIGHTS_FILE)
    return details


def fit_fast(tasks: Mapping[str, Task], essays: Sequence[Essay]) -> Scorer:
    """The scorer that `swim train scorer` would make from these rated essays, real or synthetic, with nothing saved."""
    if stray := next((essay.task for essay in essays if essay.task not in tasks), None):
        raise unknown("task", stray, tasks)
    check_learnable(tasks, essays, "here")
    pools = pools_of(tasks, essays)
    details, weights = _fit_tasks(pooled_tasks(tasks, pools), pooled_essays(tasks, essays, pools))
    card = ScorerCard("fast", dict(tasks), Provenance.of("", 0, "train", essays), details | {"pools": pools})
    return PooledScorer(card, FastScorer(models_card(card), weights), fit_topics(tasks, essays, pools))


def _fit_tasks(tasks: Mapping[str, Task], essays: Sequence[Essay]) -> tuple[dict[str, Any], Arrays]:
    weights: Arrays = {}
    traits = {}
    with progress("Training the scorer", len(tasks)) as advance:
        for name, group in by_task(essays).items():
            traits[name], rated, shares = fully_rated(tasks[name], group)
            arrays = _fit_task(tasks[name], [features(essay.text, tasks[name].language) for essay in rated], shares)
            weights |= {f"{name}/{key}": np.ascontiguousarray(array) for key, array in arrays.items()}
            advance()
    return {"traits": traits}, weights


def _fit_task(task: Task, found: Sequence[Features], shares: NDArray[np.float64]) -> Arrays:
    users = np.bincount(np.concatenate([one.bins for one in found]), minlength=BINS)
    idf = np.where(users >= _MIN_ESSAYS_A_GRAM, 1 + np.log((1 + len(found)) / (1 + users)), 0).astype(np.float16)
    topic, wide_idf = fit_topic(task, found), idf.astype(np.float32)
    raw_surface = surface_of(found, [topicality(one, topic["topic"]) for one in found])
    arrays = {"idf": idf, "surface_mean": raw_surface.mean(0), "surface_spread": raw_surface.std(0) + 1e-6}
    surface = standardised(raw_surface, arrays["surface_mean"], arrays["surface_spread"])
    grams = sparse_rows(found, [weighted(one, wide_idf) for one in found])

    importance = np.full(surface.shape[1], _SURFACE_WEIGHT**2)
    importance[LENGTH_COLUMNS] = _LENGTH_WEIGHT**2

    def kernel(part: slice) -> NDArray[Any]:
        return (grams[part] @ grams[part].T).toarray() + (surface[part] * importance) @ surface[part].T + 1

    def predicted(duals: NDArray[Any]) -> NDArray[Any]:
        return grams @ (grams.T @ duals) + surface @ ((surface * importance).T @ duals) + duals.sum(0)

    duals, left_out = kernel_ridge(kernel, predicted, shares - shares.mean(0), _PENALTIES)
    ridge = left_out + shares.mean(0)
    gram_weights = grams.T @ duals
    gram_scale = np.maximum(np.abs(gram_weights).max(0), 1e-12) / 127
    arrays["gram_weights"] = np.rint(gram_weights / gram_scale).astype(np.int8)

    inputs = tree_inputs(surface, ridge)
    boosters = [lightgbm.train(_BOOSTING, lightgbm.Dataset(inputs, column), _TREES) for column in shares.T]
    arrays |= forest.flatten([booster.dump_model()["tree_info"] for booster in boosters])
    blend = blended(ridge, surface, arrays)
    calibration = _calibration(blend, shares)
    floats = {
        "gram_scale": gram_scale,
        "surface_weights": (surface * importance).T @ duals,
        "intercept": duals.sum(0) + shares.mean(0),
        "calibration": calibration,
        "shift": shares.mean(0) - blend.mean(0) @ calibration,
    }
    return arrays | topic | {name: array.astype(np.float32) for name, array in floats.items()}


def _calibration(blend: NDArray[Any], shares: NDArray[Any]) -> NDArray[Any]:
    """A matrix that lets each trait borrow from the others, then undoes regression's shrinking towards the mean."""
    traits, spread = blend.shape[1], np.maximum(blend.std(0), 1e-3)
    pooling = (1 - _POOLING) * np.eye(traits) + _POOLING * np.outer(1 / spread, spread) / traits
    return pooling * np.minimum(shares.std(0) / np.maximum((blend @ pooling).std(0), 1e-9), 2) ** _STRETCH_POWER
