"""Fit the general scorer on several English tasks."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from swim.corpus.store import by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.progress import progress
from swim.scoring.encoder_base import DEFAULT_BASE
from swim.scoring.features import features
from swim.scoring.general import VECTORS_FILE, WEIGHTS_FILE
from swim.scoring.general_levels import Sample, fit_levels, measures
from swim.scoring.relevance import Lexicon, Subject, chance, own_words
from swim.scoring.ridge import Arrays, fully_rated
from swim.scoring.word_vectors import WordVectors
from swim.settings import Settings
from swim.task import ENGLISH, Task

if TYPE_CHECKING:
    from swim.scoring.training import ScorerJob

_FEWEST_TASKS, _FEWEST_ESSAYS = 2, 10
_ESSAYS_FOR_RELEVANCE = 200
_NEWTON_STEPS, _ODDS_PENALTY = 15, 0.3


class GeneralSettings(Settings):
    base: str = DEFAULT_BASE
    """The encoder that the word vectors come from."""


def fit(job: "ScorerJob") -> dict[str, Any]:
    from swim.scoring.word_vectors_training import distil

    settings, groups, samples = GeneralSettings.of(**job.options), by_task(job.essays), []
    tasks = [task for task in job.tasks.values() if len(groups.get(task.id, [])) >= _FEWEST_ESSAYS]
    with progress("Reading the essays", len(tasks)) as advance:
        for task in tasks:
            if task.language == ENGLISH and (sample := sample_of(task, groups[task.id])).shares:
                samples.append(sample)
            advance()
    if len(samples) < _FEWEST_TASKS:
        raise SwimError(
            f"A general scorer needs {_FEWEST_TASKS} English tasks, each with {_FEWEST_ESSAYS} essays rated on a trait "
            "that swim knows. Use --kind fast."
        )
    vectors = distil(settings.base)
    details, arrays = fit_general(samples, job.essays, Lexicon(WordVectors(vectors)))
    save_file(vectors, job.folder / VECTORS_FILE)
    save_file(arrays, job.folder / WEIGHTS_FILE)
    return details | {"settings": settings.model_dump()}


def sample_of(task: Task, essays: Sequence[Essay]) -> Sample:
    _, essays, _ = fully_rated(task, essays)
    rated = [task.rubric.as_known(essay.ratings) for essay in essays]
    shares = {name: np.array([one[name] for one in rated]) for name in rated[0]}
    rows = np.array([measures(essay.text, features(essay.text)) for essay in essays])
    return Sample(task, rows, {name: values for name, values in shares.items() if np.ptp(values)})


def fit_general(samples: Sequence[Sample], essays: Sequence[Essay], lexicon: Lexicon) -> tuple[dict[str, Any], Arrays]:
    """A card's details and the weights. Essays on other tasks than the samples' are passed over."""
    traits, arrays = fit_levels(samples)
    arrays["odds"] = _fit_odds([sample.task for sample in samples], by_task(essays), lexicon)
    lengths = [{"kind": one.task.kind, "grade": one.task.grade, "words": one.words} for one in samples]
    return {"known_traits": traits, "lengths": lengths}, {name: np.array(a, order="C") for name, a in arrays.items()}


def _fit_odds(tasks: Sequence[Task], essays: dict[str, list[Essay]], lexicon: Lexicon) -> NDArray[np.float64]:
    """Learn to tell an essay beside its own task from the same essay beside another, however a task is worded."""
    rng, wholes, parts = random.Random(0), [], []
    subjects = [[Subject(replace(task, title="", prompt=said), lexicon) for said in _wordings(task)] for task in tasks]
    for place, task in enumerate(tasks):
        for essay in rng.sample(essays[task.id], min(len(essays[task.id]), _ESSAYS_FOR_RELEVANCE)):
            for own, wordings in enumerate((subjects[place - rng.randrange(1, len(tasks))], subjects[place])):
                whole, *pieces = rng.choice(wordings).evidence(own_words(essay.text))
                wholes.append([*whole, own])
                parts.append([*rng.choice(pieces), own])
    return np.array([_logistic(np.array(rows)[:, :-1], np.array(rows)[:, -1]) for rows in (wholes, parts)])


def _wordings(task: Task) -> list[str]:
    return [said for said in (task.prompt, *task.paraphrases, task.title) if said]


def _logistic(rows: NDArray[Any], truths: NDArray[Any]) -> NDArray[Any]:
    weights = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = chance(rows @ weights)
        curvature = (rows.T * chances * (1 - chances)) @ rows + _ODDS_PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (truths - chances) - _ODDS_PENALTY * weights)
    return weights
