"""Real essays for a prompt to show."""

from dataclasses import replace
from statistics import median

from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.essay import Essay
from swim.provenance import comparable
from swim.rubric import OVERALL
from swim.task import Task
from swim.text.restore import restore


def pick_examples(corpus: Corpus, fold: int, task: Task, count: int) -> list[Essay]:
    """Dev essays at evenly spaced overall scores, weakest first, each of a typical length for its score.

    Where the task has too few, they come from all tasks with its rubric.
    Anonymisers' tokens are turned back into words, or the model would write them too.
    """
    pool = _usable(corpus, fold, task, {task.id})
    if len(pool) < count:
        alike = {
            name
            for name, other in corpus.tasks.items()
            if (other.rubric, other.language) == (task.rubric, task.language)
        }
        pool = _usable(corpus, fold, task, alike)
    if len(pool) < count:
        raise SwimError(
            f"The dev split of fold {fold} has {len(pool)} rated essays on {task.id} or with its rubric, and "
            f"--shots asks for {count}. Lower it, or name another corpus."
        )

    def level(essay: Essay) -> float:
        return task.rubric.as_known(essay.ratings).get(OVERALL, task.rubric.general_level(essay.ratings))

    low, high = min(map(level, pool)), max(map(level, pool))
    chosen = []
    for place in range(count):
        wanted = low + (high - low) * (place / (count - 1) if count > 1 else 0.5)
        nearest = min(map(level, pool), key=lambda found: abs(found - wanted))
        peers = [essay for essay in pool if level(essay) == nearest]
        typical = median(len(essay.text) for essay in peers)
        chosen.append(min(peers, key=lambda essay: abs(len(essay.text) - typical)))
        pool.remove(chosen[-1])
    return sorted(chosen, key=level)


def _usable(corpus: Corpus, fold: int, task: Task, on: set[str]) -> list[Essay]:
    tested = {comparable(essay.text) for essay in corpus.split(fold, "test") if essay.task in on}
    rated = [
        essay
        for essay in corpus.split(fold, "dev")
        if essay.task in on and essay.ratings and not essay.synthetic and comparable(essay.text) not in tested
    ]
    restored = restore([essay.text for essay in rated], about_a_passage=bool(task.passage))
    return [replace(essay, text=natural.text) for essay, natural in zip(rated, restored, strict=True) if natural.text]
