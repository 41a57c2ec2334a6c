"""Students for a task that a writer never saw: those of its most similar task, carried onto the new scales."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from swim.builtin import builtin_tasks
from swim.general import kind_of
from swim.rubric import OVERALL, Rubric
from swim.task import Task
from swim.text.words import words
from swim.writing.population import GRID, Population

_USUAL_GRADE = 8
_LAST_GROWING_GRADE = 13
_NEAREST_KIND = {"explanation": "argument", "argument": "explanation"}
_STUDENTS = 1_000
# Cut into four or six levels, this spreads students as ASAP's raters did on such scales.
_MIDDLE, _SPREAD = 0.52, 0.19
_USUAL_CORRELATION = 0.8


def most_similar(task: Task, known: Iterable[Task]) -> Task:
    """By language, then kind, then grade, and then by the words that the prompts share."""
    kind, said = _kind(task), set(words(task.prompt.lower()))

    def unlikeness(other: Task) -> tuple[float, ...]:
        theirs = set(words(other.prompt.lower()))
        return (
            not other.is_same(task),
            other.language != task.language,
            _kind(other) != kind,
            _kind(other) != _NEAREST_KIND.get(kind),
            abs((other.grade or _USUAL_GRADE) - (task.grade or _USUAL_GRADE)),
            -len(said & theirs) / max(len(said | theirs), 1),
        )

    return min(known, key=unlikeness)


def _kind(task: Task) -> str:
    return task.kind or kind_of(task.prompt, task.passage)


def borrowed(population: Population, source: Task, task: Task) -> Population:
    """A student stands as many standard deviations from the middle on the new task as on the old."""
    # A built-in task's scales may match a user's by chance. A user's own corpus shows how their raters use them.
    same_raters = task.rubric == source.rubric and (source.is_same(task) or source.id not in builtin_tasks())
    moved = replace(population, rubric=task.rubric) if same_raters else _carried(population, task.rubric)
    if task.words and not (source.is_same(task) and task.words == source.words):
        return moved.with_lengths(task.words / max(moved.typical_words, 1))
    if task.grade and source.grade:
        return moved.with_lengths(min(task.grade, _LAST_GROWING_GRADE) / min(source.grade, _LAST_GROWING_GRADE))
    return moved


def _carried(source: Population, rubric: Rubric) -> Population:
    students = _rated_on(rubric, _correlation(source))
    profiles = sorted(students)
    moved = Population(rubric, [list(profile) for profile in profiles], [students[p] for p in profiles], {})
    at = source.middle + (GRID - moved.middle) * source.spread / moved.spread if source.spread else GRID
    quantiles = {
        measure: np.array([np.interp(at, GRID, column) for column in np.array(rows).T]).T.tolist()
        for measure, rows in source.quantiles.items()
    }
    return replace(moved, quantiles=quantiles)


def _correlation(population: Population) -> float:
    """How closely two traits go together on average, before raters round them to levels."""
    places = [place for place, trait in enumerate(population.rubric) if trait.known != OVERALL]
    if len(places) < 2 or len(population.profiles) < 2:
        return _USUAL_CORRELATION
    covariance = np.cov(np.array(population.profiles)[:, places].T, fweights=population.counts)
    steps = np.array([population.rubric.traits[place].scale.step for place in places])
    spreads = np.sqrt(np.maximum(covariance.diagonal() - steps**2 / 12, 1e-9))
    pairs = (covariance / np.outer(spreads, spreads))[np.triu_indices(len(places), 1)]
    return float(np.clip(pairs.mean(), 0.5, 0.9))


def _rated_on(rubric: Rubric, correlation: float) -> Counter[tuple[float, ...]]:
    """Each trait is a student's ability and a part of its own. Overall sums up the others."""
    rng = np.random.default_rng(0)
    ability, own = rng.standard_normal((_STUDENTS, 1)), rng.standard_normal((_STUDENTS, len(rubric.traits)))
    standing = correlation**0.5 * ability + (1 - correlation) ** 0.5 * own
    overall = np.array([trait.known == OVERALL for trait in rubric])
    if not overall.all():
        summed = standing[:, ~overall].mean(axis=1, keepdims=True)
        standing[:, overall] = summed / summed.std()
    shares = np.clip(_MIDDLE + _SPREAD * standing, 0, 0.9999)
    scales = (trait.scale.levels for trait in rubric)
    columns = (
        [levels[int(share * len(levels))] for share in row] for levels, row in zip(scales, shares.T, strict=True)
    )
    return Counter(zip(*columns, strict=True))
