"""Small tasks that share a rubric share one model, learned from the essays of all tasks with that rubric."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from swim.corpus.store import by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.grouping import grouped
from swim.scoring.features import features
from swim.scoring.protocol import Score, Scorer, ScorerCard
from swim.scoring.ridge import Arrays, of_task, under_task
from swim.scoring.screening import NO_FLOOR, Screen, fit_topic
from swim.task import Task

TOPICS_FILE = "topics.safetensors"
MIN_ESSAYS_A_RUBRIC = 10
OWN_MODEL_ESSAYS = 200

Pools = dict[str, str]
"""For each pooled task, the name of its pool."""


def sharing(tasks: Mapping[str, Task]) -> list[list[str]]:
    """The tasks' names, in groups with one rubric and language."""
    return list(grouped(tasks, lambda name: (tasks[name].rubric, tasks[name].language)).values())


def _rated_counts(tasks: Mapping[str, Task], essays: Sequence[Essay]) -> dict[str, int]:
    """For each task, the rated essays on all tasks with its rubric."""
    counts = Counter(essay.task for essay in essays if essay.ratings)
    totals = ((group, sum(counts[name] for name in group)) for group in sharing(tasks))
    return {name: total for group, total in totals for name in group}


def learnable(tasks: Mapping[str, Task], essays: Sequence[Essay]) -> dict[str, Task]:
    """The tasks that a scorer can learn from these essays."""
    counts = _rated_counts(tasks, essays)
    return {name: task for name, task in tasks.items() if counts[name] >= MIN_ESSAYS_A_RUBRIC}


def check_learnable(tasks: Mapping[str, Task], essays: Sequence[Essay], where: str) -> None:
    for name, count in _rated_counts(tasks, essays).items():
        if count < MIN_ESSAYS_A_RUBRIC:
            raise SwimError(
                f"{name} has {count} essays {where}, counting all rated ones on its rubric. "
                f"A scorer needs {MIN_ESSAYS_A_RUBRIC}. Add essays, or leave the task out."
            )


def pools_of(tasks: Mapping[str, Task], essays: Sequence[Essay]) -> Pools:
    """Only real essays count here, so that adding synthetic ones does not change which models there are."""
    counts = Counter(essay.task for essay in essays if not essay.synthetic)
    shared = (group for group in sharing(tasks) if len(group) > 1)
    return {name: f"the rubric of {group[0]}" for group in shared for name in group if counts[name] < OWN_MODEL_ESSAYS}


def pooled_tasks(tasks: Mapping[str, Task], pools: Pools) -> dict[str, Task]:
    """A task for each model. A pool's has no prompt."""
    own = {name: task for name, task in tasks.items() if name not in pools}
    return own | {
        pool: Task(pool, "", tasks[name].rubric, language=tasks[name].language) for name, pool in pools.items()
    }


def pooled_essays(tasks: Mapping[str, Task], essays: Sequence[Essay], pools: Pools) -> list[Essay]:
    """Each essay under every model that learns from it."""
    feeds = {name: {pools[one] for one in group if one in pools} for group in sharing(tasks) for name in group}
    own = [essay for essay in essays if essay.task not in pools]
    return own + [replace(essay, task=pool) for essay in essays for pool in feeds[essay.task]]


def fit_topics(tasks: Mapping[str, Task], essays: Sequence[Essay], pools: Pools) -> Arrays:
    """The subject of each pooled task that has enough essays to show it."""
    topics: Arrays = {}
    for name, group in by_task(essay for essay in essays if essay.task in pools).items():
        topic = fit_topic(tasks[name], [features(essay.text, tasks[name].language) for essay in group], pooled=True)
        topics |= under_task(name, topic) if topic["topic_floor"][0] != NO_FLOOR else {}
    return topics


def models_card(card: ScorerCard) -> ScorerCard:
    """The card as the kind of scorer sees it."""
    return replace(card, tasks=pooled_tasks(card.tasks, card.details["pools"]))


class PooledScorer:
    """Takes levels from a task's pool, and screens text against the task itself. No `topics`: no screening."""

    def __init__(self, card: ScorerCard, models: Scorer, topics: Arrays | None) -> None:
        self.card, self._models, self._topics = card, models, topics

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        model = self.card.details["pools"].get(task, task)
        scores, asked = self._models.score(model, texts), self.card.tasks[task]
        if model == task or self._topics is None:
            return scores
        screen = Screen(asked, of_task(task, self._topics))
        flagged = (screen.flags(features(text, asked.language)) for text in texts)
        return [score.lowest(asked, flags) if flags else score for score, flags in zip(scores, flagged, strict=True)]
