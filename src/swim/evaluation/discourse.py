"""Whether essays keep to their task, hang together, and say something new."""

from collections.abc import Mapping, Sequence

import numpy as np

from swim.essay import Essay
from swim.evaluation.bootstrap import Bootstrap
from swim.evaluation.copying import repetition
from swim.evaluation.embedding import Reading
from swim.evaluation.grams import Hashes
from swim.evaluation.results import Discourse

Read = Sequence[tuple[Essay, Reading]]
_OFF_TASK_SHARE = 0.01
_MIN_REAL_ESSAYS, _MIN_REAL_ESSAYS_A_TASK = 100, 10


def discourse(
    texts: Sequence[Hashes], read: Read, real: Read, tasks: Mapping[str, Reading], bootstrap: Bootstrap
) -> Discourse:
    """`read` is the part of the essays that the encoder saw; `texts` are the `word_hashes` of them all."""
    closeness, floors = _closeness(read, tasks), _floors(_closeness(real, tasks))
    return Discourse(
        on_task=bootstrap.mean(value for values in closeness.values() for value in values),
        off_task=bootstrap.mean(value < floor for task, floor in floors.items() for value in closeness.get(task, [])),
        coherence=bootstrap.mean(reading.coherence for _, reading in read),
        order=bootstrap.mean(reading.order for _, reading in read),
        repetition=bootstrap.mean(map(repetition, texts)),
    )


def _closeness(read: Read, tasks: Mapping[str, Reading]) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for essay, reading in read:
        found.setdefault(essay.task, []).append(float(reading.meaning @ tasks[essay.task].meaning))
    return found


def _floors(real: Mapping[str, Sequence[float]]) -> dict[str, float]:
    """One task has too few essays to show its lowest hundredth, so all are pooled in their own standard units."""
    usable = {task: np.array(some) for task, some in real.items() if len(some) >= _MIN_REAL_ESSAYS_A_TASK}
    scores = [score for some in usable.values() if some.std() for score in (some - some.mean()) / some.std()]
    if len(scores) < _MIN_REAL_ESSAYS:
        return {}
    lowest = np.quantile(scores, _OFF_TASK_SHARE)
    return {task: float(some.mean() + lowest * some.std()) for task, some in usable.items()}
